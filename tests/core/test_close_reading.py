"""A question for one fact, on the real reranker, finder and checks' model."""

import json

import pytest

from agent import tool
from agent.events import ModelRequested, ReplyRejected
from agent.models.finder import load_finder
from agent.prompts.actions import NO_ANSWER_FOUND
from agent.protocols import recorded_requests
from agent.protocols.actions.reading_route import BEST_READING, CLOSE_READING
from agent.results import Source
from agent.settings import load_settings
from agent.tools.catalog import BUILT_IN
from tests.support.scripted import hesitant, json_agent

ARTICLES = {
    "Orvik Lighthouse": "The Orvik Lighthouse stands on the Skarn coast. It was built in 1871 to a "
    "design by Marta Lindqvist. The tower is white. It is 38 metres tall.",
    "Marta Lindqvist": "Marta Lindqvist was an architect. She was the second wife of the painter "
    "Edvin Rask.",
    "Tolnay Uprising": "The Tolnay Uprising began in 1944. Its fighters held out for 63 days.",
    "Keldby": "Keldby is a county-level city in the north of the province.",
    "Harle": "Harle is a prefecture-level city on the coast. English is widely spoken in Harle.",
    "Dunmere": "The population of Dunmere is 8,400. It has an area of 12 square kilometres.",
    "Doctor Who": "The first actor to play the Master, an enemy of the Doctor, was Roger Delgado.",
    "Radio": "The first radio was shown in 1893, as a prototype that never went on sale.",
}
SEARCH = "search_wikipedia: who designed the Orvik Lighthouse"
DESIGNER = "Who designed the Orvik Lighthouse?"
RIGHT = "The Orvik Lighthouse was designed by Marta Lindqvist."


@pytest.fixture(autouse=True)
def library(finder, tmp_path, monkeypatch):
    path = tmp_path / "articles.jsonl"
    path.write_text(
        "".join(json.dumps({"title": k, "text": v}) + "\n" for k, v in ARTICLES.items())
    )
    monkeypatch.setenv("WORKINGS_LIBRARY", str(path))


def purposes(turn):
    return [each.purpose for each in turn.all(ModelRequested)]


def test_the_finder_points_to_the_answer_and_doubts_a_passage_without_one():
    finder = load_finder(load_settings())
    source = Source(kind="library", title="Orvik Lighthouse", passage=ARTICLES["Orvik Lighthouse"])
    found = finder.find("who designed the orvik lighthouse", source)[0]
    assert source.passage[: found.end].endswith(found.words) and found.words == "Marta Lindqvist"
    assert found.odds > 8 and finder.find("Who demolished the Orvik school?", source)[0].odds < 0
    assert finder.find("🗼" * 400, source)[0].odds < 0


def test_one_fact_is_answered_from_its_sentence_alone_and_ticked():
    agent = json_agent(SEARCH, RIGHT)
    turn = agent.ask(DESIGNER)
    (message,) = agent.setup.model.requests[1].messages
    assert "Marta Lindqvist" in message["content"] and "white" not in message["content"]
    assert turn.answer.startswith(RIGHT[:-1]) and turn.report.verdict == "checked"
    assert recorded_requests.rebuild(turn, []) == agent.setup.model.requests


def test_to_last_is_no_rank():
    question = "How long did the Tolnay Uprising last?"
    turn = json_agent(f"search_wikipedia: {question}", "The Tolnay Uprising lasted 63 days.").ask(
        question
    )
    assert turn.report.verdict == "checked", turn.report.doubts


def test_a_name_in_the_first_result_leads_to_the_second():
    question = "The designer of the Orvik Lighthouse was the second wife of which painter?"
    answer = "The Orvik Lighthouse's designer, Marta Lindqvist, was the second wife of Edvin Rask."
    agent = json_agent(SEARCH, "Not found.", answer)
    turn = agent.ask(question)
    assert turn.steps[1].call.arguments["query"].startswith("Marta Lindqvist")
    assert "Edvin Rask" in agent.setup.model.requests[2].messages[-1]["content"]
    assert turn.report.verdict == "checked"


@pytest.mark.parametrize("reply", ["Not found.", "The text does not", "It was Ivo Brandt."])
def test_a_refusal_or_a_guess_becomes_an_admission_that_is_neither_ticked_nor_flagged(reply):
    agent = json_agent("search_wikipedia: who restored the Orvik Lighthouse", reply, reply)
    turn = agent.ask("Who restored the Orvik Lighthouse?")
    assert (turn.answer, turn.report.verdict) == (NO_ANSWER_FOUND, "unchecked")


