"""When the model's sums fail or it hesitates over them, have it solve the problem another way.

It is asked afresh to reason in words, which is slower and more often right. If that gives another
result, the sums in it go through the calculator, and the answer rests on those.
"""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from decimal import Decimal
from itertools import pairwise

from agent.events import Call, Json, ModelReplied, ModelRequested, ToolFinished
from agent.prompts import actions as wording
from agent.protocols.actions.hesitations import sureness
from agent.protocols.actions.working import result_of, same, worksheet_of
from agent.protocols.base import Decision
from agent.text.languages import language_of
from agent.text.names import read_names
from agent.text.numbers import read_figures
from agent.text.sentences import questions_in
from agent.tools.catalog import traits_of
from agent.turn import Step, Turn

SECOND_ATTEMPT = "Work it out a second way"  # the purpose of that request
CERTAIN = 0.95  # the chance that it would write the same sums again
FORMULA = re.compile(r"[=^]|\w\(")


@dataclass(frozen=True)
class Attempts:
    first: ModelReplied
    step: Step
    second: ModelReplied | None = None  # in words
    second_step: Step | None = None  # its sums, if they came to something else

    def gave(self, number: Decimal | str | None) -> bool:
        """Whether the first attempt did. Equations have a result for each unknown."""
        if not (first := self.step.result):
            return False
        results = [first.value] if first.value else [value.number for value in first.values]
        return any(same(each, number) for each in results)

    @property
    def agree(self) -> bool:
        if self.second_step and (again := self.second_step.result):
            return again.outcome == "repeated" or self.gave(again.value)
        return bool(self.second and self.gave(result_of(self.second.text)))

    @property
    def confirmed(self) -> bool:
        """Then a number that it left out was left out on purpose."""
        if self.second:
            return self.agree
        return bool(self.first.hesitations) and sureness(self.first) >= CERTAIN

    @property
    def overruled(self) -> bool:
        return bool(self.second_step and self.second_step.ok and not self.agree)


def attempts(turn: Turn) -> Attempts | None:
    """The turn's latest calculation before any second attempt, and what has come of that."""
    steps = {step.call.id: step for step in turn.steps}
    exchanges = [e for e in turn.events if isinstance(e, ModelRequested | ModelReplied)]
    found = None
    for request, reply in pairwise(exchanges):
        if not isinstance(request, ModelRequested) or not isinstance(reply, ModelReplied):
            continue
        step = steps.get(reply.calls[-1].id) if reply.calls else None
        if found and request.purpose == SECOND_ATTEMPT:
            return Attempts(found.first, found.step, reply, step)
        if step and step.result and _is_a_calculation(step, step.result, turn):
            found = Attempts(reply, step)
    return found


def _is_a_calculation(step: Step, result: ToolFinished, turn: Turn) -> bool:
    inputs = traits_of(step.call.tool, turn).inputs
    takes_sums = len(inputs) == 1 and tuple(step.call.arguments) == inputs
    is_solved = all(v.number and v.expression.startswith("solve") for v in result.values)
    has_a_result = result.values and (result.value or is_solved)
    return takes_sums and (result.outcome == "error" or bool(has_a_result))


def gives_its_own_numbers(turn: Turn) -> bool:
    amounts = [figure for figure in read_figures(turn.question) if not figure.is_year]
    needed = 2 if read_names(turn.question) else 1  # a name may stand for a number to look up
    return len(amounts) >= needed or bool(FORMULA.search(turn.question))


def is_wanted(turn: Turn, made: Attempts) -> bool:
    """Only for plain sums on the question's own numbers: words cannot check a loan or a date."""
    result = made.step.result
    if made.first is not turn.last(ModelReplied) or turn.sources or not result or result.edited:
        return False
    if made.step.edited or result.fault or not gives_its_own_numbers(turn):
        return False
    if not (made.step.ok and result.value) and FORMULA.search(turn.question):
        return False  # the user's own formula failed, or has several roots
    if not made.step.ok:
        return True
    if any(re.search(r"(?<!solve)(?<=\w)\(|\d-\d\d-", v.expression) for v in result.values):
        return False
    return sureness(made.first) < CERTAIN


def messages(turn: Turn, history: Sequence[Turn]) -> tuple[Json, ...]:
    """With no examples and no tools, so that nothing leads it down the same path."""
    earlier = [(each.question, each.answer) for each in history[-2:] if each.answer]
    return wording.second_attempt(earlier, turn.question)


def conclusion(turn: Turn, history: Sequence[Turn], made: Attempts) -> tuple[Json, ...]:
    """The request for the answer, after the working, which the server need not read again.

    Empty where the examples are needed: for several results, or a user's own instructions.
    """
    step = made.second_step if made.overruled else made.step if made.agree else None
    values = step.result.values if step and step.result and step.result.value else ()
    if not (values and made.second and made.second is turn.last(ModelReplied)):
        return ()
    if len(questions_in(turn.question)) > 1 or not wording.is_usual(turn.started.system_prompt):
        return ()
    ending = wording.conclusion(made.second.text, values[-1].shown, language_of(turn.question))
    return *messages(turn, history), *ending


def read(working: str, made: Attempts) -> Decision:
    sums = "" if made.gave(result_of(working)) else worksheet_of(working)
    first = made.step.call
    call = Call(tool=first.tool, arguments=dict.fromkeys(first.arguments, sums))
    return Decision(calls=(call,) if sums else (), thought=working)
