"""Who is here, and what their browser session remembers. No other file keeps session state."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path

import streamlit as st
from cachetools import LRUCache

from agent.checks.report import Report
from agent.errors import WorkingsError
from agent.job import Setup
from agent.runner import Conversation, Runner
from agent.settings import Settings, load_settings
from agent.store import Store
from agent.turn import Turn
from ui.preferences import Preferences

QUESTION_BOX = "question"  # the key of the chat box
URL_PARAMETER = "chat"
TURNS_AT_A_TIME = 8
CONVERSATIONS_AT_A_TIME = 15


@dataclass(frozen=True)
class Question:
    text: str
    files: Sequence[tuple[str, bytes]] = ()
    retry_of: Turn | None = None


@dataclass
class Session:
    settings: Settings
    preferences: Preferences
    conversation: Conversation
    url_id: str | None = None  # the conversation that the address named when we last looked
    question: Question | None = None  # sent, but not yet started
    notice: str | None = None  # a problem to show once
    turns_shown: int = TURNS_AT_A_TIME
    conversations_shown: int = CONVERSATIONS_AT_A_TIME
    warmed: Preferences | None = None
    reports: LRUCache[tuple[str, int, float], Report] = field(default_factory=lambda: LRUCache(200))


def owner() -> str:
    """Whose conversations these are. On one's own computer there is one user."""
    return "local"


def session() -> Session:
    if "session" not in st.session_state:
        settings = load_settings()
        preferences = Preferences.from_settings(settings)
        st.session_state["session"] = Session(settings, preferences, Conversation(owner()))
    current: Session = st.session_state["session"]
    return current


def setup() -> Setup:
    return session().preferences.setup(session().settings)


def runner() -> Runner:
    settings = session().settings
    return _runner(settings.home, settings.database_url, settings)


@st.cache_resource(show_spinner=False)
def _runner(home: Path, database_url: str | None, _settings: Settings) -> Runner:
    """One for each database, shared by every visitor."""
    return Runner(Store(_settings))


def open_conversation(id: str | None) -> None:
    """Show a saved conversation, or with None, an empty one."""
    current = session()
    try:
        current.conversation = runner().open(owner(), id) if id else Conversation(owner())
    except WorkingsError as error:
        current.notice = str(error)
    current.turns_shown = TURNS_AT_A_TIME


def conversation() -> Conversation:
    """The open conversation. The address names it too, so that a reload or a link finds it."""
    current = session()
    named = st.query_params.get(URL_PARAMETER)
    if named and named != current.url_id:
        open_conversation(named)
    if current.conversation.deleted or current.conversation.owner != owner():
        open_conversation(None)
    current.url_id = current.conversation.id if current.conversation.turns else None
    if current.url_id is None and named:
        del st.query_params[URL_PARAMETER]
    elif current.url_id and current.url_id != named:
        st.query_params[URL_PARAMETER] = current.url_id
    return current.conversation


def report(turn: Turn, history: Sequence[Turn]) -> Report:
    """The checks of a turn's answer, made once however often it is drawn."""
    from agent.checks import check_turn

    reports, key = session().reports, (turn.id, len(turn.events), turn.events[-1].at)
    if key not in reports:
        reports[key] = check_turn(turn, history)
    return reports[key]


def typed_question() -> Question:
    typed = st.session_state[QUESTION_BOX]
    return Question(typed.text, [(file.name, file.getvalue()) for file in typed.files])


def widget(key: str) -> object:
    return st.session_state.get(key)


def set_widget(key: str, value: object) -> None:
    """Works in a callback, or before the widget is drawn."""
    st.session_state[key] = value