@pytest.mark.parametrize(
    "reply", ["The Orvik Lighthouse was designed by Marta Lindqvist.", "The designer is not given."]
)
def test_an_answer_about_something_else_or_about_nothing_becomes_an_admission(reply):
    turn = json_agent(SEARCH, *[reply] * 3).ask("Who designed the Pellam tower?")
    assert turn.answer == NO_ANSWER_FOUND


def test_a_hesitant_refusal_is_asked_again_only_once_and_never_ticked():
    wavers = hesitant("Not found.", "Not", 0.45)
    agent = json_agent(SEARCH, wavers, RIGHT)
    turn = agent.ask(DESIGNER)
    assert purposes(turn)[1:] == [CLOSE_READING, BEST_READING] and turn.report.verdict == "unsure"
    assert agent.setup.model.requests[2].messages[-1]["content"].endswith("Marta Lindqvist.")
    assert json_agent(SEARCH, wavers, wavers).ask(DESIGNER).answer == NO_ANSWER_FOUND


def test_a_reading_that_the_results_do_not_bear_out_becomes_an_admission():
    guess = "The Orvik Lighthouse was demolished in 1871."
    turn = json_agent(SEARCH, *[guess] * 3).ask("When was the Orvik Lighthouse demolished?")
    assert turn.answer == NO_ANSWER_FOUND


def test_a_second_reading_that_does_not_fit_the_question_becomes_an_admission():
    script = SEARCH, hesitant("Not found.", "Not", 0.45), "The Orvik Lighthouse was built in 1871."
    turn = json_agent(*script).ask(DESIGNER)
    assert purposes(turn)[-1] == BEST_READING and turn.answer == NO_ANSWER_FOUND


@pytest.mark.parametrize(
    ("question", "answer"),
    [
        (
            "How long did the fighters of the Tolnay Ghetto Uprising hold out?",
            "The fighters of the Tolnay Ghetto Uprising held out for 63 days.",
        ),
        (
            "When was the first commercial radio sold?",
            "The first radio was shown in 1893.",
        ),
        ("What language is spoken most in Harle?", "English is spoken most in Harle."),
        ("who designed the pellam tower", RIGHT),
        (
            "Who was the first actor to play Doctor Who?",
            "Roger Delgado was the first actor to play the role of the Master in Doctor Who.",
        ),
        ("Where was Marta Lindqvist born?", "Marta Lindqvist was an architect."),
        (
            "Are Harle and Keldby the same level of city?",
            "answer: Harle and Keldby are both prefecture-level cities.",
        ),
    ],
)
def test_a_near_miss_is_not_ticked(question, answer):
    turn = json_agent(f"search_wikipedia: {question}", *[answer] * 4).ask(question)
    assert turn.status == "answered" and turn.report.verdict != "checked"


@pytest.mark.parametrize(
    "question",
    [
        "How tall is the Orvik Lighthouse in feet?",
        "What is the population density of Dunmere?",
        "Explain in a paragraph what the Orvik Lighthouse is.",
        "Who designed the Orvik Lighthouse, and when was it built?",
        "¿Quién diseñó el faro de Orvik?",
    ],
)
def test_a_sum_an_essay_two_parts_or_another_language_stay_with_the_examples(question):
    agent = json_agent(f"search_wikipedia: {question}", *["answer: I could not find it."] * 3)
    assert purposes(agent.ask(question))[1] != CLOSE_READING


@pytest.mark.parametrize(
    "question", ["How tall is the Orvik Lighthouse in feet?", "Is the Orvik Lighthouse white?"]
)
def test_what_the_model_gives_up_on_among_its_examples_is_read_closely(question):
    script = "search_wikipedia: Orvik height", "answer: I could not find it.", *["Not found."] * 2
    turn = json_agent(*script).ask(question)
    assert turn.all(ReplyRejected) and purposes(turn)[2] == CLOSE_READING


def test_a_users_own_tool_stays_in_reach_after_a_search():
    @tool
    def phone(name: str) -> str:
        """A person's telephone number."""
        return "555"

    agent = json_agent(SEARCH, "phone: Marta Lindqvist", "answer: 555.", tools=[*BUILT_IN, phone])
    turn = agent.ask("What is the phone number of the designer of the Orvik Lighthouse?")
    assert "phone" in agent.setup.model.requests[1].grammar and turn.steps[1].ok


def test_a_users_own_instructions_reach_the_reading():
    agent = json_agent(SEARCH, RIGHT, system_prompt="Speak like a sailor.")
    agent.ask(DESIGNER)
    assert "sailor" in agent.setup.model.requests[1].messages[0]["content"]
