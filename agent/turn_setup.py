"""What the loop works with: a set-up, and one turn in its conversation."""

from asyncio import AbstractEventLoop
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from datetime import date
from threading import Event as Flag

from agent import prompts
from agent.errors import WorkingsError
from agent.events import Call, ToolFinished, TurnStarted
from agent.models.base import Model
from agent.protocols.choice import first_protocol
from agent.settings import Settings
from agent.tools.base import Tool, ToolContext
from agent.tools.fitting import fitting
from agent.turn import Turn

MAX_QUESTION_CHARACTERS = 20_000
SMALL_WINDOW = 16_384  # tokens

# Asked before a call runs. It returns the call, an edited copy, or None to refuse it.
Review = Callable[[Call], Call | None]
# Asked before a tool that `asks_first` runs. It must give up its wait once the flag is set.
Approve = Callable[[Call, Flag], bool]


@dataclass(frozen=True)
class Setup:
    settings: Settings
    model: Model
    tools: Sequence[Tool]
    protocol: str = "auto"
    system_prompt: str = prompts.SYSTEM
    max_steps: int = 8
    tool_timeout: float = 45
    fault: str | None = None  # names a lesson's fault, when `model` or `tools` carry one
    approve: Approve | None = None  # with nobody to ask, such a call is refused

    @property
    def first_protocol(self) -> str:
        return first_protocol(self.protocol, self.model, self.settings)

    def new_turn(
        self,
        question: str,
        attachments: Sequence[str] = (),
        retry_of: str | None = None,
        follows: str | None = None,
        after: Sequence[Turn] = (),
    ) -> Turn:
        question = question.strip() or (prompts.FILES_ONLY if attachments else "")
        if not question:
            raise WorkingsError("Type a question first.")
        if len(question) > MAX_QUESTION_CHARACTERS:
            raise WorkingsError(
                f"A question can have {MAX_QUESTION_CHARACTERS:,} characters at most. "
                "Attach a long text as a file instead."
            )
        used = {step.call.tool for turn in after[-2:] for step in turn.steps}
        small = self.first_protocol == "json" or self.model.context_tokens() <= SMALL_WINDOW
        tools = fitting(self.tools, question, used, small)
        started = TurnStarted(
            question=question,
            attachments=tuple(attachments),
            model=self.model.name,
            protocol=self.first_protocol,
            system_prompt=prompts.dated(self.system_prompt, date.today()),
            tools=tuple(tool.schema for tool in tools),
            traits={tool.name: tool.traits for tool in tools},
            retry_of=retry_of,
            follows=follows,
            fault=self.fault,
        )
        return Turn([started])


@dataclass(frozen=True)
class Job:
    setup: Setup
    turn: Turn
    history: Sequence[Turn] = ()  # the earlier turns that the model may see
    files: Mapping[str, bytes] = field(default_factory=dict)  # all of the conversation's uploads
    stop: Flag = field(default_factory=Flag)
    review: Review | None = None
    loop: AbstractEventLoop | None = None  # the caller's own, for `async def` tools to run on

    @property
    def turns(self) -> list[Turn]:
        return [*self.history, self.turn]

    @property
    def context(self) -> ToolContext:
        results = [result for turn in self.turns for result in turn.all(ToolFinished)]
        return ToolContext(
            settings=self.setup.settings,
            question=self.turn.question,
            files=self.files,
            user_text=tuple(turn.question for turn in self.turns),
            source_urls=frozenset(s.url for result in results for s in result.sources if s.url),
            earlier=tuple(result for result in results if result.outcome == "ok"),
            stop=self.stop,
            loop=self.loop,
        )
