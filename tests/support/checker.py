"""The real checks' model, for the tests that need an answer's meaning read."""

import os
from pathlib import Path

import pytest


def link_checker(models_folder, home, name="checker"):
    """Makes the model appear as already downloaded in `home`."""
    if not (models_folder / name).exists():
        pytest.skip(f"the {name} is not on disk (workings download checker, and smollm3-3b)")
    link = Path(home) / "models" / name
    link.parent.mkdir(parents=True, exist_ok=True)
    link.symlink_to(models_folder / name)


@pytest.fixture
def checker(models_folder, monkeypatch):
    link_checker(models_folder, os.environ["WORKINGS_HOME"])
    monkeypatch.setenv("WORKINGS_CHECKER", "1")


@pytest.fixture
def finder(checker, models_folder):
    """The checks' model, and the two helpers that come with the built-in model."""
    for name in ("reranker", "finder"):
        link_checker(models_folder, os.environ["WORKINGS_HOME"], name)
