"""The tick must be earned."""

import pytest

from agent import Agent
from agent.checks import check_turn, entailment
from agent.events import Checked, FilesDescribed, ModelReplied, TurnEnded
from agent.models.base import ModelError
from tests.checks.turns import (
    EVEREST,
    MOON,
    answered,
    calc,
    checked,
    convert,
    query,
    search,
    source,
    step,
    turn,
)
from tests.support.scripted import ScriptedModel, calls

BUNS = "A baker makes 7 trays of 12 buns and sells 35. How many buns are left?"
FEWEST = "SELECT region FROM sales GROUP BY 1 ORDER BY sum(units) LIMIT 1"
TIED = "SELECT min(region), count(*) FROM sales GROUP BY region ORDER BY 2 DESC LIMIT 1"
COLUMNS = FilesDescribed(
    text='Table sales (5 rows): "region" text; "units" number; "revenue" number'
)
SAVING = "I save $200 a month at 3% a year. What will I have in 5 years?"
UNSAFE = "Clarivex is unsafe during pregnancy."
AGES = "Cy is 4. Ann is 3 times as old, and Bob is 26 years older than Cy. Their ages?"
SMALLEST = "SELECT region, min(units) AS units FROM sales GROUP BY 1"
K2 = source("K2 is 8,611 m high. It lies on the border of Pakistan and China.", 3, "K2")
GUESSED_ROW = """SELECT revenue FROM sales WHERE region = 'North' AND "units" = 7"""
BLANK_GROUP = "SELECT nullif(region, region) AS region, sum(units) FROM sales GROUP BY 1"
BAND = source(
    "It was formed in 1994 by Ada Brandt and Jon Hedlund. Hedlund left in 1998.", 1, "Kestrel Hill"
)
LAKES = source("Varn covers 9,425 square miles. Imber covers 2,325 square kilometres.")
EPISODES = source("Ann edited 93 of the 98 episodes of the show.")
COURTS = source("An NBA court is 28.7 m by 15.2 m. Under FIBA rules it is 28 m by 15 m.")
CLUB = source("Keldby played its first match in 1932, and lost it.", title="Keldby")
DRUG = source("Clarivex is unsafe during pregnancy. Sales fell last year.", title="Clarivex")


@pytest.mark.parametrize(
    ("asked", "answer"),
    [
        (turn(BUNS, calc("buns = 7 * 12\nleft = buns - 35")), "49 buns are left."),
        (turn(BUNS, calc("7 * 12 - 35")), "First, multiply the trays by the buns. That leaves 49."),
        (turn("Who has 3 cats and twice as many dogs? Count the dogs.", calc("3 * 2")), "6 dogs."),
        (
            turn(SAVING, calc("savings(200 a month, 3% a year, 5 years)")),
            "You will have $12,929.34.",
        ),
        (
            turn(
                "How far is the Moon, in miles too?", search(MOON), convert(384400, "km", "miles")
            ),
            "The Moon is 384,400 km away, which is about 238,855 miles.",
        ),
        (turn("Is Clarivex safe in pregnancy?", search(DRUG)), f"No. {UNSAFE}"),
        (turn("Is K2 on the border of China?", search(K2)), "Yes, K2 lies on China's border."),
        (turn(AGES, calc("ann = 4 * 3\nbob = 4 + 26")), "Ann is 12 and Bob is 30."),
        (turn("What day was 20 July 1969?", calc("weekday(1969-07-20)")), "It was a Sunday."),
        (turn("Differentiate x^3", calc("derivative(x^3)")), "The derivative is 3x²."),
        (turn("Weather?", step("weather", {"city": "Oslo"}, "Sunny and calm.")), "It is sunny."),
        (turn("Add 45 and 13", step("add", {"a": 45, "b": 13}, "58")), "That comes to 58."),
        (
            turn("Is Clarivex safe?", search(DRUG)),
            "Pregnant women should avoid it. Hope that helps!",
        ),
        (
            turn("How much taller is Everest than K2?", search(EVEREST, K2), calc("8849 - 8611")),
            "Everest is 238 m taller than K2.",
        ),
        (
            turn(
                "How many orders had over 10 units?",
                query("SELECT count(*) FROM sales WHERE units > 10"),
            ),
            "3 orders had over 10 units.",
        ),
    ],
)
def test_a_right_answer_is_checked(checker, asked, answer):
    report = checked(answer, asked)
    assert (report.verdict, report.doubts, report.flags) == ("checked", (), ())


