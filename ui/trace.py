"""The workings of a turn: each call, wait, switch and correction, in the order they happened."""

from functools import partial

import streamlit as st

from agent.events import (
    ModelReplied,
    ModelRequested,
    ProtocolSwitched,
    ReplyRejected,
    ToolStarted,
    Waiting,
)
from agent.turn import Turn
from ui import safe
from ui.panel import draw_panel, draw_text
from ui.step import draw_step, duration, fault_badge


def draw_trace(turn: Turn, key: str, live: bool = False) -> None:
    """`turn` may be any prefix. `key` must differ between turns that are on the page together."""
    st.caption(_heading(turn))
    steps = iter(turn.steps)
    left_out: tuple[str, ...] = ()
    with st.container():
        for index, event in enumerate(turn.events):
            panel_key = f"{key}-{index}"
            match event:
                case ToolStarted():
                    draw_step(next(steps), panel_key, live)
                case ModelRequested() if event.left_out not in ((), left_out):
                    left_out = event.left_out
                    label = "**Left out** :gray[to fit the model’s window]"
                    body = partial(st.text, " ".join(left_out))
                    draw_panel(label, "content_cut", panel_key, body)
                case Waiting():
                    _draw_wait(event, panel_key)
                case ProtocolSwitched():
                    label = f"**Switched** to the {safe.literal(event.to)} protocol"
                    label += f" :gray[{safe.literal(event.why, 70)}]"
                    draw_panel(label, "alt_route", panel_key, partial(st.text, event.why))
                case ReplyRejected():
                    _draw_rejection(turn, index, event, panel_key)
                case ModelReplied() if event.thought and not event.calls:
                    label = f"**Thought** :gray[{safe.literal(event.thought, 70)}]"
                    thought = partial(draw_text, "The model’s thought", event.thought)
                    draw_panel(label, "neurology", panel_key, thought)
    if turn.ended:
        protocol = safe.literal(turn.protocol, 20)
        st.caption(f":small[{safe.literal(turn.model, 80)} · {protocol} protocol]")


def _heading(turn: Turn) -> str:
    count = len(turn.steps)
    parts = ["**Workings**"]
    if count or turn.ended:
        parts.append(f"{count} tool call{'s' * (count != 1)}" if count else "no tool calls")
    if turn.ended:
        parts.append(duration(turn.seconds))
    if turn.tokens:
        parts.append(f"{turn.tokens:,} tokens")
    return " · ".join(parts)


def _draw_wait(wait: Waiting, key: str) -> None:
    length = duration(wait.seconds) if wait.seconds else ""
    label = f"**Wait** {length} :gray[{safe.literal(wait.why, 70)}]"
    if wait.fault:
        label += f" {fault_badge(wait.fault)}"
    draw_panel(label, "hourglass_top", key, lambda: st.text(wait.why))


def _draw_rejection(turn: Turn, index: int, rejection: ReplyRejected, key: str) -> None:
    before = turn.events[index - 1]
    reply = (before.answer or before.text) if isinstance(before, ModelReplied) else ""
    if rejection.cause == "format":
        label, icon = "**Unreadable reply** :gray[asked again]", "replay"
        texts = {"What the model wrote": reply, "What it was told": rejection.correction}
    else:
        label, icon = "**Draft sent back** :gray[it failed the checks]", "rule"
        texts = {"Draft": reply, "Objection": rejection.correction, "Correction": turn.answer}

    def body() -> None:
        for title, text in texts.items():
            if text:
                draw_text(title, text)

    draw_panel(label, icon, key, body)
