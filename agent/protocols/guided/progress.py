"""How far a turn has got, read from its events."""

from collections.abc import Sequence
from dataclasses import dataclass
from enum import StrEnum

from agent.events import Json, ModelReplied, ModelRequested, ProtocolSwitched, ReplyRejected
from agent.protocols.reading import json_object
from agent.turn import Step, Turn

SEARCHES = ("search_web", "search_wikipedia")
READERS = ("read_file", "read_page")
COMPUTERS = ("calculate", "unit_converter")


def second_search(tools: Sequence[Json]) -> str:
    """Wikipedia if it is on, since the first search went to the web."""
    return [name for name in SEARCHES if any(tool["name"] == name for tool in tools)][-1]


class Ask(StrEnum):
    """The narrow questions. Each value is the `purpose` shown in the trace."""

    RESTATE = "Restate the follow-up"
    PLAN = "Choose an action"
    ARGUMENTS = "Fill in the tool's arguments"
    SEARCH_AGAIN = "Search another way"
    FOLLOW_LEAD = "Choose what to look up next"
    WORK_OUT = "Work the problem out"
    COMPUTE = "Choose a calculation"
    ANSWER = "Answer"


@dataclass(frozen=True)
class Standing:
    turn: Turn

    def replies(self, ask: Ask) -> list[ModelReplied]:
        """The accepted replies to one kind of question."""
        found: list[ModelReplied] = []
        purpose = ""
        for event, following in zip(self.turn.events, [*self.turn.events[1:], None], strict=True):
            if isinstance(event, ModelRequested):
                purpose = event.purpose
            elif isinstance(event, ModelReplied) and not isinstance(following, ReplyRejected):
                found += [event] if purpose == ask else []
        return found

    def _said(self, ask: Ask, key: str) -> str | None:
        replies = self.replies(ask)
        return str((json_object(replies[-1].text) or {}).get(key, "")) if replies else None

    @property
    def question(self) -> str:
        return self._said(Ask.RESTATE, "message") or self.turn.question

    @property
    def action(self) -> str | None:
        return self._said(Ask.PLAN, "action")

    @property
    def searched(self) -> bool:
        return any(step.ok for step in self.steps(*SEARCHES))

    @property
    def guessed(self) -> bool:
        """Whether the latest reply was an answer that named something from nowhere."""
        answers, last = self.replies(Ask.ANSWER), self.turn.last(ModelReplied)
        return bool(answers) and answers[-1] is last and answers[-1].answer is None

    def steps(self, *tools: str) -> list[Step]:
        return [step for step in self.turn.steps if step.call.tool in tools]

    @property
    def rejection(self) -> ReplyRejected | None:
        """Set when the last reply was sent back, and has not been given again yet."""
        for event in reversed(self.turn.events):
            if isinstance(event, ReplyRejected):
                return event
            if isinstance(event, ModelReplied | ProtocolSwitched):
                break
        return None
