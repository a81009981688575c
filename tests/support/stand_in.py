"""A stand-in model that the settings point to. Import the fixture into a conftest.py."""

import pytest

from tests.support.chat_server import chat_server


@pytest.fixture
def server(monkeypatch):
    with chat_server() as server:
        monkeypatch.setenv("OPENAI_BASE_URL", server.base_url)
        monkeypatch.setenv("WORKINGS_PROTOCOL", "native")
        yield server
