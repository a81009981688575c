"""Signs that an answer, true as it may be, is not an answer to what was asked."""

import re
from collections.abc import Iterator, Sequence

from agent.checks.fitting_answer import as_passage, misfit
from agent.checks.passage import read_line
from agent.checks.remarks import found_nothing
from agent.checks.review import Review
from agent.checks.support import NOT_FOUND, SUPPORTED, support
from agent.checks.wording import listed
from agent.checks.working_doubts import quantities
from agent.text.languages import language_of, may_be_english
from agent.text.names import read_names
from agent.text.numbers import read_figures
from agent.text.questions import (
    LONG_QUESTION,
    WANTS_A_NUMBER,
    WANTS_A_SHARE,
    WANTS_A_SUM,
    YES_OR_NO,
    last_question,
    units_asked_for,
)
from agent.text.sentences import questions_in, sentences
from agent.text.units import PERCENT, SHARE
from agent.text.words import terms, words

SHORT_ANSWER = 2  # claims. A longer answer may fairly leave parts of the question aside

_BOTH = re.compile(
    r"(?:[Bb]oth (?P<one>[A-Z][^,]*?) and (?P<other>[A-Z][^,]*?) (?P<verb>[a-z]+)"
    r"|(?P<first>[A-Z][^,]*?) and (?P<second>[A-Z][^,]*?) (?:(?P<be>are|were) )?both)"
    r" (?P<what>[^,.]+)"
)
_SINGULAR = {"are": "is", "were": "was"}
_OPEN = re.compile(r"(?i)\b(?:who|what|which|where|when)\b")
_OPENING = re.compile(r"(?i)\W*(?:(?P<yes>yes)|no)\b\W*?[,.!]")


def question_doubts(review: Review) -> Iterator[str]:
    if found_nothing(sentences(review.text)[0]):
        yield "The answer says that what was asked was not found."
    if gives_no_number(review):
        yield "The question asks for a number, and the answer gives no new one."
    if _only_quotes(review):
        yield "The question asks for a calculation, and the answer only quotes figures."
    if misfit(review):
        yield "The evidence says this, but does not clearly give it as the answer to the question."
    yield from _true_of_only_one(review)
    if _says_nothing_new(review):
        yield "The answer only says again what the question says."
    if _answers_too_few(review):
        yield "There are several questions, and the answer does not give a number for each."
    yield from _other_units(review)
    yield from _from_a_rival_sentence(review)
    yield from _yes_or_no(review, last_question(review.turn.question))
    if len(review.claims) <= SHORT_ANSWER:
        yield from _left_aside(review)
        if lost := passed_over(review):
            yield f"The answer may be to only a part of the question: it leaves out {listed(lost)}."


def _true_of_only_one(review: Review) -> Iterator[str]:
    """The checks' model passes "both" when it has read that of one of the two."""
    for claim in review.claims:
        both = _BOTH.search(claim.statement.text)
        if not (both and review.reader and claim.finding == "supported") or review.stated:
            continue
        verb = both["verb"] or both["be"] or ""
        said = f"{_SINGULAR.get(verb, verb)} {both['what']}.".strip()
        for subject in (both["one"] or both["first"], both["other"] or both["second"]):
            roots = read_line(subject).roots
            own = [s for s in review.evidence.steps if roots <= read_line(s.title).roots]
            if not support(
                review.reader, f"{subject} {said}", own or [*review.evidence.steps]
            ).holds:
                yield f"The evidence does not clearly say this of {subject}."


def _says_nothing_new(review: Review) -> bool:
    """A choice, or a yes, needs no new word."""
    question = review.turn.question
    is_open = _OPEN.search(last_question(review.turn.question)) and not re.search(
        r"\bor\b", question
    )
    new = set(terms(review.text)) - set(terms(question))
    return bool(is_open) and not new and not review.computed


def _answers_too_few(review: Review) -> bool:
    """Each question that asks for a number needs one of its own."""
    wanted = [each for each in questions_in(review.turn.question) if WANTS_A_NUMBER.search(each)]
    new = [each for each in review.numbers if not each.is_given]
    return 0 < len(new) < len(wanted)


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


def gives_no_number(review: Review) -> bool:
    origins = (each.origin for each in review.numbers if each.origin)
    is_new = any(origin.kind not in ("question", "constant") for origin in origins)
    spelled = any(figure.spelled for figure in read_figures(review.text))
    return (
        bool(WANTS_A_NUMBER.search(last_question(review.turn.question)))
        and not is_new
        and not spelled
    )


def needs_working(review: Review) -> bool:
    """There are figures to work from, and the question asks for more than they say."""
    if any(each.is_result for each in review.numbers) or not review.numbers:
        return False
    if _only_quotes(review) or any(_other_units(review)):
        return True
    in_the_head = any(each.doubtful and not each.figure.is_year for each in review.numbers)
    own = [figure for figure in quantities(review) if not figure.is_year]
    asked = last_question(review.turn.question)
    if in_the_head:
        return bool(own or WANTS_A_SUM.search(asked) or any(units_asked_for(asked)))
    return bool(own and WANTS_A_NUMBER.search(asked))


def _only_quotes(review: Review) -> bool:
    looked_up = [each for each in review.numbers if each.is_sourced]
    worked_out = any(each.is_result for each in review.numbers)
    if WANTS_A_SHARE.search(last_question(review.turn.question)):
        has_share = any(figure.unit in (PERCENT, SHARE) for figure in read_figures(review.text))
        return bool(looked_up) and not (worked_out or has_share)
    return (
        bool(WANTS_A_SUM.search(last_question(review.turn.question)))
        and len(looked_up) > 1
        and not worked_out
    )


def _other_units(review: Review) -> Iterator[str]:
    units = {figure.unit for figure in read_figures(review.text) if figure.unit}
    for wanted in units_asked_for(last_question(review.turn.question)):
        given = [unit.name for unit in units if unit.kind and unit.kind == wanted.kind]
        if given and wanted not in units:
            yield f"The question asks for {wanted.name}, and the answer is in {listed(given)}."


def passed_over(review: Review) -> list[str]:
    """The question's words that neither the answer nor a source behind it has, if they are many.

    A model that has found the first of two facts may stop there, with a true sentence.
    """
    question, sources = review.turn.question, review.turn.sources
    if len(review.turn.steps) != 1 or review.computed or not may_be_english(question):
        return []
    said = read_line(review.text).roots
    passages = [read_line(f"{source.title}. {source.passage}").roots for source in sources]
    have = said | max(passages, key=lambda roots: len(roots & said), default=said)
    asked = {
        word: roots
        for word in words(last_question(review.turn.question))
        if (roots := read_line(word).roots)
    }
    lost = [word for word, roots in asked.items() if not roots & have]
    return lost if len(asked) >= LONG_QUESTION and len(lost) >= len(asked) / 3 else []


def _yes_or_no(review: Review, asked: str) -> Iterator[str]:
    """A "yes" to "Is it safe?" claims "it safe", which the model reads as it would a headline."""
    opening, question = _OPENING.match(review.text), YES_OR_NO.fullmatch(asked)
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
    passages = " ".join(f"{source.title}. {source.passage}" for source in sources)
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
