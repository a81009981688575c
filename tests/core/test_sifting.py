"""Covering a whole document, and saying when only a portion was read."""

import re
from io import BytesIO
from pathlib import Path

from PIL import Image

from agent import Agent, loop, tool
from agent.events import ModelReplied, Progress
from agent.protocols.native import Native
from agent.protocols.window import request_tokens
from agent.sifting import FEW
from agent.tools.base import ToolContext
from agent.turn_setup import Job
from agent.view.portions import partly_read
from benchmarks.whole_document import FACTS, handbook
from tests.support.scripted import ScriptedModel, calls

WHOLE = ("read_file", {"filename": "book.pdf", "whole": True})
WINDOW = 4096


def picks(word):
    def reply(request):
        shown = request.messages[-1]["content"].split("\n\n")[1].splitlines()
        return "\n".join(f"- {line}" for line in shown if re.search(word, line)) or "None"

    return reply


def reader(sifts, *asked, window=WINDOW):
    """It makes the calls, sifts each part with `sifts`, and then answers."""

    def reply(request):
        return sifts(request) if request.grammar else "Done."

    Path("book.pdf").write_bytes(handbook())
    model = ScriptedModel(calls(*asked), *[reply] * 200, window=window)
    return Agent(model=model, protocol="native", max_steps=3)


def test_every_part_is_read_and_what_matters_is_kept_under_its_page():
    agent = reader(picks("must be"), WHOLE)
    events = list(agent.stream("List every deadline.", ["book.pdf"]))
    turn, requests = agent.turns[0], agent.setup.model.requests
    assert turn.status == "answered" and partly_read(turn) == []
    assert [(s.location, s.passage) for s in turn.sources] == [
        (f"page {fact.page}", fact.sentence) for fact in FACTS
    ]
    assert all(fact.sentence in str(requests[-1].messages) for fact in FACTS)
    assert max(map(request_tokens, requests)) < WINDOW
    shown = [e for e in events if isinstance(e, Progress) and e.text.startswith("Reading part")]
    assert len(shown) == len(requests) - 2 > 10 and shown[-1].text.endswith("40)")


def test_when_too_much_is_chosen_every_quarter_has_a_share_and_the_answer_says_so():
    turn = reader(picks(""), WHOLE).ask("Summarise this.", ["book.pdf"])
    assert {(int(s.location.split()[1]) - 1) // 10 for s in turn.sources} == {0, 1, 2, 3}
    assert "may be incomplete" in turn.steps[0].result.text and partly_read(turn)


def test_a_part_that_the_model_would_not_read_is_not_counted_as_read():
    def sifts(request):
        unwilling = FACTS[0].sentence in request.messages[-1]["content"]
        return "I cannot." if unwilling else picks("must be")(request)

    turn = reader(sifts, WHOLE).ask("List every deadline.", ["book.pdf"])
    (line,) = partly_read(turn)
    assert len(turn.sources) == 9 and re.match(r"Only 9\d% of book\.pdf", line)


def test_stop_ends_the_reading():
    agent = reader(picks("must be"), WHOLE)
    turn = agent.setup.new_turn("Summarise this.", ["book.pdf"])
    job = Job(agent.setup, turn, files={"book.pdf": handbook()})
    for event in loop.run(job):
        if isinstance(event, ModelReplied) and event.aside:
            job.stop.set()
    assert (turn.status, turn.steps[0].result.outcome) == ("stopped", "stopped")
    assert len(agent.setup.model.requests) == 2


def test_the_portions_of_a_turn_add_up():
    parts = [("read_file", {"filename": "book.pdf", "part": part}) for part in (1, 2)]
    turn = reader(None, *parts, window=32_000).ask("How does it start?", ["book.pdf"])
    (line,) = partly_read(turn)
    assert re.fullmatch(r"Only \d+% of book\.pdf was read, from pages 1–\d\.", line)


def test_what_a_protocol_keeps_from_the_model_is_not_counted_as_read(monkeypatch):
    monkeypatch.setattr(Native, "show", lambda _, result, *rest: result.sources[0].passage)
    agent = reader(None, ("read_file", {"filename": "book.pdf", "part": 1}))
    turn = agent.ask("How does it start?", ["book.pdf"])
    assert partly_read(turn) == ["Less than 1% of book.pdf was read, from page 1."]


def test_a_picture_is_sent_small_and_as_a_jpeg():
    Image.new("RGBA", (3000, 1500)).save("photo.png")
    agent = Agent(model=ScriptedModel("Nothing."), protocol="native")
    agent.ask("What is this?", ["photo.png"])
    (sent,) = (Image.open(BytesIO(data)) for data in agent.setup.model.requests[0].pictures)
    assert (sent.format, sent.size, sent.getpixel((0, 0))) == ("JPEG", (1280, 640), (255,) * 3)


def test_two_long_files_give_only_what_changed():
    changed = FACTS[-1]._replace(sentence="The boiler must be serviced by 9 June.")
    Path("new.pdf").write_bytes(handbook([*FACTS[1:-1], changed]))
    agent = reader(None, ("read_file", {"filename": "book.pdf", "compare_with": "new.pdf"}))
    turn = agent.ask("What changed?", ["book.pdf", "new.pdf"])
    assert [(s.title, s.location, s.passage) for s in turn.sources] == [
        ("book.pdf", f"page {FACTS[0].page}", FACTS[0].sentence),
        ("book.pdf", f"page {changed.page}", FACTS[-1].sentence),
        ("new.pdf", f"page {changed.page}", changed.sentence),
    ]
    assert partly_read(turn) == []


def test_a_slow_tool_reports_its_progress():
    @tool
    def slow(context: ToolContext) -> str:
        """Takes a while."""
        context.go_on(Progress(text="Half way"))
        return "Done"

    agent = Agent([slow], model=ScriptedModel(calls(("slow", {})), "Done."), protocol="native")
    assert Progress(text="Half way") in list(agent.stream("Go."))


def test_a_part_from_which_it_copies_all_that_it_may_is_read_again_in_halves():
    def sifts(request):
        shown = request.messages[-1]["content"].split("\n\n")[1].splitlines()
        overlooks = FACTS[0].sentence in shown and len(shown) > 25
        return "\n".join(shown[-FEW:]) if overlooks else picks("must be")(request)

    turn = reader(sifts, WHOLE).ask("List every deadline.", ["book.pdf"])
    assert [source.passage for source in turn.sources] == [fact.sentence for fact in FACTS]


def test_a_list_that_rests_on_picked_lines_gets_no_tick(checker, tmp_path):
    def reply(request):
        return picks("rent must")(request) if request.grammar else FACTS[0].sentence

    agent = Agent(model=ScriptedModel(calls(WHOLE), *[reply] * 100, window=WINDOW))
    (tmp_path / "book.pdf").write_bytes(handbook())
    report = agent.ask("List every deadline.", [tmp_path / "book.pdf"]).report
    assert report.verdict == "unsure" and "complete" in report.doubts[0]
