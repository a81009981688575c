import json

import pytest

from agent import loop
from agent.checks import check_turn
from agent.errors import WorkingsError
from agent.export.validation import problem_in
from agent.teaching.edited_result import editable_result
from agent.teaching.faults import with_fault
from agent.teaching.what_if import with_arguments, with_result
from agent.turn import Turn, history_of, main_line
from agent.turn_setup import Job
from tests.teaching.runs import ANSWER, SEARCH, TIMES, agent_with, finish, harvest, moon_turn

both = pytest.mark.parametrize("protocol", ["native", "json"])


def product():
    return agent_with([("calculate", {"expression": "6 * 7"})], "It is 42.").ask("6 times 7?")


def edited(turn, text):
    return with_result(turn, [], turn.steps[0], text)


@both
def test_the_model_and_the_checks_follow_an_edited_passage(protocol, checker):
    turn = moon_turn(protocol=protocol)
    before, step = list(turn.events), turn.steps[0]
    branch = with_result(turn, [], step, editable_result(step).replace("384,400", "12,345"))
    stale = Turn(list(branch.events))
    finish(stale, *[ANSWER] * 3)
    assert check_turn(stale, []).flags  # the old passage backs nothing
    (request,) = finish(branch, ANSWER.replace("384,400", "12,345"))
    assert "12,345" in request.messages[-1]["content"]
    assert "384,400" not in request.messages[-1]["content"] + str(branch.sources)
    report = check_turn(branch, [])
    assert report.edited and report.verdict == "unsure"
    assert report.cited[0].source.title == "Moon"
    assert [s.edited for s in branch.sources] == ["12,345" in s.passage for s in branch.sources]
    assert turn.events == before and main_line([turn, branch]) == [turn]
    assert history_of(branch, [turn, branch]) == [] and problem_in(branch.events) is None


@both
@pytest.mark.parametrize("text", ["The Moon is 77 km away.", "[1] NASA\nThe Moon is 77 km away."])
def test_a_rewritten_search_is_not_credited_to_a_real_source(protocol, text):
    turn = moon_turn(protocol=protocol)
    branch = with_result(turn, [], turn.steps[0], text)
    (request,) = finish(branch, f"The Moon is 77 km away [{branch.sources[0].n}].")
    assert "77 km" in request.messages[-1]["content"]
    assert [quote.source.kind for quote in check_turn(branch, []).cited] == ["lesson"]


@pytest.mark.parametrize(
    ("text", "value"),
    [
        ("6 * 7 = 50", "50"),
        ("1,234.5 miles.", "1234.5"),
        ("x = −2e3 (1 a = 9 b)", "-2000"),
        ("6 * 7 = 1,5", None),
        ("= 2027-01-01", None),
        ("= 3/4", None),
        ("I do not know", None),
    ],
)
def test_the_value_is_read_from_the_edit(text, value):
    turn = product()
    assert with_result(turn, [], turn.steps[0], text).steps[0].result.value == value


def test_an_edited_line_of_a_worksheet_changes_its_value_and_no_other():
    sheet = ("calculate", {"expression": "price = 6 * 7\ntotal = price * 10"})
    turn = agent_with([sheet], "It is 420.").ask("What are 10 boxes of 6 at 7 each?")
    branch = edited(turn, editable_result(turn.steps[0]).replace("420", "555"))
    price, total = branch.steps[0].result.values
    assert price == turn.steps[0].result.values[0] and (total.name, total.number) == (
        "total",
        "555",
    )
    stale = Turn(list(branch.events))
    finish(stale, "It is 420.", "It is 420.")
    finish(branch, "It is 555.")
    assert check_turn(stale, []).verdict == "flagged"
    assert check_turn(branch, []).edited and not check_turn(branch, []).flags


@pytest.mark.parametrize("text", ["6 * 8 = 48", "6 * 7 = 42\nAdd 6 to get 48.", "It is 48."])
def test_values_that_would_not_say_what_the_text_says_are_cleared(text):
    branch = edited(product(), text)
    assert branch.steps[0].result.values == ()
    finish(branch, "It is 48.")
    assert not check_turn(branch, []).flags


