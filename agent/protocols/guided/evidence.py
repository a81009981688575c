"""Choose the few sentences of a result that a small model should read.

Each token costs it time, and each stray fact is a chance to pick the wrong one.
"""

import math
from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import dataclass

from agent import prompts
from agent.events import Source
from agent.models.builtin.catalog import reranker_files
from agent.protocols.guided import cues
from agent.settings import Settings
from agent.text import sentences, terms

Scorer = Callable[[str, str], float]

BUDGET = 600  # characters
MAX_PASSAGES = 6
FAR_BEHIND = 7  # a passage that scores this much below the best one only distracts


@dataclass(frozen=True, order=True)
class Sentence:
    rank: int  # of its passage among the results
    position: int  # in that passage
    text: str


def installed_scorer(settings: Settings) -> Scorer | None:
    weights, tokenizer = (file.path for file in reranker_files(settings))
    if not (weights.is_file() and tokenizer.is_file()):
        return None
    from agent.models.reranker import load

    return load(weights, tokenizer).score


def from_search(question: str, sources: Sequence[Source], scorer: Scorer | None) -> str:
    """Notes from search results. Empty when none of them seems to answer the question."""
    sources = sources[:MAX_PASSAGES]
    scores = [scorer(question, f"{s.title}: {s.passage}") if scorer else 0 for s in sources]
    if not sources or max(scores) < 0:
        return ""
    near = [index for index, score in enumerate(scores) if score >= max(scores) - FAR_BEHIND]
    sources, scores = [sources[i] for i in near], [scores[i] for i in near]
    return _notes(sources, _best(question, sources, scores, BUDGET))


def from_document(question: str, sources: Sequence[Source]) -> str:
    """Notes from a file or page. The user chose it, so more of it is shown, relevant or not."""
    return _notes(sources, _best(question, sources, [0] * len(sources), 3 * BUDGET))


def _best(
    question: str, sources: Sequence[Source], scores: Sequence[float], budget: int
) -> list[Sentence]:
    asked = set(terms(question))
    in_title = [asked.intersection(terms(source.title)) for source in sources]
    matches = {
        Sentence(rank, position, text): asked.intersection(terms(text))
        for rank, source in enumerate(sources)
        for position, text in enumerate(sentences(source.passage))
    }
    # A word that few sentences have says more about the ones that do.
    counts = Counter(term for s, found in matches.items() for term in found | in_title[s.rank])
    weights = {term: math.log(1 + len(matches) / (count + 1)) for term, count in counts.items()}
    total = sum(weights.values()) or 1
    wants_number = bool(cues.AMOUNT.search(question) or cues.DATE.search(question))

    def worth(sentence: Sentence) -> float:
        own, title = matches[sentence], in_title[sentence.rank]
        shared = sum(weights[t] for t in own) + 0.7 * sum(weights[t] for t in title - own)
        return (
            shared / total
            + 0.06 * scores[sentence.rank]
            + 0.15 / (1 + sentence.rank)
            + 0.1 * (sentence.position == 0)  # it usually says what the subject is
            + 0.3 * (wants_number and any(map(str.isdigit, sentence.text)))
            - 0.4 * len(sentence.text) / 1000
        )

    chosen: list[Sentence] = []
    while matches and budget > 40:
        sentence = max(matches, key=worth)
        found = matches.pop(sentence)
        repeated = any(sentence.text == other.text for other in chosen)
        if repeated or (chosen and len(sentence.text) > budget):
            if budget < 120:
                break
            continue
        chosen.append(sentence)
        budget -= len(sentence.text)
        for term in found | in_title[sentence.rank]:
            weights[term] *= 0.85  # so that the other half of a two-part question gets its turn
    return chosen


def _notes(sources: Sequence[Source], chosen: list[Sentence]) -> str:
    """A line for each source, the best first, with its sentences in their own order."""
    lines: dict[str, list[Sentence]] = {}
    for sentence in chosen:
        lines.setdefault(prompts.source_name(sources[sentence.rank]), []).append(sentence)
    return "\n".join(
        f"{label}: {' '.join(sentence.text for sentence in sorted(found))}"
        for label, found in lines.items()
    )
