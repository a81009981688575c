"""A turn's timeline, and each of its requests beside the reply."""

import json
from collections.abc import Sequence
from itertools import groupby

import streamlit as st
from markupsafe import Markup

from agent.events import Json
from agent.teaching.timeline import Bar, RoundTrip, bars, round_trips
from agent.text.digits import counted
from agent.turn import Turn
from agent.view.marks import call_text, duration
from ui import safe
from ui.panel import draw_text
from ui.teaching.memory import memory
from ui.teaching.parts import draw_json

NEW_MESSAGES_SHOWN = 4  # more in a row are instructions and examples, and are folded away


def draw_timeline(turn: Turn) -> None:
    found = bars(turn)
    whole = max([turn.seconds, 0.001, *(bar.start + (bar.seconds or 0) for bar in found)])
    head = Markup(
        '<tr><th>Step</th><th class="axis"><span>0</span><span>{}</span></th>'
        "<th>Time</th><th>Tokens in</th><th>out</th></tr>"
    ).format(duration(whole))
    rows = Markup().join(_row(bar, whole) for bar in found)
    safe.html(Markup('<table class="timeline">{}{}</table>').format(head, rows))


def _row(bar: Bar, whole: float) -> Markup:
    usage = bar.usage
    counts = (usage.prompt_tokens, usage.completion_tokens) if usage else (0, 0)
    return Markup(
        '<tr><td><span class="quiet">{who}</span> {label} {marks}</td><td class="track">'
        '<div class="bar {kind}" style="margin-left:{left:.2%};width:{width:.2%}"></div></td>'
        "<td>{time}</td><td>{tokens[0]}</td><td>{tokens[1]}</td></tr>"
    ).format(
        who=bar.kind.capitalize(),
        label=bar.label,
        marks=safe.tags(bar.marks),
        kind="none" if bar.seconds is None else bar.kind,
        left=bar.start / whole,
        width=(bar.seconds or 0) / whole,
        time="–" if bar.seconds is None else duration(bar.seconds),
        tokens=[f"{count:,}" if count else "" for count in counts],
    )


def draw_round_trips(turn: Turn, history: Sequence[Turn]) -> None:
    known = memory().round_trips  # rebuilding reads the whole conversation, so it is done once
    if turn.id not in known:
        known[turn.id] = round_trips(turn, history)
    if not (found := known[turn.id]):
        st.caption("No request was recorded for this turn.")
        return
    index = st.pills(
        "Request",
        range(len(found)),
        default=0,
        required=True,
        format_func=lambda i: safe.literal(f"Request {i + 1}: {found[i].purpose}", 50),
        wrap=True,
        label_visibility="collapsed",
        key=f"request-{turn.id}",
    )
    sent, received = st.columns([3, 2], gap=32)
    with sent:
        _draw_request(found[index], f"request-{turn.id}-{index}")
    with received:
        _draw_reply(found[index])


def _draw_request(trip: RoundTrip, key: str) -> None:
    request = trip.request
    st.caption(f"**Sent** · {sum(trip.new)} of {len(trip.new)} messages are new")
    parts = []
    for new, run in groupby(zip(trip.new, request.messages, strict=True), lambda m: m[0]):
        messages = [_message(message, new) for _, message in run]
        kept = 0 if not new else len(messages) if len(messages) <= NEW_MESSAGES_SHOWN else 1
        if folded := messages[: len(messages) - kept]:
            label = counted(len(folded), "message")
            label += ", also new" if new else " sent before"
            fold = Markup("<details><summary>{}</summary>{}</details>")
            parts.append(fold.format(label, Markup().join(folded)))
        parts += messages[len(folded) :]
    safe.html(Markup('<div class="messages">{}</div>').format(Markup().join(parts)))
    extras = {
        f"Tools on offer ({len(request.tools)})": request.tools,
        "The schema that the reply must fit": request.response_schema,
        "The whole request, as it was sent": trip.body,
    }
    for number, (label, data) in enumerate(extras.items()):
        if data:
            draw_json(label, data, f"{key}-{number}")
    if not trip.body:
        st.caption("The body that went to a server, if one did, was not recorded for this request.")


def _message(message: Json, new: bool) -> Markup:
    text = str(message.get("content") or "")
    if calls := message.get("tool_calls"):
        text = f"{text}\n{json.dumps(calls, ensure_ascii=False)}".strip()
    return Markup(
        '<div class="message {}"><small>{}{}</small><div dir="auto">{}</div></div>'
    ).format("new" if new else "", message.get("role", ""), " · new" if new else "", text)


def _draw_reply(trip: RoundTrip) -> None:
    if not (reply := trip.reply):
        st.caption("**No reply** · the request was refused, or the turn ended first")
        return
    whose = "which our code made in its place" if reply.reason else "as our code read them"
    texts = {
        "**Reply**, as the model wrote it": reply.text,
        f"**Calls**, {whose}": "\n".join(map(call_text, reply.calls)),
        "Thought": reply.thought if reply.thought != reply.text else "",
    }
    for title, text in texts.items():
        if text:
            draw_text(title, text)
