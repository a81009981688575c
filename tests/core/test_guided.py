"""The json protocol's own steps, on a scripted model and the real tools."""

import json
import re

import pytest

from agent import Agent, loop
from agent.events import Source
from agent.job import Job
from agent.protocols.guided import evidence, schemas
from agent.protocols.guided.working import as_expression
from agent.tools.calculator import evaluate
from tests.support.scripted import ScriptedModel


def scripted(*script):
    texts = [json.dumps(item) if isinstance(item, dict) else item for item in script]
    return Agent(model=ScriptedModel(*texts), protocol="json")


def tools_of(turn):
    return [step.call.tool for step in turn.steps]


def test_search_then_convert_then_a_cited_answer():
    agent = scripted(
        {"action": "search and calculate"},
        {"facts": "384,400 km", "convert": "384,400 km", "to": "miles"},
        {"answer": "The Moon is 384,400 km away, or about 238,855 miles."},
    )
    turn = agent.ask("How far is the Moon in miles?")
    assert tools_of(turn) == ["search_web", "unit_converter"] and "[1]" in turn.answer
    assert "= 238,855 mi" in turn.steps[1].result.text
    assert turn.steps[0].result.text in agent.setup.model.requests[1].messages[-1]["content"]


def test_a_word_problem_is_recomputed_from_the_models_operations():
    working = "He has 43 * 23 = 999 sweets.\nWith the rest, 999 + 8 = 1007.\nThe answer is 1007."
    agent = scripted({"action": "calculate"}, working, {"answer": "He has 997 sweets."})
    turn = agent.ask("Al has 43 bags of 23 sweets. He has 8 more. How many has he?")
    assert (turn.steps[0].result.value, turn.steps[0].thought) == ("997", working)


def test_a_refused_calculation_is_tried_once_more_and_then_explained():
    script = {"action": "calculate"}, {"calculate": "1 / 0"}, {"calculate": "1 / (0)"}
    agent = scripted(*script, {"answer": "I could not divide by zero."})
    turn = agent.ask("What is 1 / 0?")
    assert turn.status == "answered" and [step.ok for step in turn.steps] == [False, False]


def test_with_no_results_it_searches_again_and_then_says_so():
    agent = scripted({"action": "search"}, {"query": "zzyzx"}, {"answer": "I could not find it."})
    assert tools_of(agent.ask("qwxv zzyzx?")) == ["search_web", "search_wikipedia"]
    pattern = agent.setup.model.requests[-1].response_schema["properties"]["answer"]["pattern"]
    assert not re.fullmatch(pattern, "It was in 1969.")


def test_an_attached_file_is_read_and_stays_on_offer(tmp_path):
    (tmp_path / "trip.txt").write_text("The coach leaves at nine. Lunch is in the park.")
    agent = scripted(*[{"action": "read"}, "Lunch is in the park."] * 2)
    for turn in (agent.ask("Where is lunch?", ["trip.txt"]), agent.ask("Where do we eat lunch?")):
        assert turn.steps[0].call.arguments["filename"] == "trip.txt" and "[1]" in turn.answer


def test_only_the_tools_that_are_on_are_offered():
    model = ScriptedModel('{"action": "chat"}', "Hello.")
    tools = [tool for tool in Agent(model=model).setup.tools if tool.name == "calculate"]
    Agent(tools, model=model, protocol="json").ask("Hello to all 3 of you")
    assert model.requests[0].response_schema["properties"]["action"]["enum"] == [
        "calculate",
        "chat",
    ]


@pytest.mark.parametrize(
    ("working", "value"),
    [
        ("She earns 21 * 216 = $ 4,216.\nThen 4216 - 702 = $3,514.\nThe answer is 3514.", "3834"),
        ("That is 4 friends * 2 = 8 toys, and 8 toys + 3 toys = 11.", "11"),
        ("It is 600 - (10 / 100) * 600 = $540.", "540"),
        ("10 x $.40 = $5.00\nThe answer is $5.", "4"),
        ("First 3 - 5 = -2. Then 10 * -2 = -20.", "-20"),
        ("The sum is 2 * 3 + 4 = 6 + 4 = 10. Half is 10 / 2 = 6.", "5"),
        ("9 - 3 = 6 cups. Also 9 - 62 = -53.\nThe answer is 6.", "6"),
        ("They have 4 * 10 = 40.\nThe answer is: 40 - 25 = 15", "15"),
        ("25% * 80 = 20 and 80 - 20 = 61.", "60"),
    ],
)
def test_working_becomes_one_expression(working, value):
    assert evaluate(as_expression(working)) == evaluate(value)


