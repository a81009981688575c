"""A conversation's messages as our turns, with the events that our own loop would have recorded."""

import re
import time
from collections.abc import Sequence

from agent import prompts
from agent.audit.citations import numbered_sources, numbers_agree, without_citations
from agent.audit.messages import Message, text_of
from agent.events import (
    Call,
    Event,
    ModelReplied,
    ModelRequested,
    ToolFinished,
    ToolStarted,
    TurnEnded,
    TurnStarted,
    encodable,
    new_id,
)
from agent.export.validation import MAX_RESULT_CHARACTERS
from agent.models.base import Request
from agent.protocols import recorded_requests
from agent.protocols.base import Decision, Prompt
from agent.results import Source, Traits
from agent.tools.base import ToolResult
from agent.tools.outside import outside_result
from agent.turn import Turn
from agent.turn_setup import MAX_QUESTION_CHARACTERS

UNKNOWN_MODEL = "another agent"
FINAL_ANSWER = "final_answer"  # a tool that only hands over the answer, so it is no evidence
MESSAGES_SHOWN = 40  # of a request that has to be pieced together
NOT_RECORDED = "The file holds no result for this call."
OWN_CITATIONS = (
    "The run's citation numbers were taken out of its answer, as its results do not show what they "
    "stand for. Each claim is held against all the results instead."
)
_CODE_VALUE = "Last output from code snippet:\n"
_CODE_FRAME = re.compile(r"\AExecution logs:\n|^Last output from code snippet:\n(?:None\Z)?", re.M)