@pytest.mark.parametrize(
    ("asked", "answer", "reason"),
    [
        (
            turn("How far is the Moon? How many people have walked on it?", search(MOON)),
            "The Moon orbits at 384,400 km.",
            "a number for each",
        ),
        (
            turn("What percentage of the episodes did Ann edit?", search(EPISODES)),
            "Ann edited 93 episodes.",
            "only quotes figures",
        ),
        (
            turn("How far is it round a FIBA court?", search(COURTS), calc("2 * (28.7 + 15.2)")),
            "It is 87.8 m round.",
            "figures for FIBA",
        ),
        (
            turn("When did Keldby first win a match?", search(CLUB)),
            "Keldby played its first match in 1932.",
            "as the answer",
        ),
        (
            turn("Which region sold the most units?", query(BLANK_GROUP)),
            "It sold 73 units.",
            "have no region",
        ),
        (
            turn(
                "How many years after Kestrel Hill formed did Ada Brandt leave?",
                search(BAND),
                calc("1998 - 1994"),
            ),
            "It was 4 years.",
            "a sentence about Hedlund",
        ),
        (
            turn("What did the first sale in the North make?", query(GUESSED_ROW)),
            "It made 830.",
            "picks units 7",
        ),
        (
            turn("How many times larger is Varn than Imber?", search(LAKES), calc("9425 / 2325")),
            "Varn is about 4.05 times larger than Imber.",
            "mixes figures",
        ),
        (turn(BUNS, calc("7 * 12")), "84 buns are left.", "gives 35, which"),
        (turn(BUNS, calc("sold = 35\nleft = 7 * 12")), "84 buns are left.", "gives 35, which"),
        (turn(BUNS, calc("buns = 7 * 12\nleft = buns - 35")), "84 buns are left.", "gave 49"),
        (
            turn("How many miles to the Moon? Be brief.", search(MOON)),
            "It is 384,400 km away.",
            "mile",
        ),
        (turn("How far is the Moon?", search(MOON)), "The Moon is Earth's satellite.", "a number"),
        (turn("Differentiate x^3", calc("derivative(x^3)")), "The derivative is 2x³.", ""),
        (
            turn("What did West make?", query("SELECT sum(revenue) FROM sales")),
            "It made 7,055.75.",
            "names West",
        ),
        (
            turn("How many did we sell?", [COLUMNS], query("SELECT count(*) AS units FROM sales")),
            "We sold 5.",
            "counts rows",
        ),
        (
            turn("How much taller is Everest than K2?", search(EVEREST, K2)),
            "Everest is 8,849 m high. K2 is 8,611 m high.",
            "only quotes figures",
        ),
        (
            turn("Which region sold the fewest units?", query(SMALLEST)),
            "The fewest units were sold by North, South and West.",
            "does not clearly say",
        ),
        (turn("Is Clarivex safe in pregnancy?", search(DRUG)), "Yes. Sales fell last year.", "yes"),
        (turn("Is Clarivex unsafe in pregnancy?", search(DRUG)), f"No. {UNSAFE}", "says no"),
        (turn("Tell me", search(DRUG)), "# Clarivex is safe in pregnancy\nSales fell.", "clearly"),
        (turn("How high is Annapurna?", search(K2)), "K2 is 8,611 m high.", "gives Annapurna"),
        (turn("What is the height of K2 divided by 70?", search(K2)), "K2 is 8,611 m high.", "70"),
        (turn(AGES, calc("ann = 4 * 3\nbob = 4 + 26")), "Ann is 30 and Bob is 12.", "for “ann”"),
        (
            turn(SAVING, calc("compound(200, 3% a year, 5 years)")),
            "You will have $231.85.",
            "200 a month, and the calculation takes it as a single sum",
        ),
        (
            turn("Who sold most?", query("SELECT 'West' AS region, max(units) FROM sales")),
            "West sold most, with 31.",
            "not from the table",
        ),
        (
            turn("In which month were the fewest units sold?", query(FEWEST)),
            "The fewest units were sold in the West.",
            "which month",
        ),
        (
            turn("What is the total revenue?", [COLUMNS], query("SELECT sum(units) FROM sales")),
            "The total revenue is 73.",
            "names revenue",
        ),
        (
            turn("Who ordered most often?", query(TIED)),
            "North and South ordered most often.",
            "There is a tie",
        ),
        (
            turn(
                "How much taller is one than the other?", search(EVEREST, K2), calc("8849 - 8611")
            ),
            "K2 is 238 m taller than Everest.",
            "does not clearly say",
        ),
        (
            turn("How high is K2 in feet?", search(EVEREST, K2), convert(8849, "m", "ft")),
            "K2 is 29,032 ft high.",
            "does not clearly say",
        ),
        (
            turn("How high?", search(EVEREST.model_copy(update={"ocr": True}))),
            "Everest is 8,849 m high.",
            "from a picture",
        ),
        (turn("How high?", search(EVEREST, edited=True)), "Everest is 8,849 m high.", "changed"),
    ],
)
def test_a_doubtful_answer_is_unsure_and_says_why(checker, asked, answer, reason):
    report = checked(answer, asked)
    assert report.verdict == "unsure" and reason in " ".join(report.doubts)


