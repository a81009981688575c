import pytest

from tests.support.chat_server import chat_server
from tests.support.real_models import models_folder, ollama, use_model  # noqa: F401


@pytest.fixture
def server():
    with chat_server() as running:
        yield running