class TurnBuilder:
    """Goes through one conversation. An event with no time gets that of the one before."""

    def __init__(self, messages: list[Message], model: str) -> None:
        self.messages, self.model = messages, model or UNKNOWN_MODEL
        self.turns: list[Turn] = []
        self.clock = next((m.start for m in messages if m.start is not None), time.time())
        results = [m.text for m in messages if m.role == "tool" and not m.failed]
        self.keeps_numbers = numbers_agree(results)
        own = (s.n for text in results for s in numbered_sources(text) if self.keeps_numbers)
        self.last_number = max(own, default=0)
        self.call_ids: set[str] = set()

    def build(self) -> list[Turn]:
        roles = [message.role for message in self.messages]
        starts: list[int] = []
        for index, role in enumerate(roles):  # two in a row from the user are one question
            if role == "user" and (not starts or {*roles[starts[-1] : index]} - {"user", "system"}):
                starts.append(index)
        for start, end in zip(starts, [*starts[1:], len(roles)], strict=False):
            self._turn(start, end)
        return self.turns

    def _turn(self, start: int, end: int) -> None:
        own = self.messages[start:end]
        question = "\n\n".join(m.text.removeprefix("New task:\n") for m in own if m.role == "user")
        names = dict.fromkeys(call.tool for message in own for call in message.calls)
        system = next((m.text for m in self.messages[:end] if m.role == "system"), "")
        started = TurnStarted(
            at=self._at(own[0].start),
            question=prompts.shortened(question, MAX_QUESTION_CHARACTERS - 100),
            model=next((m.model for m in own if m.model), self.model),
            protocol="native",
            system_prompt=system,
            tools=tuple(
                {"name": name, "description": "", "parameters": {"properties": {}}}
                for name in names
            ),
            traits=dict.fromkeys(names, Traits()),  # or a namesake of ours would lend it its own
            imported=True,
        )
        self.turns.append(turn := Turn([encodable(started)]))
        replies = [i for i in range(start, end) if self.messages[i].role == "assistant"]
        answer, error = "", "The run ends with no answer."
        for index, following in zip(replies, [*replies[1:], end], strict=False):
            message = self.messages[index]
            if message.failed:
                error = message.text or "The model's request failed."
                continue
            results = [m for m in self.messages[index:following] if m.role == "tool"]
            answer = self._reply(index, results, is_last=following == end)
        if answer and not self.keeps_numbers and (bare := without_citations(answer)) != answer:
            answer = bare
            self._note(turn, OWN_CITATIONS)
        if answer:
            self._add(TurnEnded(at=self.clock, status="answered", answer=answer))
        else:
            self._add(TurnEnded(at=self.clock, status="failed", error=error))

    def _reply(self, index: int, results: list[Message], is_last: bool) -> str:
        """Returns its answer, if it has one."""
        message = self.messages[index]
        pairs = _paired(message.calls, results)
        answer = "" if pairs else message.text
        for call, found in pairs:
            if call.tool == FINAL_ANSWER:
                given = list(call.arguments.values())
                answer = text_of(given[0] if len(given) == 1 else call.arguments)
            elif found and not found.failed and _hands_over(call) and not answer and is_last:
                answer = found.text.rpartition(_CODE_VALUE)[2]
        pairs = [(self._renamed(call), found) for call, found in pairs if call.tool != FINAL_ANSWER]

        began = self._at(message.start)
        sent = message.request or self.messages[max(index - MESSAGES_SHOWN, 0) : index]
        if message.request is not None or message.start is None:  # not the agent's closing words
            self._add(_requested(sent, self.turns).model_copy(update={"at": began}))
        answer = answer.strip()
        self._add(
            ModelReplied(
                at=self._at(message.end),
                model=message.model or self.turns[-1].started.model,
                text=message.text,
                thought=message.text if pairs else "",
                calls=tuple(call for call, _ in pairs),
                answer=answer if is_last and answer and not pairs else None,
                usage=message.usage,
                seconds=self.clock - began,
            )
        )
        for call, found in pairs:
            self._add(ToolStarted(at=(found and found.start) or self.clock, call=call))
        for call, found in pairs:
            self._add(self._finished(call, found))
        return answer

    def _finished(self, call: Call, found: Message | None) -> ToolFinished:
        if found is None:
            return ToolFinished(at=self.clock, call_id=call.id, outcome="error", text=NOT_RECORDED)
        text = prompts.shortened(found.text, MAX_RESULT_CHARACTERS - 100)
        result = ToolResult() if found.failed else _evidence(call, text, found.by_a_model)
        if self.keeps_numbers and not found.failed and (own := numbered_sources(text)):
            mark = {"by_a_model": any(source.by_a_model for source in result.sources)}
            sources = tuple(source.model_copy(update=mark) for source in own)
            result = ToolResult(sources=sources, summary=result.summary)
        return ToolFinished(
            at=self._at(found.end),
            call_id=call.id,
            outcome="error" if found.failed else "ok",
            text=text,
            summary=result.summary,
            value=result.value,
            values=result.values,
            sources=tuple(self._numbered(source) for source in result.sources),
            notes=("Only the start of this result is checked.",) if text != found.text else (),
            seconds=max((found.end or 0) - (found.start or 0), 0),
        )

    def _numbered(self, source: Source) -> Source:
        self.last_number += not source.n
        return source.model_copy(update={"n": source.n or self.last_number})

    def _renamed(self, call: Call) -> Call:
        """Some servers number their calls from zero in every reply."""
        id = call.id if call.id and call.id not in self.call_ids else new_id()
        self.call_ids.add(id)
        return call.model_copy(update={"id": id})

    def _note(self, turn: Turn, text: str) -> None:
        turn.events[0] = turn.started.model_copy(update={"caution": text})

    def _at(self, moment: float | None) -> float:
        self.clock = max(self.clock, moment or 0)
        return self.clock

    def _add(self, event: Event) -> None:
        self.turns[-1].events.append(encodable(event))


def _hands_over(call: Call) -> bool:
    """Whether it is code that ends by giving the answer."""
    return f"{FINAL_ANSWER}(" in str(call.arguments)


def _evidence(call: Call, text: str, is_an_agent: bool) -> ToolResult:
    result = outside_result(call, _CODE_FRAME.sub("", text), is_an_agent)
    if _hands_over(call) and not result.values:  # the answer is no evidence for itself
        return outside_result(
            call, _CODE_FRAME.sub("", text.partition(_CODE_VALUE)[0]), is_an_agent
        )
    return result


def _paired(calls: list[Call], results: list[Message]) -> list[tuple[Call, Message | None]]:
    """By id, and results that name no call in their order."""
    ids = {call.id for call in calls}
    left = list(results)
    pairs: list[tuple[Call, Message | None]] = []
    for call in calls:
        found = next((each for each in left if each.call_id == call.id), None)
        found = found or next((each for each in left if not each.call_id), None)
        left = [each for each in left if each is not found]
        pairs.append((call, found))
    # A result whose call is missing from the file was evidence for the model all the same.
    return pairs + [
        (Call(tool="tool", arguments={}), each) for each in left if each.call_id not in ids - {""}
    ]


def _requested(sent: Sequence[Message], turns: Sequence[Turn]) -> ModelRequested:
    request = Request(tuple(message.as_sent() for message in sent))
    prompt = Prompt("Call tools or answer", request, lambda _: Decision(), str)
    return recorded_requests.record(prompt, turns)
