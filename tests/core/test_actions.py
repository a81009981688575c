"""The json protocol, on a scripted model."""

from typing import Literal

import pytest

from agent import Agent, tool
from agent.events import ModelRequested
from agent.models.base import Reply
from agent.prompts import actions as wording
from agent.protocols import recorded_requests
from agent.protocols.actions.lines import Action, read
from agent.protocols.written_calls import CallReader
from agent.tools.calculator import calculate
from agent.tools.catalog import BUILT_IN
from tests.support.scripted import ScriptedModel, json_agent, tools_of


@tool
def book(room: Literal["hall", "loft"], guests: int, note: str = "") -> str:
    """Book a room."""
    return f"Booked the {room} for {guests}."


@tool
def clock() -> str:
    """The time."""
    return "It is noon."


def requests(agent):
    return agent.setup.model.requests


def test_a_search_then_a_calculation_then_a_cited_answer():
    agent = json_agent(
        "search_wikipedia: distance to the Moon",
        "calculate:\nthere = 384400\nboth = there * 2",
        "answer: The trip to the Moon and back is 768,800 km.",
    )
    turn = agent.ask("How far is it to the Moon and back?")
    assert tools_of(turn) == ["search_wikipedia", "calculate"]
    assert "384,400" in turn.steps[0].result.text and turn.steps[1].result.value == "768800"
    assert turn.answer.startswith("The trip") and not turn.report.flags
    assert recorded_requests.rebuild(turn, []) == requests(agent)


