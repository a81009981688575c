"""A figure for a period or a part is not a figure for the whole."""

import pytest

from tests.checks.turns import checked, search, source, turn

MILL = "The Varn Mill makes 4,000 tonnes of paper a year."
GOALS = "Tom Ashby scored 31 goals in the 1988 season."
FACE = "The north face of Mount Serra is 900 m high."
FERRY = "The Ostby ferry carries about 900 passengers a day."


def report(passage, question, answer):
    return checked(answer, turn(question, search(source(passage, title="Notes"))))


@pytest.mark.parametrize(
    ("passage", "question", "answer", "reason"),
    [
        (MILL, "How many tonnes of paper has the Varn Mill made?", MILL, "a year"),
        (GOALS, "How many goals did Tom Ashby score?", "Tom Ashby scored 31 goals.", "season"),
        (FERRY, "How many can the Ostby ferry hold?", "It carries 900 passengers.", "a day"),
        (FACE, "How high is Mount Serra?", FACE, "only a part"),
    ],
)
def test_it_is_not_ticked_as_the_whole(checker, passage, question, answer, reason):
    found = report(passage, question, answer)
    assert found.verdict == "unsure" and reason in " ".join(found.doubts)


@pytest.mark.parametrize(
    ("passage", "question", "answer"),
    [
        (MILL, "How much paper does the Varn Mill make?", MILL),
        (MILL, "What is the Varn Mill's annual output?", "Its output is 4,000 tonnes of paper."),
        (GOALS, "How many goals did Tom Ashby score in 1988?", "Tom Ashby scored 31 goals."),
        (FACE, "How high is the north face of Mount Serra?", FACE),
        ("The Keldby flows for 212 km.", "How long is the Keldby?", "The Keldby flows for 212 km."),
        (
            "The Tolk van has a top speed of 90 miles per hour.",
            "What is the top speed of the Tolk van?",
            "The top speed of the Tolk van is 90 mph.",
        ),
    ],
)
def test_it_is_ticked_where_that_is_what_was_asked(finder, checker, passage, question, answer):
    assert report(passage, question, answer).verdict == "checked"
