"""One tool call as a panel. Closed, it says what was asked and what came back."""

import json

import streamlit as st
from markupsafe import Markup

from agent.events import Call
from agent.turn import Step
from ui import safe
from ui.panel import draw_panel, draw_text
from ui.sources import source_heading

TOOLS = {
    "search_web": ("Search", "search"),
    "search_wikipedia": ("Wikipedia", "menu_book"),
    "read_page": ("Read page", "public"),
    "read_file": ("Read file", "description"),
    "calculate": ("Calculate", "calculate"),
    "unit_converter": ("Convert", "swap_horiz"),
}
FAILURES = {
    "error": "failed",
    "timeout": "timed out",
    "repeated": "repeated call, not run",
    "refused": "refused",
    "stopped": "stopped",
}
EDITED = ":violet-badge[:material/edit: edited]"


def tool_title(name: str) -> str:
    return TOOLS[name][0] if name in TOOLS else name


def duration(seconds: float) -> str:
    if seconds < 0.1:
        return f"{max(1, round(seconds * 1000))}\u00a0ms"
    return (
        f"{seconds:.1f}\u00a0s"
        if seconds < 60
        else f"{seconds // 60:.0f} min {int(seconds % 60)} s"
    )


def fault_badge(fault: str) -> str:
    return f":red-badge[:material/bolt: injected fault: {safe.literal(fault, 40)}]"


def main_argument(call: Call) -> str:
    given = call.arguments
    if call.tool == "unit_converter":
        return f"{given.get('value')} {given.get('from_unit')} to {given.get('to_unit')}"
    if call.tool not in TOOLS:
        return ", ".join(map(str, given.values()))
    main = (given[name] for name in ("url", "filename", "expression", "query") if name in given)
    return str(next(main, ""))


def step_label(step: Step) -> str:
    result = step.result
    name = safe.literal(tool_title(step.call.tool), 40) or "Tool"
    parts = [f"**{name}**", safe.literal(main_argument(step.call), 70)]
    if result is None:
        parts.append(":gray[running…]")
    elif step.ok:
        outcome = safe.literal(result.summary, 60) or "done"
        parts.append(f":gray[{outcome} · {duration(result.seconds)}]")
    else:
        took = f" · {duration(result.seconds)}" if result.seconds else ""
        cause = f": {safe.literal(result.text, 44)}" if result.outcome == "error" else ""
        parts.append(f":orange[{FAILURES[result.outcome]}{cause}{took}]")
    if step.edited:
        parts.append(EDITED)
    if result and result.fault:
        parts.append(fault_badge(result.fault))
    return " ".join(parts)


def draw_step(step: Step, key: str, live: bool = False) -> None:
    if step.result is None:
        icon = "spinner" if live else "pending"
    elif step.ok:
        icon = TOOLS[step.call.tool][1] if step.call.tool in TOOLS else "build"
    else:
        icon = "error"
    draw_panel(step_label(step), icon, key, lambda: _draw_body(step))


def _draw_body(step: Step) -> None:
    if step.thought:
        draw_text("The model’s thought", step.thought)
    arguments = json.dumps(step.call.arguments, indent=2, ensure_ascii=False)
    draw_text(f"Arguments {EDITED if step.started.edited else ''}", arguments)
    if not (result := step.result):
        return
    draw_text(f"Result, as the model saw it {EDITED if result.edited else ''}", result.text)
    if sources := {source.n: source for source in result.sources}:
        headings = Markup().join(map(source_heading, sources.values()))
        safe.html(Markup('<div class="sources">{}</div>').format(headings))
    for note in result.notes:
        st.caption(f":material/info: {safe.literal(note)}")
