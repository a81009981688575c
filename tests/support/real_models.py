"""Real models for tests. Nothing here downloads: a test skips when its model is not on disk.

Converted models are looked for in WORKINGS_TEST_MODELS, or else where `workings download` puts
them by default.
"""

import os
import shutil
import socket
import subprocess
import time
from pathlib import Path
from types import SimpleNamespace

import pytest
import requests

from agent.models.builtin.catalog import CATALOG
from agent.settings import Settings

SMALL, TINY = "smollm3-3b", "smollm2-135m"
# Ollama does not recognise this model's own template, and would send it none.
SMOLLM3_FOR_OLLAMA = '''TEMPLATE """{{ range .Messages }}<|im_start|>{{ .Role }}
{{ .Content }}<|im_end|>
{{ end }}<|im_start|>assistant
<think>

</think>
"""
PARAMETER num_predict 100
'''


@pytest.fixture(scope="session")
def models_folder():
    return Path(os.environ.get("WORKINGS_TEST_MODELS") or Settings().home / "models").absolute()


def model_file(folder, name):
    path = folder / f"{name}.gguf"
    if not path.is_file():
        pytest.skip(f"the model {name} is not on disk (workings download {name})")
    return path


def link_model(folder, name, home, called=None):
    """Makes the model appear as already downloaded in `home`, and returns its path there."""
    link = Path(home) / "models" / f"{called or name}.gguf"
    link.parent.mkdir(parents=True, exist_ok=True)
    link.symlink_to(model_file(folder, name))
    for helper in CATALOG[called or name].helpers:  # or its first turn would download them
        if not (folder / helper.name).exists():
            pytest.skip(f"the {helper.name} is not on disk (workings download {SMALL})")
        if not (link.parent / helper.name).exists():
            (link.parent / helper.name).symlink_to(folder / helper.name)
    return link


@pytest.fixture
def use_model(models_folder, monkeypatch):
    """`use_model(name)` makes that built-in model this test's model, by the environment."""

    def use(name):
        monkeypatch.setenv("WORKINGS_PROVIDER", "builtin")
        monkeypatch.setenv("WORKINGS_MODEL", name)
        return link_model(models_folder, name, os.environ["WORKINGS_HOME"])

    return use


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as listener:
        return listener.getsockname()[1]


@pytest.fixture(scope="session")
def ollama(models_folder, tmp_path_factory):
    """Real Ollama. It has `base_url`, and `add(name)`, which imports a converted model."""
    if not shutil.which("ollama"):
        pytest.skip("Ollama is not installed")
    home, host = tmp_path_factory.mktemp("ollama"), f"127.0.0.1:{free_port()}"
    env = {
        "PATH": os.environ["PATH"],
        "HOME": str(home),
        "OLLAMA_HOST": host,
        "OLLAMA_NO_CLOUD": "1",
    }
    added = set()

    def add(name):
        if name not in added:
            template = SMOLLM3_FOR_OLLAMA if name == SMALL else ""
            (home / "Modelfile").write_text(f"FROM {model_file(models_folder, name)}\n{template}")
            command = ["ollama", "create", name]
            subprocess.run(command, cwd=home, env=env, check=True, capture_output=True)
            added.add(name)
        return name

    with (home / "log").open("wb") as log:
        process = subprocess.Popen(["ollama", "serve"], env=env, stdout=log, stderr=log)
    try:
        deadline = time.monotonic() + 120
        while not _answers(f"http://{host}"):
            assert process.poll() is None and time.monotonic() < deadline, "Ollama did not start"
            time.sleep(0.1)
        yield SimpleNamespace(base_url=f"http://{host}/v1", add=add)
    finally:
        process.terminate()
        process.wait()
        shutil.rmtree(home)  # it holds a copy of each model


def _answers(url):
    try:
        return requests.get(url, timeout=60).ok
    except requests.ConnectionError:
        return False
