"""The app under AppTest, for the visitor that the gate would have let in."""

import streamlit as st

from ui.main import draw_app

draw_app(st.session_state["visitor"])
