"""Choose the model, and how the agent works."""

import streamlit as st

from ui import settings_form, state

session = state.session()

st.header("Settings", anchor=False)
st.caption(
    "They apply from your next question, in any conversation, until Workings is restarted."
    + ("" if session.settings.shared else " To keep a choice, put it in `.env`.")
)
model, agent = st.columns(2, gap="medium", border=True)
with model:
    settings_form.draw_model_form(session.preferences, session.settings)
with agent:
    settings_form.draw_agent_form(session.preferences, session.settings)
state.remember_preferences()
