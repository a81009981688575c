"""The checks' model: does a passage say what a claim says, deny it, or neither?"""

import json
import logging
import math
import re
import time
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cache, lru_cache
from pathlib import Path
from threading import Event as Flag
from typing import TYPE_CHECKING

from agent.events import Progress
from agent.models.base import ModelError
from agent.models.builtin.catalog import CHECKER, helper
from agent.models.builtin.install import install
from agent.models.finder import Finder, load_finder
from agent.settings import Settings

if TYPE_CHECKING:
    from agent.models.encoders.encoder import Encoder

RETRY_SECONDS = 300  # after a failed download, so that no verdict waits for a dead hub twice
REMARK_WEIGHTS = Path(__file__).with_name("remark_weights.json")

# Scripts other than Latin, Greek, Cyrillic, Chinese, Japanese and Korean.
_POORLY_READ = re.compile("[\u0530-\u10ff\u1200-\u18af]{2}")
_failed_at: dict[Path, float] = {}


@dataclass(frozen=True)
class Odds:
    """Log-odds: 0 is even, 3 is twenty to one, and -3 is one to twenty."""

    follows: float
    denied: float


class Reader:
    def __init__(self, folder: Path, finder: Finder | None) -> None:
        from agent.models.encoders.encoder import load

        self._encoder = load(folder.resolve())
        self.finder = finder

    def compare(self, passage: str, claim: str) -> Odds:
        return _compare(self._encoder, passage, claim)

    def factual(self, sentence: str) -> float:
        """About 1 if a source could confirm or deny it, and -1 for advice or a pleasantry."""
        bias, *weights = _remark_weights()
        return float(self._encoder.meaning(sentence) @ weights + bias)


def reads_well(text: str) -> bool:
    return not _POORLY_READ.search(text)


def download_checker(settings: Settings) -> Iterator[Progress]:
    """Raises ModelError if it cannot be had."""
    yield from install(helper(CHECKER, settings), Flag())


def fetch_reader(settings: Settings) -> Iterator[Progress]:
    """On first need. Without the model, answers are still traced, so a failure only gets logged."""
    folder = helper(CHECKER, settings).path
    if settings.checker and time.monotonic() > _failed_at.get(folder, -math.inf) + RETRY_SECONDS:
        try:
            yield from download_checker(settings)
        except ModelError as error:
            _failed_at[folder] = time.monotonic()
            logging.warning("No answer can be marked as checked. %s", error)


def load_reader(settings: Settings) -> Reader | None:
    folder = helper(CHECKER, settings).path
    if not (settings.checker and folder.exists()):
        return None
    try:
        return Reader(folder, load_finder(settings))
    except Exception:  # each library has errors of its own for a damaged file
        logging.exception("The checks' model did not load. Delete %s to fetch it again.", folder)
        return None


@lru_cache(maxsize=1024)  # a draft is read before the turn ends, and again for the verdict
def _compare(encoder: "Encoder", passage: str, claim: str) -> Odds:
    scores = encoder.scores(passage, claim)
    return Odds(_odds(scores, "entailment"), _odds(scores, "contradiction"))


def _odds(scores: dict[str, float], label: str) -> float:
    others = sum(math.exp(score) for name, score in scores.items() if name != label)
    return scores[label] - math.log(others)


@cache
def _remark_weights() -> list[float]:
    """Written by `python -m benchmarks.fit_remarks`."""
    return list(json.loads(REMARK_WEIGHTS.read_text()))
