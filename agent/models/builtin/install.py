"""Puts a built-in model on disk, once, however many sessions and processes ask for it."""

import logging
import shutil
from collections.abc import Iterator
from contextlib import closing
from dataclasses import asdict, replace
from pathlib import Path
from threading import Event as Flag

from agent.events import Progress
from agent.models.base import ModelError, Stopped
from agent.models.builtin.catalog import (
    CATALOG,
    FINDER,
    FROM_WEIGHTS,
    SEARCH_HELPERS,
    Candidate,
    Unusable,
    candidate,
    helper,
)
from agent.models.builtin.child import Child
from agent.settings import Settings

_given_up: set[Path] = set()  # until the next start, so that no turn waits for a dead hub twice


def download(name: str, settings: Settings) -> Iterator[Progress]:
    """Fetch and convert a named model into the models folder, without loading it."""
    if name == FINDER.name:  # for a small model on another server
        for entry in SEARCH_HELPERS:
            yield from install(helper(entry, settings), Flag())
        return
    model = candidate(name, settings)
    yield from install(model, Flag())
    yield from install_helpers(model, settings, Flag())


def install_helpers(model: Candidate, settings: Settings, stop: Flag) -> Iterator[Progress]:
    """For a model that gains from them. Failing is no reason to stop: it works without."""
    if not model.entry or settings.home in _given_up:
        return
    try:
        for entry in model.entry.helpers:
            yield from install(helper(entry, settings), stop)
    except ModelError as error:
        _given_up.add(settings.home)
        logging.warning("Search results will be read less well. %s", error)


def install(model: Candidate, stop: Flag) -> Iterator[Progress]:
    if model.path.is_file() or (model.entry and model.path.exists()):
        return
    if model.entry is None:
        raise ModelError(
            f"There is no built-in model or file named {model.name}. "
            f"Choose one of {', '.join(CATALOG)}, or give the path of a GGUF file."
        )
    from filelock import FileLock, Timeout

    lock = FileLock(model.path.with_suffix(".lock"), thread_local=False)
    try:
        model.path.parent.mkdir(parents=True, exist_ok=True)
        while not model.path.exists():
            try:
                with lock.acquire(timeout=0.3):
                    if not model.path.exists():
                        yield from _fetch_either_form(model, stop)
            except Timeout:
                yield Progress(text=f"Waiting for the download of {model.name} in another chat")
                if stop.is_set():
                    raise Stopped from None
    except OSError as error:
        raise ModelError(
            f"{model.name} could not be saved in {model.path.parent} ({error.strerror}). "
            "Make room there, or set WORKINGS_MODELS to another folder."
        ) from None


def _fetch_either_form(model: Candidate, stop: Flag) -> Iterator[Progress]:
    try:
        yield from _fetch(model, stop)
    except Unusable:
        if model.name not in FROM_WEIGHTS:
            raise
        yield from _fetch(replace(model, entry=FROM_WEIGHTS[model.name]), stop)


def _fetch(model: Candidate, stop: Flag) -> Iterator[Progress]:
    """In a child, so that Stop is immediate and the conversion's memory is given back."""
    assert model.entry
    work = model.path.with_suffix(".partial")  # kept after a failure, to carry on from
    work.mkdir(exist_ok=True)
    model.remember("")
    yield Progress(text=f"Getting {model.name}")
    job = {"entry": asdict(model.entry), "work": str(work), "target": str(model.path)}
    with closing(Child("agent.models.builtin.fetch:fetch", job)) as child:
        shown = child.report
        while not child.ended(within=0.2):
            if stop.is_set():
                raise Stopped
            if (report := child.report) != shown and "text" in report:
                yield Progress(**report)
                shown = report
    if model.path.exists():
        shutil.rmtree(work, ignore_errors=True)
    elif "unusable" in child.report:
        raise Unusable(child.report["unusable"])
    else:
        killed = f"Setting up {model.name} was interrupted. Try again, and it will carry on."
        raise ModelError(child.report.get("error", killed))
