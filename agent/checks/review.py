"""An answer with all that the checks made of it, from which doubts are drawn."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

from agent.checks.claims import Judged
from agent.checks.computed_claims import bare
from agent.checks.entailment import Reader
from agent.checks.evidence import Evidence
from agent.checks.results import Computed
from agent.checks.traced import Traced
from agent.report import Origin
from agent.text.questions import last_question
from agent.turn import Turn

SHORT_ANSWER = 2  # claims


@dataclass
class Review:
    turn: Turn
    text: str
    evidence: Evidence
    numbers: Sequence[Traced]
    claims: Sequence[Judged]
    reader: Reader | None

    @cached_property
    def asked(self) -> str:
        return last_question(self.turn.question)

    @property
    def is_short(self) -> bool:
        """A longer answer may fairly leave parts of the question aside."""
        return len(self.claims) <= SHORT_ANSWER

    @cached_property
    def origins(self) -> list[Origin]:
        return [below for each in self.numbers if each.origin for below in each.origin.walk()]

    @cached_property
    def computed(self) -> list[Computed]:
        """What this turn's own steps computed."""
        own = {step.call.id for step in self.turn.steps}
        return [
            each
            for each in self.evidence.computed
            if each.step.call.id in own and (each.value or each.grid)
        ]

    @cached_property
    def end_results(self) -> list[Computed]:
        """Those of them that no later line builds on."""
        used = [each for other in self.computed for each in other.uses]
        return [each for each in self.computed if each.facts and each not in used]

    @cached_property
    def stated(self) -> list[Computed]:
        """The results that the answer gives."""
        tops = [each.origin for each in self.numbers if each.origin]
        steps = {claim.call_id for claim in self.claims}

        def is_stated(each: Computed) -> bool:
            if each.value and (each.value.number or each.origin.kind != "calculation"):
                return any(origin is each.origin for origin in tops) and bool(each.facts)
            if each.value and re.search(r"[\^*(]|\d[a-z]", each.value.shown):
                return bare(each.value.shown) in bare(self.text)
            return each.step.call.id in steps

        return [each for each in self.evidence.computed if is_stated(each)]

    @cached_property
    def behind(self) -> list[Computed]:
        """Those results, and all that went into them."""
        reached = {id(below) for each in self.stated for below in each.origin.walk()}
        found = [c for c in self.evidence.computed if c.facts and id(c.origin) in reached]
        found += self.stated
        for each in found:  # it grows on the way
            found += [used for used in each.uses if used not in found]
        return found
