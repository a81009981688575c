"""A result that is too long for the model's window, such as a whole document, is read in parts.

The model is shown each part and copies the sentences that the question needs. (Asked for
their numbers, a small model counts off whole runs of them.)
Those are kept word for word under their own pages, so the answer is checked against the document
and not against a model's notes on it.
"""

import re
import time
from collections.abc import Collection, Generator, Sequence
from contextlib import closing
from dataclasses import replace
from itertools import groupby, zip_longest
from typing import NamedTuple

from agent import prompts
from agent.events import Event, Live, ModelReplied, Progress, TextDelta, ToolFinished
from agent.models.base import Request, Stopped, Streamed
from agent.prompts import sifting as wording
from agent.protocols import recorded_requests
from agent.protocols.base import Decision, Prompt
from agent.protocols.window import tokens
from agent.results import Portion, Source
from agent.text.places import describe_places
from agent.text.statements import quoted, statements
from agent.text.words import words
from agent.tools.base import ToolResult
from agent.turn_setup import Job

MAX_RESULT_TOKENS = 12_000
MIN_RESULT_TOKENS = 500
MAX_PART_TOKENS = 6_000  # models overlook more in a longer text, whatever their window
MIN_WORDS = 4  # to tell a line by a part of it
FEW = 6  # lines that it may copy from a part, before the part is halved and read again
HALVINGS = 2
TRIES = 2


class Quotable(NamedTuple):
    source: int  # indexes, of its source in the result and of itself in that source
    position: int
    text: str
    header: str  # of the table that it is a row of


