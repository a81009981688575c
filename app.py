"""The web app. Start it with `streamlit run app.py`; the pages are listed in ui/main.py."""

import streamlit as st
from starlette.middleware import Middleware

from ui.headers import OwnHostOnly


def main() -> None:
    from ui.main import draw_app

    draw_app()


def apologise(_error: Exception) -> bool:
    st.error(
        "Something went wrong while drawing this page. Reload it; your conversations are saved. "
        "The log has the details.",
        icon=":material/error:",
    )
    return True


# Without st.App, a link straight to a page would run that page alone, skipping main().
app = st.App(main, middleware=[Middleware(OwnHostOnly)], on_script_error=apologise)
