"""Choose the few sentences of a result that a small model should read.

Each token costs it time, and each stray fact is a chance to pick the wrong one.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from agent import prompts
from agent.models.finder import Finder, load_finder
from agent.models.reranker import Reranker, load_reranker
from agent.prompts import actions as wording
from agent.results import Source
from agent.settings import Settings
from agent.text.ranking import rank
from agent.text.statements import statements

SEARCH_CHARACTERS = 550
DOCUMENT_CHARACTERS = 2400
SHORTLIST = 30  # sentences for the reranker to read
PASSAGES = 3  # for the finder to read
# The rest are in the reranker's log-odds.
RELATED = 0  # with nothing above this, a search has failed
DIRECT = 7  # a sentence above this answers by itself, so only its close rivals are shown too
CLOSE, FAR = 3, 6
RIVAL = 5  # the finder reads only passages within this of the best


@dataclass(frozen=True, order=True)
class Excerpt:
    passage: int  # its place among the results
    position: int  # in that passage
    text: str
    name: str  # of its source
    header: str  # of the table that it is a row of

    @property
    def titled(self) -> str:
        return f"{self.name}: {self.text}"


def from_search(
    sources: Sequence[Source], query: str, question: str, seen: str, settings: Settings
) -> str:
    """What best answers the query or the question, leaving out what is in `seen`."""
    found = _by_words(_excerpts(sources), f"{query} {question}")
    reranker, finder = load_reranker(settings), load_finder(settings)
    if reranker and found:
        found = _by_meaning(found[:SHORTLIST], sources, query, question, seen, reranker, finder)
    if not found:
        return wording.NOTHING_FOUND
    return (
        _written([e for e in found if e.text not in seen], SEARCH_CHARACTERS) or wording.NOTHING_NEW
    )


def _by_meaning(
    found: list[Excerpt],
    sources: Sequence[Source],
    query: str,
    question: str,
    seen: str,
    reranker: Reranker,
    finder: Finder | None,
) -> list[Excerpt]:
    def score(text: str, known: bool = False) -> float:
        """What was shown for the question must not crowd out the results of a second query."""
        return max(reranker.score(each, text) for each in ({query} if known else {query, question}))

    def with_passage(excerpt: Excerpt) -> float:
        own = score(excerpt.titled, known=excerpt.text in seen)
        return (2 * own + passages[excerpt.passage]) / 3

    passages = [score(f"{source.title}: {source.passage}") for source in sources]
    scores = {e: with_passage(e) for e in found}
    for excerpt, bonus in _pointed_to(sources, passages, question, finder) if finder else ():
        scores[excerpt] = with_passage(excerpt) + bonus
    alone = (score(e.titled, known=e.text in seen) for e in found)
    if max(*scores.values(), *passages, *alone) < RELATED:
        return []
    most = max(scores.values())
    least = most - (CLOSE if most >= DIRECT else FAR)
    return sorted((e for e in scores if scores[e] >= least), key=lambda e: -scores[e])


def _pointed_to(
    sources: Sequence[Source], scores: Sequence[float], question: str, finder: Finder
) -> Iterator[tuple[Excerpt, float]]:
    """The sentence that holds the finder's answer in each likely passage, and what that adds."""
    likely = [index for index, score in enumerate(scores) if score > max(scores) - RIVAL]
    for place, index in enumerate(sorted(likely, key=lambda index: -scores[index])[:PASSAGES]):
        find, passage = finder.find(question, sources[index])[0], sources[index].passage
        own = (each for each in _excerpts(sources) if each.passage == index)
        holder = next((e for e in own if passage.find(e.text) + len(e.text) >= find.end), None)
        if holder and not find.is_an_amount:  # that may be only one of several that a sum needs
            yield holder, max(find.odds / 3, 0 if place else 2)


def from_document(sources: Sequence[Source], query: str) -> str:
    """The user chose the document, so some of it is shown even when nothing matches."""
    excerpts = _excerpts(sources)
    return _written(
        list(dict.fromkeys([*_by_words(excerpts, query), *excerpts])), DOCUMENT_CHARACTERS
    )


def _excerpts(sources: Sequence[Source]) -> list[Excerpt]:
    excerpts = []
    for index, source in enumerate(sources):
        header, pieces = statements(source.passage)
        name = prompts.source_name(source)
        excerpts += [Excerpt(index, at, text, name, header) for at, text in enumerate(pieces)]
    return excerpts


def _by_words(excerpts: list[Excerpt], query: str) -> list[Excerpt]:
    return [excerpts[index] for index in rank([e.titled for e in excerpts], query, len(excerpts))]


def _written(best_first: list[Excerpt], budget: int) -> str:
    """As many as fit: a line for each source, with its sentences in their own order."""
    chosen: dict[str, Excerpt] = {}
    for excerpt in best_first:
        if excerpt.text not in chosen and (len(excerpt.text) <= budget or not chosen):
            chosen[excerpt.text] = excerpt
            budget -= len(excerpt.text)
    groups: dict[tuple[str, str], list[Excerpt]] = {}
    for excerpt in chosen.values():
        groups.setdefault((excerpt.name, excerpt.header), []).append(excerpt)
    lines = []
    for (name, header), found in groups.items():
        gap = "\n" if header else " "
        lines.append(f"{name}:{gap}{header}{gap.join(e.text for e in sorted(found))}")
    return "\n".join(lines)
