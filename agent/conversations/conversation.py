"""A conversation in memory. Every tab that shows it, and its worker, share one object."""

import threading
from collections import deque
from collections.abc import Callable
from dataclasses import dataclass, field

from agent.events import Event, Live, ModelRequested, Progress, TextDelta, new_id
from agent.turn import Turn, history_of
from agent.turn_setup import Job


@dataclass
class Run:
    """A running turn, with what is live about it and never saved."""

    job: Job
    text: str = ""
    thought: str = ""
    progress: Progress | None = None

    @property
    def turn(self) -> Turn:
        """A copy that does not grow while it is being drawn."""
        return Turn(list(self.job.turn.events))

    def stop(self) -> None:
        self.job.stop.set()

    def see(self, event: Event | Live) -> None:
        self.progress = event if isinstance(event, Progress) else None
        if isinstance(event, ModelRequested):
            self.text = self.thought = ""
        elif isinstance(event, TextDelta) and event.thought:
            self.thought += event.text
        elif isinstance(event, TextDelta):
            self.text += event.text


@dataclass(eq=False)
class Conversation:
    owner: str
    id: str = field(default_factory=new_id)
    turns: list[Turn] = field(default_factory=list)  # retried ones and what-ifs too
    run: Run | None = None
    checking: dict[str, Progress] = field(default_factory=dict)  # verdicts to come, by turn
    failed_checks: dict[str, str] = field(default_factory=dict)  # why none came, by turn
    # A plan as it is being edited, by turn, so that a reload keeps it.
    plan_edits: dict[str, tuple[str, str, int]] = field(default_factory=dict)
    problem: str | None = None  # why a turn that was to follow the last one did not start
    elsewhere: bool = False  # another process is running one of its turns
    saved_events: int = 0  # how many the store had when this process last read or wrote
    deleted: bool = False
    save_error: str | None = None
    # Writes that the store has not taken yet, oldest first, and the files among them.
    unsaved: deque[Callable[[], None]] = field(default_factory=deque)
    unsaved_files: dict[str, bytes] = field(default_factory=dict)
    lock: threading.RLock = field(default_factory=threading.RLock)

    def before(self, turn: Turn) -> list[Turn]:
        return history_of(turn, self.turns)
