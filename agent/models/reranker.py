"""Scores how well a passage answers a question, with a 23-million-parameter BERT.

A small model cannot tell an answer from a passage that only shares its words; this can.
Everything works without it.
"""

from functools import lru_cache
from pathlib import Path

from agent.models.builtin.catalog import RERANKER, helper
from agent.settings import Settings

MAX_QUESTION_CHARACTERS = 400
MAX_PASSAGE_CHARACTERS = 1000


class Reranker:
    def __init__(self, folder: Path) -> None:
        self._folder = folder

    def score(self, question: str, passage: str) -> float:
        """Log-odds: above 0, the passage more likely answers the question than not."""
        pair = question[:MAX_QUESTION_CHARACTERS], passage[:MAX_PASSAGE_CHARACTERS]
        return _score(self._folder, *pair)


@lru_cache(maxsize=256)  # the library and the protocol ask about the same passages
def _score(folder: Path, question: str, passage: str) -> float:
    from agent.models.encoders.encoder import load

    (score,) = load(folder).scores(question, passage).values()
    return score


def load_reranker(settings: Settings) -> Reranker | None:
    """None when it has not been downloaded."""
    folder = helper(RERANKER, settings).path
    return Reranker(folder.resolve()) if folder.exists() else None
