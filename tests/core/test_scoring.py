import pytest

from agent.evaluation.scoring import interval, is_correct

WHICH = "Who is older, Ida Fenn or Clara Voss?"


@pytest.mark.parametrize(
    ("reply", "question", "answer", "right"),
    [
        ("3 + 4 makes 7 [1].", "Sum?", "7", True),
        ("It is 7, not 8.", "Sum?", "7", False),
        ("It is 17.", "Sum?", "7", False),
        ("It is -7.", "Sum?", "7", False),
        ("Either 6 or 7.", "Sum?", "7", False),
        ("It is 48 over the 8 weeks.", "Hours in 8 weeks?", "48", True),
        ("It is 48 over the 8 weeks.", "Hours in 8 weeks?", "8", False),
        ("It is 1 000 000.", "Sum?", "1000000", True),
        ("It is 6.02e23.", "Atoms?", "602000000000000000000000", True),
        ("Das sind 1.234,5 Euro.", "Wie viel?", "1234.5", True),
        ("She has seven.", "Sum?", "7", True),
        ("It covers 9,984 km2.", "Area?", "9984", True),
        ("About 2.5 million.", "People?", "2,500,000", True),
        ("In Krakow, Poland.", "Where?", "Kraków", True),
        ("In New South Walesville.", "Where?", "Wales", False),
        ("Wales or Scotland.", "Where?", "Wales", False),
        ("England, Wales, Scotland, Ireland.", "Where?", "Wales", False),
        ("Wales " + "is a place " * 30, "Where?", "Wales", False),
        ("Ida Fenn is older.", WHICH, "Ida Fenn", True),
        ("Clara Voss is older than Ida Fenn.", WHICH, "Ida Fenn", False),
        ("Ida Fenn and Clara Voss are old.", WHICH, "Ida Fenn", False),
        (WHICH, WHICH, "Ida Fenn", False),
        ("No, it is a river.", "Is it a lake?", "no", True),
        ("Yes, there is no doubt.", "Is it a lake?", "no", False),
        ("", "Sum?", "0", False),
    ],
)
def test_scoring(reply, question, answer, right):
    assert is_correct(reply, question, [answer]) is right


def test_tolerance_is_relative():
    assert is_correct("551 feet", "High?", ["551.1811"], 0.005)
    assert not is_correct("551 feet", "High?", ["551.1811"])


def test_wilsons_interval():
    assert interval(18, 30) == pytest.approx((0.423, 0.754), abs=0.001)


def test_restating_the_question_or_writing_code_is_no_fault():
    asked = "german word for pleasure in pain"
    assert is_correct(f"The {asked} is Schadenfreude.", asked, ["Schadenfreude"])
    assert not is_correct("Ann or Bo? Hard to say.", "Ann or Bo?", ["Ann"])
    assert is_correct("```python\ndef odd(n):\n    return n % 2\n```", "Write it.", ["def odd"])
