"""One exchange with the model: build the request, stream the reply, and read it."""

import time
from collections.abc import Generator
from contextlib import closing
from dataclasses import replace

from agent import auto_protocol, prompts
from agent.events import Event, Live, ModelReplied, ReplyRejected, TextDelta, Waiting
from agent.models.base import ContextOverflow, MalformedCall, Reply, Stopped, Streamed, ToolsRefused
from agent.protocols import PROTOCOLS, recorded_requests
from agent.protocols.base import Decision, Prompt, Unreadable, View
from agent.protocols.window import request_tokens
from agent.tools.documents.pictures import pictures_for_models
from agent.turn_setup import Job

MAX_REQUEST_TOKENS = 24_000  # even in a huge window, so that a long chat does not grow dearer
MAX_SHRINKS = 3


def ask_model(job: Job, must_answer: bool) -> Generator[Event | Live, None, str | None]:
    """Returns the model's answer, or None when it asked for tools or has to be asked again."""
    model = job.setup.model
    limit, shrinks = MAX_REQUEST_TOKENS, 0
    while True:
        window = model.context_tokens()
        budget = min(limit, window - min(window // 4, 2048))  # the reply needs room too
        view = View(job.turn, job.history, budget, must_answer, job.context)
        prompt = PROTOCOLS[job.turn.protocol].prompt(view)
        yield recorded_requests.record(prompt, job.turns)
        began = time.monotonic()
        try:
            reply = yield from _stream(job, prompt)
            break
        except ContextOverflow:
            if shrinks == MAX_SHRINKS:
                raise
            limit, shrinks = int(request_tokens(prompt.request) * 0.7), shrinks + 1
        except ToolsRefused as refusal:
            yield auto_protocol.refused(job, refusal)
        except MalformedCall as error:
            yield ReplyRejected(cause="format", correction=prompts.rejected_call(str(error)))
            return None

    correction = None
    try:
        decision = prompt.read(reply)
    except Unreadable as error:
        decision, correction = Decision(), str(error)
    yield ModelReplied(
        model=model.name,
        text=reply.text,
        thought="\n\n".join(filter(None, [reply.thought, decision.thought])),
        calls=decision.calls,
        reason=decision.reason,
        answer=decision.answer,
        doubts=decision.doubts,
        confirmed=decision.confirmed,
        hesitations=decision.hesitations,
        provider_data=reply.provider_data,
        sent=reply.sent,
        usage=reply.usage,
        seconds=time.monotonic() - began,
    )
    wrote_a_call = decision.calls and not reply.calls  # as text, so it has seen its tools
    if correction:
        yield ReplyRejected(cause="format", correction=correction)
    elif decision.objection:
        yield ReplyRejected(cause="check", correction=decision.objection)
        return None
    elif (
        prompt.request.tools
        and not wrote_a_call
        and (yield from auto_protocol.dropped_tools(job, prompt.request, reply))
    ):
        return None
    return decision.answer


def _stream(job: Job, prompt: Prompt) -> Generator[Live | Waiting, None, Reply]:
    """Pass on the part of the reply that is meant for people, as it arrives."""
    if job.stop.is_set():
        raise Stopped
    text = shown = ""
    request = replace(prompt.request, pictures=pictures_for_models(job.files))
    with closing(Streamed(job.setup.model.stream(request, job.stop))) as stream:
        for event in stream:
            if isinstance(event, TextDelta) and not event.thought:
                text += event.text
                visible = prompt.visible(text)
                if len(visible) > len(shown):
                    yield TextDelta(text=visible[len(shown) :], thought=prompt.thinking)
                    shown = visible
            else:
                yield event
    return stream.reply
