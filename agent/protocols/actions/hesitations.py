"""Where a model hesitated, by the probabilities that it gave to its own tokens."""

import math
import re
from collections.abc import Sequence
from itertools import zip_longest

from agent.events import Hesitation, ModelReplied
from agent.models.base import Reply

RECORDED_BELOW = 0.95
SHAKY_CALL = 0.15  # a `sureness` below which SmolLM3 was about as often wrong as right
# What it may write in many ways with one meaning: a tool's name, and names of its own invention.
_FREE = re.compile(r"\A(?:think:.*\n)?\w+:\s*|^[\w ]+ =(?= )|(?i: AS \w+)", re.MULTILINE)


def hesitations(reply: Reply) -> tuple[Hesitation, ...]:
    """Counted from the end, since a model's reasoning has tokens too but is not in its text."""
    found, end = [], len(reply.text)
    for (token, chance), rivals in reversed(list(zip_longest(reply.tokens, reply.rivals))):
        start = reply.text.rfind(token.strip(), 0, end)
        if start >= 0 and token:
            end = start
            if chance < RECORDED_BELOW:
                kept = {t: round(p, 3) for t, p in rivals.items()} if rivals and not start else {}
                found.append(
                    Hesitation(start=start, token=token, chance=round(chance, 3), rivals=kept)
                )
    return tuple(reversed(found))


def sureness(call: ModelReplied) -> float:
    """The chance that the model would write a call with the same content again."""
    free = [match.span() for match in _FREE.finditer(call.text)]
    return math.prod(
        each.chance
        for each in call.hesitations
        if not any(start <= each.start < end for start, end in free)
    )


def chance_of_label(found: Sequence[Hesitation]) -> float:
    """How sure it was of the kind of reply: to answer, say, and not to search on."""
    return next((each.chance for each in found if each.start == 0), 1)


def chance_of_calling(tools: Sequence[str], found: Sequence[Hesitation]) -> float:
    """How near it came to starting its reply with the name of one of these."""
    rivals = next((each.rivals for each in found if each.start == 0), {})
    starts = (token for token in rivals if len(token) > 1)
    return sum(rivals[start] for start in starts if any(name.startswith(start) for name in tools))
