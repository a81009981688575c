"""Find the sentence in the sources that a sentence of the answer rests on."""

from collections.abc import Iterable
from dataclasses import dataclass

from agent.checks.passage import Line, read_line, read_passage
from agent.checks.report import Quote
from agent.checks.support import has_figure, support
from agent.events import Source
from agent.text import terms

# Words about the answer, which no source would hold.
FRAMING = frozenset(terms("answer according source yes based approximately roughly around"))
FRAGMENT_TERMS = 3


@dataclass(frozen=True)
class Match:
    quote: Quote
    found: bool
    closeness: float  # for choosing between passages


def best_match(claim: str, question: str, sources: Iterable[Source]) -> Match | None:
    said, asked = read_line(claim), read_line(question)
    matches = (_match(said, asked, source) for source in sources if read_passage(source.passage))
    return max(matches, key=lambda match: (match.found, match.closeness), default=None)


def _match(said: Line, asked: Line, source: Source) -> Match:
    """A short answer such as "1952" is in many passages. The question says which is meant."""
    lines, title = read_passage(source.passage), read_line(source.title)
    claimed = said.terms - FRAMING
    figures = [figure for figure in said.figures if not figure.spelled or not claimed]
    new_terms = claimed - asked.terms
    new_figures = [figure for figure in figures if not has_figure(asked, figure)]

    def share_of_claim(line: Line) -> float:
        # What the answer adds to the question counts double, as does a number.
        held = len(claimed & line.terms) + len(new_terms & line.terms)
        held += 2 * sum(has_figure(line, figure) for figure in figures)
        return held / max(1, len(claimed) + len(new_terms) + 2 * len(figures))

    def share_of_question(held: frozenset[str]) -> float:
        return len(asked.terms & held) / len(asked.terms) if asked.terms else 1

    best = max(lines, key=lambda line: 2 * share_of_claim(line) + share_of_question(line.terms))
    everywhere = title.terms.union(*(line.terms for line in lines))
    on_topic = share_of_question(everywhere)
    closeness = 2 * share_of_claim(best) + share_of_question(best.terms | title.terms) + on_topic

    holds_the_news = bool(new_terms or new_figures) and new_terms <= best.terms | title.terms
    holds_the_news &= all(has_figure(best, figure) for figure in new_figures)
    if len(claimed) <= FRAGMENT_TERMS and holds_the_news:
        found = on_topic > 0 or len(asked.terms) <= 2  # "And when?" names no topic
    else:
        found = holds_the_news and on_topic >= 0.5
        found = found or support(said.text, source.passage, source.title).supported
    return Match(Quote(source, best.start, best.end), found, closeness)
