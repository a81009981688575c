"""Offline libraries: folders, JSON Lines corpora, Kiwix files, or the bundled notes."""

from pathlib import Path

from agent.models.reranker import load_reranker
from agent.results import Source
from agent.settings import Settings
from agent.text.languages import may_be_english
from agent.text.ranking import is_english, rank
from agent.tools.base import ToolContext, ToolError
from agent.tools.library import index, kiwix
from agent.tools.library.shelf import libraries

NOTES = Path(__file__).parents[2] / "notes"
MAX_NAMED = 3
SHORTLIST = 40  # passages for the reranker to read


def has_library(settings: Settings) -> bool:
    return bool(libraries(settings))


def search_library(query: str, limit: int, context: ToolContext) -> list[Source]:
    return search_with_notes(query, limit, context)[0]


def search_with_notes(
    query: str, limit: int, context: ToolContext
) -> tuple[list[Source], tuple[str, ...]]:
    """The best passages, and notes on what could not be searched."""
    reranker = load_reranker(context.settings)
    sources, notes = _by_words(query, max(limit, SHORTLIST) if reranker else limit, context)
    in_english = may_be_english(query) and is_english([s.passage for s in sources])
    if reranker and in_english:  # "birth year" shares no word with "was born in"
        sources.sort(key=lambda s: -reranker.score(query, f"{s.title}: {s.passage}"))
    return sources[:limit], notes


def _by_words(query: str, limit: int, context: ToolContext) -> tuple[list[Source], tuple[str, ...]]:
    shelf = libraries(context.settings)
    if not shelf:
        notes = index.search(NOTES, query, limit, context).sources
        return [note.model_copy(update={"kind": "note"}) for note in notes], ()
    sources: list[Source] = []
    problems = []
    left_out: list[str] = []
    for library in shelf:
        try:
            found = search_one(library, query, limit, context)
        except ToolError as error:  # a memory stick that was pulled out must not stop the others
            problems.append(str(error))
            continue
        left_out += found.left_out
        suffix = f" ({library.name})" if len(shelf) > 1 else ""
        sources += [s.model_copy(update={"title": s.title + suffix}) for s in found.sources]
    if len(problems) == len(shelf):
        raise ToolError(" ".join(problems))
    if len(shelf) > 1:  # each library's scores are its own, so the best of each are ranked anew
        best = rank([f"{source.title} {source.passage}" for source in sources], query, limit)
        sources = [sources[number] for number in best]
    if left_out:
        more = f" And {len(left_out) - MAX_NAMED} more." if len(left_out) > MAX_NAMED else ""
        problems.append(f"Left out of the library: {' '.join(left_out[:MAX_NAMED])}{more}")
    return sources, tuple(problems)


def search_one(library: Path, query: str, limit: int, context: ToolContext) -> index.LibraryHits:
    """With an empty query, it only gets the library ready."""
    if not library.exists():
        raise ToolError(
            f"The library {library.name or library} does not exist. Check its path, on the "
            "Settings page or in WORKINGS_LIBRARY."
        )
    if library.suffix.lower() == ".zim" and library.is_file():
        return kiwix.search(library, query, limit, context)
    return index.search(library, query, limit, context)