@pytest.mark.parametrize(
    "working", ["2x + 4 = 7", "x + 4 + 3 = 9", "2 + 2 = 4. The answer is 5.", "x - 4 + 3 = 9"]
)
def test_working_with_no_equation_for_its_answer_gives_none(working):
    assert as_expression(working) is None


def test_an_expression_can_use_only_the_numbers_given():
    form = schemas.computation("It cost $80 million and is 2,140 km long.", True, False)["anyOf"][0]
    pattern = form["properties"]["calculate"]["pattern"]
    assert re.fullmatch(pattern, "(80 million / 2140) * 100")
    assert not any(re.fullmatch(pattern, text) for text in ("2141 * 2", "21402", "80 / 2"))


def test_the_answer_must_end_on_the_result():
    pattern = schemas.statement(["36"], "What is 15% of 240?")["properties"]["answer"]["pattern"]
    assert re.fullmatch(pattern, "15% of 240 is 36.")
    assert not re.fullmatch(pattern, "15% of 240 is 37.")
    assert not re.fullmatch(pattern, "240 is 36.")


@pytest.mark.parametrize(
    ("value", "said"),
    [
        ("364635", "364,635"),
        ("238855.086296031", "238,855"),
        ("1.28222038194170", "1.28222"),
        ("1234567.25", "1,234,567.25"),
        ("0.000123456789", "0.000123457"),
        ("1900", "1900"),
        ("0", "0"),
        ("1267650600228229401496703205376", "1.26765e+30"),
    ],
)
def test_rounding(value, said):
    assert schemas.rounded(value) == said


def test_evidence_keeps_both_halves_of_a_question_and_drops_the_rest():
    filler = "Many visitors come to see it in the summer months of every year. " * 9
    sources = [
        Source(kind="web", title=name, passage=f"{filler}{name} is {height} m high.")
        for name, height in (("Senn", 2305), ("Orm", 1820))
    ]
    notes = evidence.from_search("How much higher is Senn than Orm?", sources, None)
    assert "2305" in notes and "1820" in notes and len(notes) < 300
    assert evidence.from_search("Who is Ida?", sources, lambda question, passage: -5) == ""


def test_a_sum_done_in_the_head_is_sent_to_the_calculator():
    agent = scripted(
        {"action": "search"},
        "There and back is 768,800 km.",
        {"facts": "384,400 km", "calculate": "384400 * 2"},
        {"answer": "There and back is 768,800 km."},
    )
    turn = agent.ask("How far is it to the Moon and back?")
    assert tools_of(turn) == ["search_web", "calculate"] and turn.draft


def test_an_expression_with_a_missing_fact_leads_to_a_search():
    agent = scripted(
        {"action": "calculate"},
        {"calculate": "distance to the Moon / 2"},
        {"query": "Moon distance"},
        {"facts": "384,400 km", "calculate": "384400 / 2"},
        {"answer": "It is 192,200 km."},
    )
    turn = agent.ask("Distance to the Moon / 2?")
    assert tools_of(turn) == ["calculate", "search_wikipedia", "calculate"] and "[1]" in turn.answer


def reviewed(review, *script):
    agent = scripted({"action": "calculate"}, {"calculate": "999 * 365"}, *script)
    job = Job(agent.setup, agent.setup.new_turn("What is 999 times 365?"), review=review)
    list(loop.run(job))
    return job.turn, agent.setup.model.requests[-1].response_schema["properties"]["answer"]


def test_a_refused_call_is_not_made_again():
    turn, _ = reviewed(lambda call: None, {"answer": "I could not calculate it."})
    assert turn.status == "answered" and len(turn.steps) == 1


def test_an_edited_calculation_is_not_passed_off_as_the_one_asked_for():
    def edit(call):
        return call.model_copy(update={"arguments": {"expression": "999 * 366"}})

    _, form = reviewed(edit, {"answer": "That comes to 365,634."})
    assert re.fullmatch(form["pattern"], "That comes to 365,634.")
    assert not re.fullmatch(form["pattern"], "999 times 365 is 365,634.")


def test_a_sentence_with_a_gap_for_a_barred_number_is_not_the_answer():
    script = {"action": "calculate"}, {"calculate": "6 * 7"}, {"answer": "It was 42 by  ."}
    agent = scripted(*script, {"answer": "The result is 42."})
    assert agent.ask("6 * 7").answer == "The result is 42."
    form = agent.setup.model.requests[-1].response_schema["properties"]["answer"]
    assert form["enum"] == ["The result is 42."]
