"""Reasons to withhold the tick from an answer in which nothing is flagged.

Every number can be traced and every sentence found, and the question still be misread.
"""

import re
from collections.abc import Iterator

from agent.checks.outside_tools import outside_doubts
from agent.checks.question_doubts import question_doubts
from agent.checks.review import Review
from agent.checks.scope_doubts import scope_doubts
from agent.checks.subject_doubts import subject_doubts
from agent.checks.wording import listed, quoted
from agent.checks.working_doubts import working_doubts
from agent.events import Compiled, ModelReplied

_WANTS_ALL = re.compile(
    r"(?i)\b(?:every|all|each|list|how many|alle|tod[oa]s|tou(?:s|tes)|tutt[ie])\b"
)


def doubts(review: Review) -> list[str]:
    reasons = [
        *_borderline(review),
        *_about_the_evidence(review),
        *working_doubts(review),
        *question_doubts(review),
        *subject_doubts(review),
        *scope_doubts(review),
        *outside_doubts(review.turn, review.evidence, review.numbers, review.claims, review.reader),
    ]
    writer = review.turn.last(Compiled) or review.turn.last(ModelReplied)
    return list(dict.fromkeys([*reasons, *(writer.doubts if writer else ())]))


def _borderline(review: Review) -> Iterator[str]:
    unclear = [claim.statement.text for claim in review.claims if claim.finding == "unclear"]
    if unclear:
        more = f" and {len(unclear) - 1} more" if len(unclear) > 1 else ""
        yield f"The evidence does not clearly say {quoted(unclear[0])}{more}."


def _about_the_evidence(review: Review) -> Iterator[str]:
    quotes = [quote for claim in review.claims for quote in claim.quotes]
    used = {claim.call_id for claim in review.claims} | {o.call_id for o in review.origins}
    steps = [review.evidence.steps[q.source] for q in quotes if q.source in review.evidence.steps]
    steps += [step for step in review.turn.steps if step.call.id in used]
    if any(step.result and (step.result.edited or step.result.fault) for step in steps):
        yield "The answer matches its evidence, but that evidence was changed on purpose."
    if any(quote.source.ocr for quote in quotes):
        yield "It rests on text that was read from a picture, where a character may be misread."
    if review.turn.was_sifted and _WANTS_ALL.search(review.turn.question):
        yield "The model picked its lines from a long document, so the list may not be complete."
    if review.turn.status == "step_limit":
        yield "The model ran out of steps, and answered with what it had."
    for each in review.computed:
        if each.step.result and each.step.result.chart and each.origin.assumptions:
            values = listed([origin.value for origin in each.origin.assumptions])
            yield f"The chart shows {values}, which no source or step gave."
