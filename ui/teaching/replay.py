"""Step through a saved turn in large type. What comes next is never sent to the browser."""

from collections.abc import Sequence

import streamlit as st
from markupsafe import Markup

from agent.teaching.scenes import Actor, Scene, last_scene
from agent.turn import Turn
from ui import safe, state
from ui.turn import draw_outcome, draw_question

ACTORS: dict[Actor, str] = {"user": "User", "code": "Our code", "model": "Model", "tools": "Tools"}


@st.fragment
def draw_replay(turn: Turn, history: Sequence[Turn], key: str) -> None:
    place, count = f"{key}-scene-{turn.id}", len(turn.events)
    saved = state.widget(place)
    shown = min(saved, count) if isinstance(saved, int) else 1
    prefix = Turn(turn.events[:shown])
    scene = last_scene(prefix)

    with st.container(key=f"replay-{key}"):
        with st.container(horizontal=True, vertical_alignment="center"):
            moves = (("Back", shown - 1, "Left"), ("Next", shown + 1, "Right"))
            for label, target, shortcut in (*moves, ("Start again", 1, None)):
                st.button(
                    label,
                    type="primary" if label == "Next" else "secondary" if shortcut else "tertiary",
                    shortcut=shortcut,
                    disabled=target == shown or not 1 <= target <= count,
                    key=f"{key}-{label}",
                    on_click=state.set_widget,
                    args=(place, target),
                )
            made_by = f"{safe.literal(turn.model, 80)} · {safe.literal(prefix.protocol)} protocol"
            st.caption(f"**Step {shown}** · {made_by}", text_alignment="right")
        question, diagram = st.columns([2, 3], vertical_alignment="center", gap="medium")
        with question:
            draw_question(prefix)
        with diagram:
            safe.html(_diagram(scene))
        safe.html(_scene(scene))
        draw_outcome(prefix, history, f"{key}-{turn.id}")


def _diagram(scene: Scene) -> Markup:
    """Our code is in the middle, because the model never talks to a tool or to the user."""
    parts = []
    for actor, name in ACTORS.items():
        role = "here" if actor == scene.receiver else "from" if actor == scene.sender else ""
        parts.append(Markup('<div class="actor {} {}">{}</div>').format(actor, role, name))
        if actor != "code":
            rightwards = (actor == "user") == (actor == scene.sender)
            way = "" if not role else "right" if rightwards else "left"
            parts.append(Markup('<div class="wire {}-wire {}"></div>').format(actor, way))
    label = f"From {ACTORS[scene.sender]} to {ACTORS[scene.receiver]}"
    return Markup('<div class="diagram" role="img" aria-label="{}">{}</div>').format(
        label, Markup().join(parts)
    )


def _scene(scene: Scene) -> Markup:
    marks = ["edited"] * scene.edited + [f"injected fault: {scene.fault}"] * bool(scene.fault)
    return Markup(
        '<div class="scene" aria-live="polite"><div class="caption">{} {}</div>'
        '<div class="sent" dir="auto" tabindex="0">{}</div><div class="quiet">{}</div></div>'
    ).format(scene.caption, safe.tags(marks), scene.text, scene.note)
