"""Replay's scenes, and the Inspect page's timeline and requests."""

from agent.teaching.recordings import recorded_turns
from agent.teaching.scenes import last_scene
from agent.teaching.timeline import bars, exchanges
from agent.turn import Turn
from tests.teaching.runs import ANSWER, MOON, SEARCH, agent_with, moon_turn, nap


def scenes(turn):
    return [last_scene(Turn(turn.events[:end])) for end in range(1, len(turn.events) + 1)]


def test_a_round_trip_passes_through_our_code():
    told = scenes(moon_turn())
    route = ["code", "model", "code", "tools", "code", "model", "code", "user"]
    assert [scene.receiver for scene in told] == route
    assert ["384,400" in scene.text for scene in told[:5]] == [False] * 4 + [True]


def test_a_reply_that_is_only_a_decision_is_told_as_one():
    script = {"action": "calculate"}, {"calculate": "6 * 7"}, {"answer": "It is 42."}
    told = scenes(agent_with(*script, protocol="json").ask("What is 6 times 7?"))
    assert "calculate" in told[1].note
    assert (told[2].caption, told[2].note) == (
        "The model chooses an action.",
        "No tool is called yet.",
    )
    assert 'calculate(expression="6 * 7")' in told[4].note


def test_parallel_calls_overlap():
    naps = [("nap", {"seconds": 0.2}), ("nap", {"seconds": 0.21})]
    _, first, second, answer = bars(agent_with(naps, "Rested.", tools=[nap]).ask("Nap"))
    assert second.start < first.start + first.seconds <= answer.start


def test_requests_are_exact_and_what_is_new_is_known_across_turns():
    agent = agent_with("Hello.", [SEARCH], ANSWER)
    earlier, turn = agent.ask("Hi"), agent.ask(MOON)
    found = exchanges(turn, [earlier])
    assert [each.request for each in found] == agent.setup.model.requests[1:]
    assert [each.new for each in found] == [[False] * 2 + [True] * 2, [False] * 4 + [True] * 2]


def test_recordings_are_exports_in_a_folder(monkeypatch, tmp_path):
    from agent.export.formats import export_to

    export_to(tmp_path / "moon.json", [moon_turn()])
    monkeypatch.setattr("agent.teaching.recordings.FOLDER", tmp_path)
    ((turn, history),) = recorded_turns.__wrapped__()
    assert (turn.model, turn.started.imported, history) == ("scripted", False, [])
