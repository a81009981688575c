"""The workings of a turn: each call, wait, switch and correction, in the order they happened."""

import json
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from string import Template

from agent.events import (
    Call,
    FilesDescribed,
    ModelReplied,
    ModelRequested,
    ProtocolSwitched,
    ReplyRejected,
    ToolFinished,
    ToolStarted,
    Waiting,
)
from agent.results import Rows, Source, Value
from agent.tools.catalog import traits_of
from agent.turn import Step, Turn
from agent.view.marks import duration, fault_marks, joined, one_line, step_marks

THOUGHT = "The model’s thought"
FAILURES = {
    "error": "failed",
    "timeout": "timed out",
    "repeated": "repeated call, not run",
    "refused": "refused",
    "stopped": "stopped",
}


@dataclass(frozen=True)
class TraceEntry:
    """One panel. Closed, it says what was asked and what came back."""

    title: str
    icon: str  # a Material symbol
    headline: str = ""
    outcome: str = ""
    running: bool = False
    failed: bool = False
    marks: list[str] = field(default_factory=list)
    # Open, it shows these.
    values: tuple[Value, ...] = ()
    table: Rows | None = None
    texts: dict[str, str] = field(default_factory=dict)  # by heading
    sources: tuple[Source, ...] = ()
    notes: tuple[str, ...] = ()

    @property
    def label(self) -> str:
        return joined(self.title, self.headline, self.outcome)


def trace_of(turn: Turn) -> dict[int, TraceEntry]:
    """By the position of its event, which stays the same as the turn grows."""
    return {
        position: replace(
            entry, texts={heading: text for heading, text in entry.texts.items() if text}
        )
        for position, entry in _entries(turn)
    }


def _entries(turn: Turn) -> Iterator[tuple[int, TraceEntry]]:
    steps = iter(turn.steps)
    left_out: tuple[str, ...] = ()
    for position, event in enumerate(turn.events):
        match event:
            case ToolStarted():
                entry = step_entry(next(steps), turn)
            case FilesDescribed():
                texts = {"What the model was told": event.text}
                entry = TraceEntry(
                    "Files", "attach_file", "", "described to the model", texts=texts
                )
            case ModelRequested() if event.left_out not in ((), left_out):
                left_out = event.left_out
                why = "to fit the model’s window"
                entry = TraceEntry("Left out", "content_cut", "", why, notes=left_out)
            case Waiting():
                length = duration(event.seconds) if event.seconds else ""
                entry = _explained("Wait", "hourglass_top", length, event.why)
                entry = replace(entry, marks=fault_marks(event.fault))
            case ProtocolSwitched():
                entry = _explained(
                    "Switched", "alt_route", f"to the {event.to} protocol", event.why
                )
            case ReplyRejected():
                entry = _rejection(turn, position, event)
            case ModelReplied() if event.thought and not event.calls:
                start = one_line(event.thought, 70)
                entry = TraceEntry(
                    "Thought", "neurology", "", start, texts={THOUGHT: event.thought}
                )
            case _:
                continue
        yield position, entry


def step_entry(step: Step, turn: Turn) -> TraceEntry:
    call, result = step.call, step.result
    entry = TraceEntry(
        title=one_line(tool_label(call.tool, turn), 40) or "Tool",
        icon=traits_of(call.tool, turn).icon,
        headline=one_line(_headline(call, turn), 70),
        marks=step_marks(step),
        texts={
            THOUGHT: step.thought,
            "Why Workings did this": step.reason,
            f"Arguments to {one_line(call.tool, 60)}": _arguments(call),
        },
    )
    if result is None:
        return replace(entry, outcome="running…", running=True)
    return replace(
        entry,
        icon=entry.icon if step.ok else "error",
        outcome=_outcome(result),
        failed=not step.ok,
        values=result.values,
        table=result.table,
        texts=entry.texts | {"Result, as the model saw it": result.text},
        sources=tuple({source.n: source for source in result.sources}.values()),
        notes=result.notes,
    )


def tool_label(name: str, turn: Turn) -> str:
    return traits_of(name, turn).label or name


def worksheet_line(value: Value) -> list[str]:
    """The parts of `rate = 3% / 12 = 0.0025`. What would only be said twice is said once."""
    return list(dict.fromkeys(part for part in (value.name, value.expression, value.shown) if part))


def _headline(call: Call, turn: Turn) -> str:
    """The tool's own words for a call, or else the arguments that it cannot do without."""
    given = {name: "; ".join(str(value).splitlines()) for name, value in call.arguments.items()}
    if template := traits_of(call.tool, turn).headline[:200]:
        short = {name: one_line(text, 200) for name, text in given.items()}
        return Template(template).safe_substitute(defaultdict(str, short))
    schemas = (schema for schema in turn.started.tools if schema["name"] == call.tool)
    required: list[str] = next((schema["parameters"].get("required", []) for schema in schemas), [])
    return ", ".join([text for name, text in given.items() if name in required] or given.values())


def _arguments(call: Call) -> str:
    line = json.dumps(call.arguments, ensure_ascii=False)
    return line if len(line) <= 60 else json.dumps(call.arguments, indent=2, ensure_ascii=False)


def _outcome(result: ToolFinished) -> str:
    if result.outcome == "ok":
        return joined(one_line(result.summary, 60) or "done", duration(result.seconds))
    cause = f": {one_line(result.text, 44)}" if result.outcome == "error" else ""
    took = duration(result.seconds) if result.seconds else ""
    return joined(FAILURES[result.outcome] + cause, took)


def _explained(title: str, icon: str, headline: str, why: str) -> TraceEntry:
    return TraceEntry(title, icon, headline, one_line(why, 70), notes=(why,))


def _rejection(turn: Turn, position: int, rejection: ReplyRejected) -> TraceEntry:
    before = turn.events[position - 1]
    reply = (before.answer or before.text) if isinstance(before, ModelReplied) else ""
    if rejection.cause == "format":
        texts = {"What the model wrote": reply, "What it was told": rejection.correction}
        return TraceEntry("Unreadable reply", "replay", "", "asked again", texts=texts)
    texts = {"Draft": reply, "Objection": rejection.correction, "Correction": turn.answer}
    return TraceEntry("Draft sent back", "rule", "", "it failed the checks", texts=texts)
