"""Points to the words of a passage that answer a question, with an 82-million-parameter RoBERTa.

It was trained on passages that come close to an answer without holding one, which is where a small
language model guesses. Everything works without it.
"""

import math
from functools import lru_cache
from pathlib import Path
from typing import NamedTuple

from agent.models.builtin.catalog import FINDER, helper
from agent.results import Source
from agent.settings import Settings
from agent.text.numbers import read_figures

MAX_QUESTION_CHARACTERS = 400
MAX_FINDS = 3


class Find(NamedTuple):
    words: str
    end: int  # in the passage; 0 or less if they are in the title
    odds: float  # log-odds against the passage having no answer; a clear answer has 10 or more

    @property
    def is_an_amount(self) -> bool:
        return any(not (each.is_year or each.spelled) for each in read_figures(self.words))


class Finder:
    def __init__(self, folder: Path) -> None:
        self._folder = folder

    def find(self, question: str, source: Source) -> tuple[Find, ...]:
        """Best first, and at least one. It has seen only questions, so a query is put as one."""
        asked = question[-MAX_QUESTION_CHARACTERS:].strip(" ?.")
        text = source.with_title
        title = text.removesuffix(source.passage)
        return tuple(
            Find(text[start:end].strip().removeprefix(title), end - len(title), odds)
            for start, end, odds in _find(self._folder, f"{asked[:1].upper()}{asked[1:]}?", text)
        ) or (Find("", 0, -math.inf),)

    def best_in(self, question: str, results: str) -> Find:
        """In sentences that were put together from several sources."""
        return self.find(question, Source(kind="note", title="Results", passage=results))[0]


@lru_cache(maxsize=256)  # the protocol and the checks ask about the same passages
def _find(folder: Path, question: str, passage: str) -> list[tuple[int, int, float]]:
    from agent.models.encoders.encoder import load

    return load(folder).answers(question, passage, MAX_FINDS)


def load_finder(settings: Settings) -> Finder | None:
    """None when it has not been downloaded."""
    folder = helper(FINDER, settings).path
    return Finder(folder.resolve()) if folder.exists() else None
