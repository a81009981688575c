"""Run a turn's open tool calls side by side. Each gets exactly one result, whatever happens."""

import queue
import threading
import time
from collections.abc import Iterator
from dataclasses import replace

from agent import prompts
from agent.events import (
    Call,
    Event,
    FilesDescribed,
    Live,
    ModelRequested,
    Outcome,
    Progress,
    ToolFinished,
    ToolStarted,
)
from agent.models.base import Stopped
from agent.protocols import PROTOCOLS
from agent.sifting import portions_without, sift
from agent.tools.base import ToolResult
from agent.tools.running import run_call
from agent.turn import number_sources
from agent.turn_setup import Job

MAX_PARALLEL = 10
MAX_TEXT_CHARACTERS = 12_000
NOBODY_TO_ASK = (
    "{tool} was not run: it needs a person's approval, and there is nobody to ask. To let it run "
    'unasked, list it under "autoApprove" in the file that WORKINGS_MCP names.'
)


def describe_files(job: Job) -> Iterator[FilesDescribed | Progress]:
    """Before the first request, each tool may say what it makes of the new attachments."""
    names = job.turn.started.attachments
    if names and not job.turn.last(FilesDescribed) and not job.turn.last(ModelRequested):
        yield Progress(text="Reading the attached files")
        texts = [t.describe_files(names, job.context) for t in job.setup.tools if t.describe_files]
        if any(texts):
            yield FilesDescribed(text="\n".join(filter(None, texts)))


def run_calls(job: Job) -> Iterator[Event | Live]:
    already_started = {step.call.id for step in job.turn.steps}
    ready: list[Call] = []
    # In step mode every call is reviewed first, so that the calls still start together.
    reviews = {
        call.id: job.review(call) if job.review and call.id not in already_started else call
        for call in job.turn.open_calls
    }
    # Whoever reviews a call approves it too. One that was started in a saved turn is asked anew.
    refusals = {
        call.id: _refusal(job, call)
        for call in job.turn.open_calls
        if not job.review or call.id in already_started
    }
    if job.stop.is_set():
        raise Stopped
    for asked in job.turn.open_calls:
        call = reviews[asked.id] or asked
        if call.id not in already_started:
            yield ToolStarted(call=call, edited=call != asked)
        if reviews[call.id] is None:
            yield _finished(job, call, "refused", ToolResult(prompts.REFUSED))
        elif refusal := refusals.get(call.id):
            yield _finished(job, call, *refusal)
        elif len(ready) == MAX_PARALLEL:
            yield _finished(job, call, "refused", ToolResult(prompts.too_many(MAX_PARALLEL)))
        elif _is_repeat(job, call):
            yield _finished(job, call, "repeated", ToolResult(prompts.REPEATED))
        else:
            ready.append(call)
    yield from _in_parallel(job, ready)


def _refusal(job: Job, call: Call) -> tuple[Outcome, ToolResult] | None:
    if not any(tool.asks_first for tool in job.setup.tools if tool.name == call.tool):
        return None
    if _is_repeat(job, call):
        return "repeated", ToolResult(prompts.REPEATED)
    if not job.setup.approve:
        return "refused", ToolResult(NOBODY_TO_ASK.format(tool=call.tool))
    return None if job.setup.approve(call, job.stop) else ("refused", ToolResult(prompts.REFUSED))


def _in_parallel(job: Job, calls: list[Call]) -> Iterator[Event | Live]:
    tools = {tool.name: tool for tool in job.setup.tools}
    given_up = threading.Event()  # on Stop, and when the time is up
    context = replace(job.context, stop=given_up)
    news: queue.Queue[tuple[Call, Progress | tuple[Outcome, ToolResult, float]]] = queue.Queue()
    began = time.monotonic()

    def work(call: Call) -> None:
        own = replace(context, on_progress=lambda progress: news.put((call, progress)))
        news.put((call, (*run_call(tools, call, own), time.monotonic() - began)))

    # Daemon threads, not a pool: a tool that hangs must hold up neither the turn nor the exit.
    for call in calls:
        threading.Thread(target=work, args=(call,), daemon=True).start()
    waiting = list(calls)
    long_results = []
    timeout = job.setup.tool_timeout
    deadline = began + timeout
    try:
        while waiting and (time.monotonic() < deadline or not news.empty()):
            if job.stop.is_set():
                raise Stopped
            try:
                call, item = news.get(timeout=0.05)
            except queue.Empty:
                continue
            if isinstance(item, Progress):
                deadline = time.monotonic() + timeout
                yield item
                continue
            waiting.remove(call)
            outcome, result, seconds = item
            if result.sift:
                long_results.append((call, result, seconds))
            else:
                yield _finished(job, call, outcome, result, seconds)
    finally:
        if waiting:
            given_up.set()
    for call in waiting:
        yield _finished(job, call, "timeout", ToolResult(prompts.timed_out(timeout)), timeout)
    for index, (call, result, seconds) in enumerate(long_results):
        sifted = yield from sift(job, result, sharing=len(long_results) - index)
        yield _finished(job, call, "ok", sifted, seconds)


def _is_repeat(job: Job, call: Call) -> bool:
    changing = {tool.name for tool in job.setup.tools if tool.changes_things}
    repeats = False
    for step in job.turn.steps:
        if step.call.id == call.id:
            break
        if (step.call.tool, step.call.arguments) == (call.tool, call.arguments):
            repeats |= not (step.result and step.result.outcome == "refused")
        elif step.ok and step.call.tool in changing:
            repeats = False
    return repeats


def _finished(
    job: Job, call: Call, outcome: Outcome, result: ToolResult, seconds: float = 0
) -> ToolFinished:
    if len(result.text) > MAX_TEXT_CHARACTERS:
        result = replace(result, text=prompts.shortened(result.text, MAX_TEXT_CHARACTERS))
    result = replace(result, sources=number_sources(result.sources, job.turns))
    text = PROTOCOLS[job.turn.protocol].show(result, call, job.turn, job.setup.settings)
    if any(step.started.edited for step in job.turn.steps if step.call.id == call.id):
        text = prompts.edited_arguments(call.arguments, text)
    # A protocol may show a small model only some sentences of each passage.
    shown = "".join(text.split()) if result.portions else ""
    cut = {n for n, s in enumerate(result.sources) if "".join(s.passage.split()) not in shown}
    first_line = result.text.strip().partition("\n")[0]
    return ToolFinished(
        call_id=call.id,
        outcome=outcome,
        text=text,
        summary=result.summary or (first_line[:60] if outcome == "ok" else outcome),
        value=result.value,
        values=result.values,
        table=result.table,
        chart=result.chart,
        files=result.files,
        portions=portions_without(result, cut),
        sources=result.sources,
        notes=result.notes,
        seconds=seconds,
        fault=result.fault,
    )