def test_each_request_extends_the_last_so_that_nothing_is_read_twice():
    script = [
        "search_wikipedia: distance to the Moon",
        "answer: The average distance from Earth to the Moon is 384,400 km.",
        "answer: You are welcome.",
    ]
    agent = json_agent(*script)
    agent.ask("How far is the Moon?")
    agent.ask("Thanks")
    sent = [request.messages for request in requests(agent)]
    for before, after, said in zip(sent, sent[1:], script, strict=False):
        assert after[: len(before)] == before and after[len(before)]["content"] == said
    roles = [message["role"] for message in sent[-1]]
    assert roles == ["system", *["user", "assistant"] * (len(roles) // 2 - 1), "user"]


def test_the_shared_messages_hold_no_date_and_nobodys_own_prompt():
    plain, pirate = (
        json_agent("answer: Hi."),
        json_agent("answer: Arr.", system_prompt="Be a pirate."),
    )
    plain.ask("Hello"), pirate.ask("Good day")
    (one,), (other,) = requests(plain), requests(pirate)
    count = one.shared_messages
    assert count > 20 and one.messages[:count] == other.messages[:count]
    assert "Be a pirate.\nToday is" in other.messages[count]["content"]


def test_examples_use_only_the_tools_on_offer():
    shown = str(wording.examples(["calculate"], tables=False))
    assert "calculate:" in shown and "search_" not in shown and "query_table" not in shown


@pytest.mark.parametrize(
    ("reply", "arguments"),
    [
        ('book: {"room": "loft", "guests": 3}', {"room": "loft", "guests": 3}),
        (
            "Sure.\n**book:** ```json\n{'room': 'hall', 'guests': 2,}\n```",
            {"room": "hall", "guests": 2},
        ),
        (
            '<tool_call>{"name": "book", "arguments": {"room": "hall", "guests": 1}}</tool_call>',
            {"room": "hall", "guests": 1},
        ),
        ("clock: {}", {}),
        ("clock:", {}),
    ],
)
def test_a_users_own_tools_are_reachable(reply, arguments):
    turn = json_agent(reply, "answer: Done.", tools=[book, clock]).ask("Go on")
    assert [(step.call.arguments, step.ok) for step in turn.steps] == [(arguments, True)]


def test_text_for_a_tool_that_needs_several_arguments_is_corrected():
    agent = json_agent("book: the loft for 3", "answer: Sorry.", tools=[book])
    assert not agent.ask("Book the loft").steps
    assert '["room", "guests", "note"]' in requests(agent)[1].messages[-1]["content"]


def test_an_invented_result_is_neither_believed_nor_sent_back():
    agent = json_agent("calculate: 6 * 7\nResult:\n41\nanswer: It is 41.", "answer: It is 42.")
    assert agent.ask("What is 6 times 7?").answer == "It is 42."
    assert requests(agent)[1].messages[-2]["content"] == "calculate: 6 * 7"


def test_an_answer_may_hold_what_looks_like_an_action():
    turn = json_agent("answer: Type this:\ncalculate: 1 + 1\nResult: two").ask("How do I add?")
    assert not turn.steps and turn.answer.endswith("1 + 1\nResult: two")


def test_after_a_repeat_it_can_only_answer():
    agent = json_agent(*["search_web: Moon"] * 2, "answer: It circles the Earth.")
    agent.ask("What is the Moon?")
    first, _, last = requests(agent)
    assert "search_web" in first.grammar and "search_web" not in last.grammar
    assert last.messages[-1]["content"].endswith(wording.ANSWER_NOW)


def test_an_attachment_has_to_be_opened_and_file_tools_need_one(tmp_path):
    (tmp_path / "note.txt").write_text("The key is under the blue pot.")
    agent = json_agent("answer: Hi.", "read_file: note.txt", "answer: It is under the blue pot.")
    agent.ask("Hello")
    turn = agent.ask("Where is the key?", [tmp_path / "note.txt"])
    without, attached, opened = (request.grammar for request in requests(agent))
    assert "read_file" not in without
    assert "read_file" in attached and "answer:" not in attached and "answer:" in opened
    assert "blue pot" in turn.steps[0].result.text


def test_a_second_search_shows_nothing_that_the_first_did():
    script = "search_web: Moon distance", "search_web: distance of the Moon", "answer: Far."
    first, second = json_agent(*script).ask("How far is the Moon?").steps
    assert "384,400" in first.result.text and "384,400" not in second.result.text


def test_a_model_that_thinks_has_room_and_is_freed_from_the_grammar_if_it_is_stuck():
    stuck = Reply(thought="answer: Hello.")
    agent = json_agent(stuck, Reply(text="answer: Hello.", thought="A greeting."))
    assert agent.ask("Hi").answer == "Hello."
    first, second = requests(agent)
    assert first.max_tokens is None and first.grammar and not second.grammar


def test_a_small_window_gets_fewer_examples():
    def shared(window):
        model = ScriptedModel("answer: Hi.", window=window)
        turn = Agent(model=model, protocol="json").ask("Hello")
        assert turn.answer == "Hi."
        return turn.last(ModelRequested).shared_messages

    assert 1 < shared(2048) < shared(8192)


def test_a_long_question_pushes_the_examples_out_before_it_is_refused():
    model = ScriptedModel("answer: Fine.", window=4096)
    assert Agent(model=model, protocol="json").ask("word " * 1400).answer == "Fine."


def test_after_results_in_english_it_is_reminded_of_the_users_language():
    agent = json_agent("search_web: moons of Mars", "answer: Phobos und Deimos.")
    agent.ask("Wie heißen die beiden Monde des Mars?")
    assert "in German" in requests(agent)[-1].messages[-1]["content"]


@pytest.mark.parametrize(
    ("question", "tool", "allowed"),
    [
        ("How far is the Moon in miles?", "calculate", False),
        ("What is the area of a tennis court?", "draw_chart", False),
        ("Chart 3 cats and 5 dogs", "draw_chart", True),
        ("What is six times seven?", "calculate", True),
        ("Differentiate sin(x)", "calculate", True),
        ("What is the capital of France?", "read_page", False),
        ("What does example.org say?", "read_page", True),
    ],
)
def test_it_cannot_start_from_numbers_or_an_address_that_nobody_gave(question, tool, allowed):
    agent = json_agent("answer: Well.")
    agent.ask(question)
    assert (f'"{tool}:"' in requests(agent)[0].grammar) == allowed


def test_a_sum_on_a_remembered_number_is_sent_back_to_look_it_up():
    guess = "calculate: 68600000 / 1000", "answer: It is 68,600."
    agent = json_agent(*guess, "search_web: population of France", guess[1])
    turn = agent.ask("What is the population of France divided by 1000?")
    rules = requests(agent)[2].grammar
    assert "search_web" in rules and "calculate" not in rules and "answer:" not in rules
    assert turn.status == "answered"


@pytest.mark.parametrize(
    ("question", "again"), [("How long is the Nile at 14 km/h?", False), ("Solve 3x = 4", True)]
)
def test_a_failed_sum_is_tried_again_only_if_the_question_gives_its_numbers(question, again):
    agent = json_agent("calculate: length / speed", "search_web: Nile", "answer: Well.")
    agent.ask(question)
    rules = requests(agent)[1].grammar
    assert ("calculate" in rules) == again and "search_web" in rules
    assert "draw_chart" not in rules and "answer:" not in rules


def test_the_tool_for_tables_is_not_mentioned_without_a_table():
    agent = json_agent("answer: Hi.")
    agent.ask("Hello")
    assert "query_table" not in str(requests(agent)[0])


@pytest.mark.parametrize("tables", [False, True])
def test_every_example_is_readable_and_its_sums_are_right(tables):
    actions = [Action(each.name, each.schema["parameters"], each.traits) for each in BUILT_IN]
    for example in wording.examples([each.name for each in BUILT_IN], tables):
        for said, following in zip(example[1::2], [*example[2::2], None], strict=True):
            decision = read(Reply(text=said["content"]), actions, CallReader(()))
            assert decision.calls or f"answer: {decision.answer}" in said["content"]
            for call in decision.calls:
                if call.tool == "calculate":
                    real = calculate(**call.arguments).text
                    shown = following["content"].splitlines()[1:]
                    for line in shown:
                        assert line.rpartition("= ")[2][:7] in real


def test_a_call_ends_where_the_model_runs_on_into_another():
    turn = json_agent('calculate: 6 * 7\nsearch_web("42")', "answer: It is 42.").ask("6 times 7?")
    assert [(step.call.arguments, step.ok) for step in turn.steps] == [
        ({"expression": "6 * 7"}, True)
    ]


@pytest.mark.parametrize("quote", ['"', '\\"'])
def test_the_sql_of_a_chart_may_quote_its_columns(tmp_path, quote):
    (tmp_path / "bikes.csv").write_text("Shop,Bikes sold\nDock,14\nHill,9\nDock,21\n")
    sql = 'SELECT "Shop", SUM("Bikes sold") FROM bikes GROUP BY "Shop"'
    call = (
        f'draw_chart: {{"kind": "bar", "sql": "{sql.replace(chr(34), quote)}", "title": "Bikes"}}'
    )
    (step,) = json_agent(call, "answer: Here it is.").ask("Plot it", [tmp_path / "bikes.csv"]).steps
    assert (
        step.call.arguments == {"kind": "bar", "sql": sql, "title": "Bikes"} and step.result.chart
    )