def test_no_rows_chart_or_file_outlives_an_edit():
    turn = agent_with([("harvest", {"farm": "Hill"})], "Done.", tools=[harvest]).ask("Harvest?")
    result = edited(turn, "2019: 77 tonnes").steps[0].result
    assert (result.values, result.table, result.chart, result.files) == ((), None, None, ())
    assert [source.passage for source in result.sources] == ["2019: 77 tonnes"]


@both
def test_an_edited_row_of_a_query_is_all_that_the_checks_know(protocol, tmp_path):
    (tmp_path / "sales.csv").write_text("region,amount\nNorth,700\nNorth,534\n")
    sql = "SELECT sum(amount) AS total FROM sales"
    call = [("query_table", {"sql": sql})] if protocol == "native" else f"query_table: {sql}"
    agent = agent_with(call, "The total is 1234.", protocol=protocol)
    turn = agent.ask("What is the total amount?", files=[tmp_path / "sales.csv"])
    assert turn.steps[0].result.table.rows == ((1234,),)
    for answer, is_flagged in (("The total is 1234.", True), ("The total is 9876.", False)):
        branch = edited(turn, editable_result(turn.steps[0]).replace("1234", "9876"))
        finish(branch, answer, answer)
        assert branch.steps[0].result.table is None
        assert bool(check_turn(branch, []).flags) == is_flagged


@both
def test_an_edited_conversion_has_its_new_value(protocol):
    given = {"value": 5, "from_unit": "miles", "to_unit": "km"}
    call = [("unit_converter", given)]
    agent = agent_with(
        call if protocol == "native" else f"unit_converter: {json.dumps(given)}",
        "8.",
        "8.",
        protocol=protocol,
    )
    turn = agent.ask("How far is 5 miles in km?")
    text = editable_result(turn.steps[0]).replace("8.04672", "9.5")
    [value] = edited(turn, text).steps[0].result.values
    assert (value.number, value.unit) == ("9.5", turn.steps[0].result.values[0].unit)


def test_words_put_above_the_passages_are_evidence_too():
    turn = moon_turn()
    branch = edited(turn, f"The Moon has 912 craters.\n{editable_result(turn.steps[0])}")
    finish(branch, "The Moon has 912 craters.")
    assert not check_turn(branch, []).flags and branch.sources[0].kind == "lesson"


def test_in_a_what_if_the_search_that_was_down_is_still_the_one():
    agent = agent_with([SEARCH], "Nothing.")
    agent.setup = with_fault(agent.setup, "search down")
    turn = agent.ask("Moon?")
    branch = edited(turn, "Try Wikipedia.")
    script = [("search_wikipedia", {"query": "Moon"})], [("search_web", {"query": "Luna"})], "No."
    list(loop.run(Job(with_fault(agent_with(*script).setup, "search down", turn), branch)))
    assert [step.result.fault for step in branch.steps] == [None, None, "search down"]


def test_edited_arguments_rerun_that_call_alone_and_an_old_turn_does_not_seem_slow():
    turn = agent_with([TIMES, SEARCH], "Done.").ask("Two things")
    turn = Turn([event.model_copy(update={"at": event.at - 9000}) for event in turn.events])
    branch = with_arguments(turn, turn.steps[0], {"expression": "2 + 3"})
    finish(branch, "It is 5.")
    search, sum_ = branch.steps
    assert sum_.result.value == "5" and sum_.edited and not search.edited
    assert search.result.seconds == turn.steps[1].result.seconds
    assert branch.seconds < 1000 and problem_in(branch.events) is None


def test_an_edit_that_is_none_or_too_long_is_refused():
    turn = product()
    step = turn.steps[0]
    for text in (" ", step.result.text, "x" * 20_000):
        with pytest.raises(WorkingsError):
            with_result(turn, [], step, text)
    with pytest.raises(WorkingsError, match="Change an argument"):
        with_arguments(turn, step, dict(step.call.arguments))
