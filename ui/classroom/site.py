"""How this server was started: where it listens, and for which class, if any."""

from dataclasses import dataclass
from functools import cache

import streamlit as st

from agent.classroom.keys import Keys, class_keys
from agent.errors import WorkingsError
from agent.settings import Settings, load_settings


@dataclass(frozen=True)
class Site:
    settings: Settings
    listens_on: str
    keys: Keys | None = None  # None: there is no class


@cache
def site() -> Site:
    settings = load_settings()
    keys = class_keys(settings) if settings.class_code else None
    return Site(settings, st.get_option("server.address") or "", keys)


def address() -> str:
    from agent.classroom.joining import join_address

    https = bool(st.get_option("server.sslCertFile"))
    port, path = st.get_option("server.port"), st.get_option("server.baseUrlPath")
    return join_address(site().settings, site().listens_on, port, https, path)


def announce() -> None:
    try:
        keys = site().keys
    except WorkingsError as error:  # the gate says so too, and lets nobody in
        print(error, flush=True)
        return
    if keys:
        from agent.classroom.joining import announcement

        print(announcement(address(), keys, site().settings), flush=True)
