"""For the teacher: how to join, who is here, and what they handed in."""

import streamlit as st

from agent.errors import WorkingsError
from ui import state
from ui.classroom import teacher

if state.session().visitor.role != "teacher":
    raise WorkingsError("This page is for the teacher. Open /teacher and type the secret.")

st.header("Your class", anchor=False)
teacher.draw_controls()
parts = {
    "Activity": teacher.draw_activity,
    "Handed in": teacher.draw_hand_ins,
    "How to join": teacher.draw_invitation,
}
tabs = st.tabs(list(parts), key="teacher-tab", on_change="rerun")
for tab, draw in zip(tabs, parts.values(), strict=True):
    if tab.open:
        with tab:
            draw()
