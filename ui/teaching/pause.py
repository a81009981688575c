"""The call that step mode is holding, on whichever page shows its turn."""

import streamlit as st

from agent.events import Call
from agent.teaching.stepping import Gate
from agent.turn import Turn
from ui import safe
from ui.teaching.arguments import draw_arguments, schema_in


def draw_pause(gate: Gate, call: Call, turn: Turn) -> None:
    key = f"pause-{turn.id}-{call.id}"
    with st.form(key):
        st.markdown(f":material/pause_circle: The model asks for **{safe.literal(call.tool, 60)}**")
        arguments = draw_arguments(schema_in(turn, call.tool), call.arguments, key)
        with st.container(horizontal=True, vertical_alignment="center"):
            if st.form_submit_button("Run it", type="primary", key=f"{key}-run"):
                gate.decide(call, call.model_copy(update={"arguments": arguments}))
            if st.form_submit_button("Refuse", key=f"{key}-refuse"):
                gate.decide(call, None)
            st.caption("You may change the arguments first.")
