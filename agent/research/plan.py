"""A plan: read from a model's reply or from what a person typed, and how long it will take."""

import math
import re
from collections.abc import Sequence

from agent.checks.links import read_links
from agent.errors import WorkingsError
from agent.events import ModelReplied, Plan
from agent.models.slots import slots_of
from agent.text.sentences import sentences
from agent.text.words import terms, words
from agent.turn import Turn
from agent.turn_setup import Setup
from agent.view.marks import one_line

MIN_QUESTIONS, MAX_QUESTIONS = 3, 7
MAX_ADDED = 3  # by findings, on top of those
MAX_CHARACTERS = 400  # of a question
MAX_TITLE_CHARACTERS = 120
MAX_AT_ONCE = 4
QUESTION_MARKS = ("?", "？", "؟", "\u037e")

_LIST_MARK = re.compile(
    r"^\s*(?:[-*•#]+\s+|New question:|(?:Q(?:uestion)? ?)?\d{1,2}[.):、]\s*(?!\d))"
)


def read_plan(reply: str, request: str) -> Plan:
    """A reply with no question in it still gives a plan: the request itself."""
    questions = questions_in(reply, request)[:MAX_QUESTIONS]
    first = _bare(reply.strip().partition("\n")[0])
    titled = re.search(r"(?im)^\W*title\W*:(.+)", reply)
    title = _bare(titled[1]) if titled else first
    if not questions or not title or title in questions or title.endswith(":"):
        title = request
    return Plan(
        title=one_line(title, MAX_TITLE_CHARACTERS),
        questions=tuple(questions or [one_line(request)]),
    )


def questions_in(reply: str, request: str, asked: Sequence[str] = ()) -> list[str]:
    """The new questions that a model wrote."""
    found = {tuple(words(question)): "" for question in asked}
    for line in reply.splitlines():
        if re.match(r"(?i)\W*(?:title|request|old question)\W*:", line):
            continue
        parts = [_bare(line)] if _LIST_MARK.match(line) else map(_bare, sentences(line))
        for part in parts:
            # The tools trust an address in a question as one that the user typed.
            typed = all(link.text in request for link in read_links(part)[0])
            if part.endswith(QUESTION_MARKS) and len(part) <= MAX_CHARACTERS and typed:
                found.setdefault(tuple(words(part)), part)
    return list(filter(None, found.values()))


def parts_left_out(plan: Plan, request: str) -> list[str]:
    """Those items of a request's list of which the plan has under half of the words."""
    asked = set(
        terms(" ".join([plan.title if plan.title[:40] not in request else "", *plan.questions]))
    )
    parts = re.split(r"[,;:] (?:and )?|[.?] ", request.strip(" .?"))
    if len(parts) < MIN_QUESTIONS or len(request) > MAX_QUESTIONS * MAX_CHARACTERS:
        return []
    subject = set(terms(parts[0]))  # it also says what kind of report is wanted
    own = {part: set(terms(part)) - subject for part in parts[1:]}
    return [part for part, its in own.items() if len(its & asked) < len(its) / 2]


def edited(plan: Plan, title: str, lines: Sequence[str], may_add: int) -> Plan:
    """`plan` as a person changed it."""
    questions = tuple(dict.fromkeys(filter(None, map(_bare, lines))))
    new = [question for question in questions if question not in plan.questions]
    if not questions:
        raise WorkingsError("The plan has no question. Write one on each line.")
    if len(questions) > max(MAX_QUESTIONS, len(plan.questions)):
        raise WorkingsError(f"A plan has {MAX_QUESTIONS} questions at most. Take some out.")
    if any(len(question) > MAX_CHARACTERS for question in new):
        raise WorkingsError(f"A question has {MAX_CHARACTERS} characters at most. Shorten it.")
    title = one_line(title, MAX_TITLE_CHARACTERS) or plan.title
    typed = (*plan.typed, *new, *([title] if title != plan.title else []))
    return Plan(title=title, questions=questions, may_add=min(may_add, MAX_ADDED), typed=typed)


def at_once(setup: Setup) -> int:
    """A report takes one place in a class's queue, and a person approves one call at a time."""
    if setup.settings.shared or any(tool.asks_first for tool in setup.tools):
        return 1
    return min(slots_of(setup.model, setup.settings), MAX_AT_ONCE)


def rough_time(questions: int, may_add: int, planning: Sequence[Turn], setup: Setup) -> str:
    """From how long the model took over the plan. A question is about half as much again."""
    seconds = sum(reply.seconds for turn in planning for reply in turn.all(ModelReplied))
    rounds = math.ceil(questions / at_once(setup)) + may_add + 2  # a second try, and the summary
    minutes = round(rounds * max(1.5 * seconds, 5) / 60)
    return f"about {minutes} minutes" if minutes > 1 else "about a minute"


def _bare(line: str) -> str:
    return one_line(_LIST_MARK.sub("", line.replace("**", "")))
