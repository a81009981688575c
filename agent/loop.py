"""The agent loop. Start reading here.

1. Run any tool calls that are still open.
2. Send the model the question and everything that has happened since.
3. If it asks for tools, go back to 1. If it answers, check the answer and end the turn.

Everything that happens is an event. The loop keeps no other record, so it can pick up a turn
from any point: give it the events so far.
"""

import logging
from collections.abc import Iterator

from agent import prompts
from agent.calls import run_calls
from agent.checks import attach_citations, check_answer
from agent.errors import WorkingsError
from agent.events import Event, Live, ModelReplied, ReplyRejected, TurnEnded, encodable
from agent.exchange import ask_model
from agent.job import Job
from agent.models.base import Stopped
from agent.protocols import auto

MAX_UNREADABLE = 3


def run(job: Job) -> Iterator[Event | Live]:
    """Add events to `job.turn`, and yield each, until the turn has ended: exactly once."""
    try:
        yield from _record(job, _steps(job))
    except Stopped:
        yield from _record(job, iter(job.turn.closing("stopped")))
    except WorkingsError as error:
        yield from _record(job, iter(job.turn.closing("failed", str(error))))
    except Exception:
        logging.exception("A turn failed")
        error_text = "Something went wrong inside Workings. Try again; the log has the details."
        yield from _record(job, iter(job.turn.closing("failed", error_text)))


def _steps(job: Job) -> Iterator[Event | Live]:
    turn = job.turn
    yield from job.setup.model.prepare(job.stop)
    while True:
        yield from run_calls(job)
        yield from auto.reconsider(job)
        if turn.unreadable_in_a_row >= MAX_UNREADABLE:
            raise WorkingsError(
                f"The model's last {MAX_UNREADABLE} replies did not follow the {turn.protocol} "
                "protocol. Try again, or choose another protocol or model."
            )

        out_of_steps = len(turn.all(ModelReplied)) >= job.setup.max_steps
        answer = yield from ask_model(job, must_answer=out_of_steps)
        if answer is None and out_of_steps:
            error = "The model reached the step limit with no answer. Ask one part at a time."
            yield from turn.closing("step_limit", error)
            return
        if answer is None:
            continue

        answer, attached = attach_citations(answer, turn, job.history)
        objection = check_answer(answer, turn, job.history).objection
        if objection and not turn.draft and not out_of_steps:  # one chance to put it right
            yield ReplyRejected(cause="check", correction=prompts.repair(objection))
            continue
        yield TurnEnded(
            status="step_limit" if out_of_steps else "answered", answer=answer, attached=attached
        )
        return


def _record(job: Job, events: Iterator[Event | Live]) -> Iterator[Event | Live]:
    for event in events:
        if not isinstance(event, Live):
            event = encodable(event)
            job.turn.events.append(event)
        yield event
