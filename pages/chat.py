"""Ask, and read each answer beside its workings."""

import streamlit as st

from agent.turn import main_line
from ui import asking, chat, state

conversation = state.conversation()
asking.start_waiting(conversation)
with conversation.lock:  # a worker may be ending its turn at this moment
    turns, run = main_line(conversation.turns), conversation.run

with st.bottom:
    with st.container(gap="xsmall"):
        chat.draw_notices(conversation)
    chat.draw_chat_box(run)
if turns:
    chat.draw_turns(conversation, turns, run)
else:
    chat.draw_welcome()
chat.warm_model()
