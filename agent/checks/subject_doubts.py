"""Signs that the evidence is about something other than what the answer takes it for."""

import re
from collections.abc import Iterator, Sequence

from agent.checks.fitting_answer import as_passage
from agent.checks.passage import read_line
from agent.checks.review import Review
from agent.checks.support import NOT_FOUND, SUPPORTED, support
from agent.checks.wording import listed
from agent.checks.working_doubts import quantities
from agent.text.languages import language_of
from agent.text.names import read_names
from agent.text.numbers import read_figures
from agent.text.questions import YES_OR_NO
from agent.text.sentences import sentences

_BOTH = re.compile(
    r"(?:[Bb]oth (?P<one>[A-Z][^,]*?) and (?P<other>[A-Z][^,]*?) (?P<verb>[a-z]+)"
    r"|(?P<first>[A-Z][^,]*?) and (?P<second>[A-Z][^,]*?) (?:(?P<be>are|were) )?both)"
    r" (?P<what>[^,.]+)"
)
_SINGULAR = {"are": "is", "were": "was"}
_OPENING = re.compile(r"(?i)\W*(?:(?P<yes>yes)|no)\b\W*?[,.!]")


def subject_doubts(review: Review) -> Iterator[str]:
    yield from _true_of_only_one(review)
    yield from _from_a_rival_sentence(review)
    yield from _about_someone_else(review)
    yield from _yes_or_no(review)
    if review.is_short:
        yield from _left_aside(review)


def _true_of_only_one(review: Review) -> Iterator[str]:
    """The checks' model passes "both" when it has read that of one of the two."""
    sources = list(review.evidence.steps)
    for claim in review.claims:
        both = _BOTH.search(claim.statement.text)
        if not (both and review.reader and claim.finding == "supported") or review.stated:
            continue
        verb = both["verb"] or both["be"] or ""
        said = f"{_SINGULAR.get(verb, verb)} {both['what']}.".strip()
        for subject in (both["one"] or both["first"], both["other"] or both["second"]):
            roots = read_line(subject).roots
            own = [source for source in sources if roots <= read_line(source.title).roots]
            if not support(review.reader, f"{subject} {said}", own or sources).holds:
                yield f"The evidence does not clearly say this of {subject}."


def _from_a_rival_sentence(review: Review) -> Iterator[str]:
    """A passage may give the same kind of figure for two things, in neighbouring sentences."""
    quotes = [o.quote for o in review.origins if o.quote and o.kind == "source"]
    if not (review.stated and quotes):
        return
    used = " ".join(f"{quote.source.title}. {quote.text}" for quote in quotes)
    units = {figure.unit for figure in read_figures(used)} - {None}
    others = [s for quote in quotes for s in sentences(quote.source.passage) if s not in used]
    rivals = [s for s in others if units & {figure.unit for figure in read_figures(s)}]
    for name in read_names(review.turn.question):
        roots = read_line(name.text).roots
        if roots.isdisjoint(read_line(used).roots) and any(name.text in each for each in rivals):
            yield f"The source gives figures for {name.text}, and the calculation uses others."


def _about_someone_else(review: Review) -> Iterator[str]:
    """Asked when one member left a band, a model works from the year that another left."""
    if not (review.stated and read_names(review.turn.question)):
        return
    for origin in (each for each in review.origins if each.kind == "source"):
        if not (quote := origin.quote) or language_of(quote.source.passage) != "en":
            continue
        known = read_line(f"{review.turn.question} {review.text} {quote.source.title}").roots
        for name in read_names(quote.text, quote.source.passage)[:1]:
            if quote.text.startswith(name.text) and known.isdisjoint(read_line(name.text).roots):
                yield f"The calculation takes {origin.value} from a sentence about {name.text}."


def _yes_or_no(review: Review) -> Iterator[str]:
    """A "yes" to "Is it safe?" claims "it safe", which the model reads as it would a headline."""
    opening, question = _OPENING.match(review.text), YES_OR_NO.fullmatch(review.asked)
    quotes = list(dict.fromkeys(q for claim in review.claims for q in claim.quotes[:2]))[:3]
    if not (opening and question and quotes and review.reader) or review.stated:
        return
    odds = review.reader.compare(as_passage(quotes), f"{question['rest']}.")
    hedged = re.search(r"(?i)\b(?:but|if|unless|provided)\b", sentences(review.text)[0])
    if opening["yes"] and odds.follows < NOT_FOUND and not hedged:
        yield "The answer says yes, and its evidence does not."
    elif not opening["yes"] and odds.follows > SUPPORTED:
        yield "The answer says no, and its evidence suggests yes."


def _left_aside(review: Review) -> Iterator[str]:
    """Names and quantities of the question that the passages behind the answer do not have."""
    question = review.turn.question
    sources = {quote.source for claim in review.claims for quote in claim.quotes}
    if not sources or any(each.grid for each in review.behind):
        return
    if len(searches := [step.result for step in review.turn.steps if step.result]) > 1:
        sources |= {source for result in searches for source in result.sources[:1]}  # a first hop
    passages = " ".join(source.with_title for source in sources)
    # The checks' model has read the words around a fact, but not those around a result.
    have = read_line(passages if review.stated else f"{passages} {review.text}")
    lost = [] if review.stated else [f.text for f in quantities(review) if not have.has(f)]
    if language_of(question) == "en" == language_of(passages):
        names = [name.text for name in read_names(question, passages)]
        lost += [
            name for name in names if have.roots.isdisjoint(read_line(name).roots or have.roots)
        ]
        lost += _mistaken_for_shorter(names, passages)
    if lost:
        yield f"The question gives {listed(lost)}, which the answer's evidence does not mention."


def _mistaken_for_shorter(names: Sequence[str], passages: str) -> Iterator[str]:
    """The Warsaw Ghetto Uprising is not the Warsaw Uprising."""
    have = read_line(passages).roots
    others = [read_line(name.text).roots for name in read_names(passages, passages)]
    for name in names:
        roots = {root for root in read_line(name).roots if len(root) > 1}
        if roots - have and any(len(other) > 1 and other < roots for other in others):
            yield name
