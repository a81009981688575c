"""Carry research out: make the plan, or look into its questions and have the report written.

To resume, the same steps run again, and each side turn that was finished is used as it stands.
"""

from collections.abc import Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor, wait

from agent.errors import WorkingsError
from agent.events import Checked, Compiled, Event, Live, TurnEnded
from agent.prompts import research as wording
from agent.prompts import start_of
from agent.report import Report
from agent.research.plan import (
    MAX_QUESTIONS,
    MIN_QUESTIONS,
    at_once,
    parts_left_out,
    questions_in,
    read_plan,
)
from agent.research.sections import (
    Section,
    mark_of,
    plan_of,
    says_something,
    sections_of,
)
from agent.research.side_turns import Keep, SideTurns
from agent.research.writing import findings_of, write_report
from agent.turn import Turn
from agent.turn_setup import Job
from agent.view.verdict import unconfirmed

EARLIER_CHARACTERS = 600
PLAN_RETRIES = 2  # the same prompt twice costs nothing, as its turn is found finished


def research_steps(job: Job, turns: Sequence[Turn], keep: Keep) -> Iterator[Event | Live]:
    """Fill a plan's turn or a report's. `keep` adds each side turn to `turns`."""
    side = SideTurns(job, turns, keep)
    work = _propose if mark_of(job.turn).role == "plan" else _carry_out
    with ThreadPoolExecutor(1) as pool:
        working, told = pool.submit(work, side), None
        try:
            while not wait([working], timeout=0.05).done:
                if side.progress is not told:
                    yield (told := side.progress)
        finally:
            if not working.done():  # the caller stopped listening, or pressed Ctrl-C
                job.stop.set()
    yield from working.result()


def _propose(side: SideTurns) -> list[Event]:
    side.say("Making a plan")
    job, request = side.job, side.job.turn.question
    earlier = " ".join(f"{turn.question} {turn.answer}" for turn in job.history[-1:])
    files = f"Attached files: {', '.join(job.files)}" if job.files else ""
    prompt = wording.plan(start_of(request, 15_000), start_of(earlier, EARLIER_CHARACTERS), files)
    turn = side.consult("planning", prompt)
    if not turn.answer:
        raise WorkingsError(_error_of(turn))
    plan = read_plan(turn.answer, request)
    for _ in range(PLAN_RETRIES):
        left_out = parts_left_out(plan, request)[:MAX_QUESTIONS]
        if left_out or len(plan.questions) < MIN_QUESTIONS:
            note = wording.also_cover(left_out) if left_out else wording.TOO_FEW
            again = read_plan(side.consult("planning", f"{prompt}\n{note}").answer, request)
            plan = max(plan, again, key=lambda each: len(each.questions))
    text = "\n".join([f"# {plan.title}\n", *(f"- {question}" for question in plan.questions)])
    report = Report(answer=text, summary="A plan, not an answer")
    return [Compiled(plan=plan), TurnEnded(status="answered", answer=text), Checked(report=report)]


def _carry_out(side: SideTurns) -> list[Event]:
    job, request = side.job, side.job.turn.question

    def sections() -> list[Section]:
        return sections_of(job.turn, list(side.turns))

    def look_into_all(some: list[Section]) -> None:
        with ThreadPoolExecutor(at_once(job.setup)) as pool:
            list(pool.map(lambda section: _look_into(side, section), some))

    look_into_all([section for section in sections() if not section.added])
    if (may_add := plan_of(job.turn).may_add) and (findings := findings_of(sections())):
        side.say("Seeing whether the findings raise another question")
        if not side.finished("further"):
            side.consult("further", wording.further(request, findings, may_add))
        look_into_all([section for section in sections() if section.added])
    if all(section.state == "unfinished" for section in sections()):
        raise WorkingsError(_error_of(sections()[-1].tries[-1]))

    summary = ""
    if findings := findings_of(sections()):
        side.say("Writing the summary")
        summary = side.consult("summary", wording.summary(request, findings)).answer
    side.say("Checking every sentence of the report")
    return write_report(job, sections(), summary)


def _look_into(side: SideTurns, section: Section) -> None:
    question = section.question
    side.say(f"Looking into: {question}")
    turn = side.ask(question, section=question)
    if turn.answer and not turn.steps and turn.started.tools:
        turn = side.rewrite(turn, wording.LOOK_IT_UP)
    has_reworded = len(turn.steps) > 2  # by itself, which a third search shows
    if turn.answer and not says_something(turn) and not (section.added or has_reworded):
        side.say(f"Rewording: {question}")
        reply = side.consult("reword", wording.reword(question), section=question).answer
        for other in questions_in(reply, question, asked=[question])[:1]:
            turn = side.ask(other, section=question)
    if turn.report and (failed := unconfirmed(turn.report)) and says_something(turn):
        side.say(f"Rewriting from the evidence: {question}")
        problems = [f"“{flag.text}” {flag.reason}" for flag in failed[:4]]
        side.rewrite(turn, wording.rewrite(problems))
    side.say(f"Finished: {question}")


def _error_of(turn: Turn) -> str:
    return (turn.ended and turn.ended.error) or "The model gave no answer. Try again."
