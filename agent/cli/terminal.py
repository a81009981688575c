"""Show a turn in the terminal as it happens: streamed text, and a panel for each tool call."""

import json
import re
from collections.abc import Iterator

from rich.console import Console, Group
from rich.live import Live as LiveView
from rich.panel import Panel
from rich.spinner import Spinner
from rich.text import Text

from agent.api import Agent
from agent.checks import check_turn
from agent.events import (
    Event,
    Live,
    ModelRequested,
    Progress,
    ProtocolSwitched,
    ReplyRejected,
    TextDelta,
    ToolFinished,
    ToolStarted,
    Waiting,
)
from agent.turn import Step

# No markup, so that square brackets from a model or a page stay text.
output = Console(markup=False, highlight=False, emoji=False)
errors = Console(markup=False, highlight=False, emoji=False, stderr=True, soft_wrap=True)

PANEL_CHARACTERS = 900


def plain(text: str, style: str = "") -> Text:
    """Without control characters, which could rewrite the screen or set the clipboard."""
    return Text(re.sub(r"[\x00-\x08\x0b-\x1f\x7f-\x9f]", "", text), style=style)


def follow(agent: Agent, events: Iterator[Event | Live], console: Console) -> None:
    written = last_wait = ""
    with LiveView(console=console, transient=True, redirect_stdout=False) as view:
        for event in events:
            match event:
                case Progress():
                    done = "" if event.fraction is None else f" ({event.fraction:.0%})"
                    view.update(Spinner("dots", plain(event.text + done)))
                    # A log file shows no spinner, so it gets a line for each tenth of the way.
                    stage = event.text if event.fraction is None else f"{event.fraction:.1f}"
                    if not console.is_terminal and stage != last_wait:
                        errors.print(plain(event.text + done))
                    last_wait = stage
                case ModelRequested():
                    written = ""
                    view.update(Spinner("dots", plain(f"Asking the model: {event.purpose}")))
                case TextDelta():
                    written += event.text
                    view.update(plain(written, "dim" if event.thought else ""))
                case ToolStarted():
                    view.update(Spinner("dots", plain(f"Running {event.call.tool}")))
                case ToolFinished():
                    steps = agent.turns[-1].steps
                    console.print(_panel(next(s for s in steps if s.result is event), event))
                case Waiting() | ProtocolSwitched():
                    switch = (
                        f" Now using {event.to}." if isinstance(event, ProtocolSwitched) else ""
                    )
                    console.print(plain(event.why + switch, "yellow"))
                case ReplyRejected():
                    console.print(plain(f"Sent back to the model: {event.correction}", "yellow"))


def _panel(step: Step, result: ToolFinished) -> Panel:
    text = result.text[:PANEL_CHARACTERS] + " …" * (len(result.text) > PANEL_CHARACTERS)
    lines = [plain(step.thought, "dim italic")] if step.thought else []
    lines.append(plain(json.dumps(step.call.arguments, ensure_ascii=False), "cyan"))
    lines += [plain(note, "yellow") for note in result.notes]
    return Panel(
        Group(*lines, plain(text)),
        title=plain(f"{step.call.tool} · {result.summary} · {result.seconds:.2f} s"),
        title_align="left",
        border_style="green" if step.ok else "red",
    )


def show_answer(agent: Agent) -> None:
    *history, turn = agent.turns
    if turn.ended and turn.ended.error:
        errors.print(plain(turn.ended.error, "red"))
    if not turn.answer:
        return
    report = check_turn(turn, history)
    output.print(plain(f"\n{turn.answer}\n", "bold"), soft_wrap=True)
    for quote in report.cited:
        source = quote.source
        origin = "bundled note" if source.kind == "note" else source.url or source.kind
        label = " · ".join(filter(None, [source.title, source.location, origin]))
        output.print(plain(f"[{source.n}] {label}"), soft_wrap=True)
    for flag in report.flags:
        output.print(plain(f"! {flag.text}: {flag.reason}", "yellow"))
    if turn.status == "step_limit":
        output.print(
            "The step limit was reached, so this answer may be incomplete.", style="yellow"
        )
    if report.summary:
        output.print(plain(report.summary, "dim"))
