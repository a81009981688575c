import pytest

from tests.support.chat_server import chat_server


@pytest.fixture
def server():
    with chat_server() as running:
        yield running