@pytest.mark.parametrize(
    ("asked", "answer", "finding"),
    [
        (turn("Safe?", search(DRUG)), "Clarivex is safe during pregnancy [1].", "contradicted"),
        (turn("Sales?", search(DRUG)), "Sales rose last year.", "contradicted"),
        (turn("Tell me", search(DRUG)), "It is sold without a prescription.", "not found"),
        (turn("How high is K2?", search(EVEREST)), "It is 8,849 m high [1].", "contradicted"),
        (
            turn("Day of 20 July 1969?", calc("weekday(1969-07-20)")),
            "It was a Monday.",
            "contradicted",
        ),
        (
            turn(BUNS, calc("7*12 - 35")),
            "49 are left, and the bakery is closing down.",
            "not found",
        ),
    ],
)
def test_a_wrong_claim_is_flagged(checker, asked, answer, finding):
    report = checked(answer, asked)
    assert report.verdict == "flagged" and [claim.finding for claim in report.claims] == [finding]


@pytest.mark.parametrize(
    "answer",
    [
        "Hello! How can I help?",
        "I could not find when Everest was first measured.",
        "No he encontrado nada sobre eso.",
        "You may want to ask a guide.",
    ],
)
def test_an_answer_with_no_claim_is_unchecked(checker, answer):
    assert (
        checked(answer, turn("When was Everest first measured?", search(EVEREST))).verdict
        == "unchecked"
    )


def test_a_calculation_shows_its_reading_of_the_question(checker):
    report = checked("49 buns are left.", turn(BUNS, calc("7 * 12 - 35")))
    assert report.readings == ("7 * 12 - 35 = 49, with 7, 12 and 35 from your question",)


def test_the_protocols_own_doubt_withholds_the_tick(checker):
    asked = turn(BUNS, calc("7 * 12 - 35"))
    asked.events.append(ModelReplied(model="m", text="", answer="49", doubts=("It hesitated.",)))
    assert checked("49 buns are left.", asked).doubts == ("It hesitated.",)


def test_a_follow_up_is_held_against_earlier_evidence_and_a_new_subject_is_not(checker):
    history = [turn("Tell me about K2", search(K2))]
    assert checked("K2 is on China's border.", turn("Where is it?"), history).verdict == "checked"
    report = checked("Spiders spin silk.", turn("And spiders?"), history)
    assert (report.verdict, report.from_memory) == ("unchecked", True)


def test_the_answer_comes_first_and_the_verdict_is_recorded_once(checker):
    script = calls(("calculate", {"expression": "6 * 7"})), "It is 42."
    agent = Agent(model=ScriptedModel(*script))
    kinds = [type(event) for event in agent.stream("What is 6 times 7?")]
    assert kinds.index(TurnEnded) < kinds.index(Checked) == len(kinds) - 1
    done = agent.turns[-1]
    assert check_turn(done, []) is done.report and done.report.verdict == "checked"


def test_when_the_model_cannot_be_had_numbers_are_traced_and_it_is_tried_once(monkeypatch):
    tries = []

    def refuse(settings):
        tries.append(settings)
        raise ModelError("The hub is down.")

    monkeypatch.setenv("WORKINGS_CHECKER", "1")
    monkeypatch.setattr(entailment, "download_checker", refuse)
    asked = turn("How high?", search(EVEREST))
    assert check_turn(answered("It is 8,849 m [1].", asked), []).verdict == "unchecked"
    assert check_turn(answered("It is 9,999 m [1].", asked), []).verdict == "flagged"
    assert len(tries) == 1


def test_a_damaged_model_gives_no_tick(monkeypatch, tmp_path):
    (tmp_path / "home" / "models" / "checker").mkdir(parents=True)
    monkeypatch.setenv("WORKINGS_CHECKER", "1")
    assert checked("It is 8,849 m [1].", turn("How high?", search(EVEREST))).verdict == "unchecked"


def test_an_earlier_result_does_not_answer_a_new_sum(checker):
    history = [turn("What is 18 times 23?", calc("18 * 23"))]
    assert checked("It is 414.", turn("What was that again?"), history).verdict == "checked"
    assert checked("It is 414.", turn("And 19 times 27?"), history).verdict == "unsure"


@pytest.mark.parametrize(("level", "ticked"), [("prefecture", True), ("county", False)])
def test_what_is_said_of_both_must_hold_for_each(checker, level, ticked):
    one = source("Tolnay is a prefecture-level city of Harle province.", 1, "Tolnay")
    other = source(f"Dunmere is a {level}-level city in the north of Ostmark.", 2, "Dunmere")
    asked = turn("Are Tolnay and Dunmere the same level of city?", search(one, other))
    report = checked("Tolnay and Dunmere are both prefecture-level cities.", asked)
    assert (report.verdict == "checked") == ticked