def sift(job: Job, result: ToolResult, sharing: int) -> Generator[Event | Live, None, ToolResult]:
    """`sharing` is how many results, this one among them, have yet to fit in the window."""
    window = job.setup.model.context_tokens()
    used = tokens([job.turn.question, *(done.text for done in job.turn.all(ToolFinished))])
    room = max((min(window // 2, MAX_RESULT_TOKENS) - used) // sharing, MIN_RESULT_TOKENS)
    if tokens(prompts.tool_result(result.text, result.sources)) <= room:
        return result

    parts = _parts(result.sources, min(window // 6, MAX_PART_TOKENS))
    wanted: list[list[Quotable]] = []
    missed: list[Quotable] = []
    for number, part in enumerate(parts, 1):
        places = describe_places(result.sources[s.source].location for s in part)
        purpose = f"Reading part {number} of {len(parts)}" + (f" ({places})" if places else "")
        progress = Progress(text=purpose, fraction=(number - 1) / len(parts))
        chosen = yield from _choose_closely(job, part, progress, HALVINGS)
        wanted.append(chosen or [])
        missed += part if chosen is None else []
    kept, dropped = _share_out(wanted, result.sources, room - tokens(result.text + wording.SIFTED))
    return _sifted(result, kept, {sentence.source for sentence in missed + dropped}, len(parts))


def _parts(sources: Sequence[Source], size: int) -> list[list[Quotable]]:
    parts: list[list[Quotable]] = [[]]
    used = 0
    for number, source in enumerate(sources):
        header, texts = statements(source.passage)
        cost = tokens(source.passage)
        if parts[-1] and used + cost > size:
            parts.append([])
            used = 0
        used += cost
        parts[-1] += [Quotable(number, index, text, header) for index, text in enumerate(texts)]
    return parts


def _choose_closely(
    job: Job, part: list[Quotable], progress: Progress, halvings: int
) -> Generator[Event | Live, None, list[Quotable] | None]:
    """A small model that does not spot a line copies on at random. In half as many, it spots it."""
    most = FEW if halvings else len(part)
    for _ in range(TRIES):
        chosen, copied = yield from _choose(job, part, progress, most)
        if chosen is not None:
            break
    if not halvings or copied != FEW or len(part) <= FEW:  # only a grammar stops it there
        return chosen
    first = yield from _choose_closely(job, part[: len(part) // 2], progress, halvings - 1)
    second = yield from _choose_closely(job, part[len(part) // 2 :], progress, halvings - 1)
    return None if first is None or second is None else first + second


def _choose(
    job: Job, part: list[Quotable], progress: Progress, most: int
) -> Generator[Event | Live, None, tuple[list[Quotable] | None, int]]:
    """The sentences that it wants, or None if its reply is unreadable; and its count of lines."""
    if job.stop.is_set():
        raise Stopped
    lines = [" ".join(sentence.text.split()) for sentence in part]
    text = wording.shown([(each.header, line) for each, line in zip(part, lines, strict=True)])
    request = Request(
        wording.messages(job.turn.question, text), grammar=wording.grammar(lines, most)
    )
    prompt = Prompt(progress.text, request, lambda _: Decision(), lambda _: "")
    yield recorded_requests.record(prompt, job.turns)
    yield progress
    began = time.monotonic()
    with closing(Streamed(job.setup.model.stream(request, job.stop))) as stream:
        yield from (event for event in stream if not isinstance(event, TextDelta))
    reply = stream.reply
    yield ModelReplied(
        model=job.setup.model.name,
        text=reply.text,
        sent=reply.sent,
        usage=reply.usage,
        seconds=time.monotonic() - began,
        aside=True,
    )
    if reply.text.strip(' ."').lower() == wording.NONE.lower():
        return [], 0
    chosen = [part[index] for index in _copied(reply.text, lines)]
    return chosen or None, len(reply.text.splitlines())


def _copied(reply: str, lines: Sequence[str]) -> list[int]:
    """Which lines it holds. A model may add bullets or quotation marks, or copy only a part."""
    phrases = [f" {' '.join(words(line))} " for line in lines]
    found: list[int] = []
    for said in map(words, re.sub(r"(?m)^\s*\d+[.)] ", "", reply).splitlines()):
        phrase = f" {' '.join(said)} "
        same = [index for index, each in enumerate(phrases) if said and each == phrase]
        overlapping = (
            index
            for index, each in enumerate(phrases)
            if min(each.count(" "), phrase.count(" ")) > MIN_WORDS
            and (each in phrase or phrase in each)
        )
        found += same[:1] or overlapping
    return list(dict.fromkeys(found))


def _share_out(
    wanted: list[list[Quotable]], sources: Sequence[Source], room: int
) -> tuple[list[Quotable], list[Quotable]]:
    """Those that fit and those that do not. Every part's first choice goes before any second."""
    kept, dropped = [], []
    opened: set[int] = set()
    for rank in zip_longest(*wanted):
        candidates = [sentence for sentence in rank if sentence]
        # If even the first choices are too many, the end of the document is not the one to lose.
        for sentence in (c for step in (0, 2, 1, 3) for c in candidates[step::4]):
            cost = tokens(sentence.text)
            if sentence.source not in opened:
                label = sources[sentence.source].model_copy(update={"passage": sentence.header})
                cost += tokens(prompts.tool_result("", [label])) + 2
            if cost <= room:
                room -= cost
                opened.add(sentence.source)
                kept.append(sentence)
            else:
                dropped.append(sentence)
    return kept, dropped


def _sifted(result: ToolResult, kept: list[Quotable], lost: set[int], parts: int) -> ToolResult:
    """`lost` are the sources that were not read, or that held more than there is room for."""
    sources = []
    for number, own in groupby(sorted(kept), key=lambda sentence: sentence.source):
        source = result.sources[number]
        passage = quoted(source.passage, [sentence.position for sentence in own])
        sources.append(source.model_copy(update={"passage": passage}))
    notes = [wording.incomplete(len(lost))] if lost else []
    return replace(
        result,
        text=" ".join([result.text, wording.SIFTED if kept else wording.NOTHING_KEPT, *notes]),
        sources=tuple(sources),
        summary=f"read in {parts} parts",
        notes=(*result.notes, *notes),
        portions=portions_without(result, lost),
    )


def portions_without(result: ToolResult, lost: Collection[int]) -> tuple[Portion, ...]:
    """What a result shows of each document, if its sources at these indexes are not all seen."""
    portions = []
    for portion in result.portions:
        own = [n for n, source in enumerate(result.sources) if source.title == portion.title]
        if gone := {place for place, number in enumerate(own) if number in lost}:
            passages = (index for start, end in portion.spans for index in range(start, end))
            spans = [(n, n + 1) for place, n in enumerate(passages) if place not in gone]
            seen = {result.sources[number].location for number in own if number not in lost}
            places = tuple(place for place in portion.places if place in seen)
            portion = portion.model_copy(update={"spans": tuple(spans), "places": places})
        portions.append(portion)
    return tuple(portions)
