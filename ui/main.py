"""What every page has: the look, the sidebar, and a sentence in place of a failure."""

from pathlib import Path

import streamlit as st

from agent.errors import WorkingsError
from ui import safe, sidebar

ASSETS = Path(__file__).resolve().parent / "assets"
PAGES = Path(__file__).resolve().parent.parent / "pages"


def draw_app() -> None:
    # The icon is a file because a Material icon in the browser's tab would come from Google.
    st.set_page_config("Workings", ASSETS / "icon.svg", layout="wide", initial_sidebar_state=264)
    st.logo(str(ASSETS / "logo.svg"), size="large")
    st.html(ASSETS / "style.css")
    chat = st.Page(PAGES / "chat.py", title="Chat", icon=":material/forum:", default=True)
    pages = [chat, st.Page(PAGES / "settings.py", title="Settings", icon=":material/tune:")]
    page = st.navigation(pages, position="hidden")
    try:
        if sidebar.draw_sidebar(pages) and page is not chat:
            st.switch_page(chat)
        page.run()
        sidebar.draw_model()  # after the page, which may have changed it
    except WorkingsError as error:
        safe.error(str(error))
