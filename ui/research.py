"""Research in the chat: the plan to edit, the plan filling in, and the report beside it."""

from collections.abc import Callable, Iterator, Sequence
from datetime import date
from functools import partial

import streamlit as st

from agent.conversations.runner import Conversation, Run
from agent.events import Event, Live, Plan, Progress, ToolFinished
from agent.export.document.contents import long_date
from agent.research.numbering import as_in_report
from agent.research.plan import MAX_ADDED, MAX_QUESTIONS, edited, rough_time
from agent.research.sections import Section, mark_of, sections_of, side_turns, tokens_of
from agent.research.study import research_steps
from agent.research.turns import (
    as_plan_turn,
    is_complete,
    proposed_plan,
    redone,
    report_turn,
    resumed,
)
from agent.text.digits import counted
from agent.turn import Turn
from agent.turn_setup import Job
from agent.view.marks import joined
from agent.view.sources import retrieved_html
from ui import safe, state
from ui.answer import draw_answer, draw_outcome, draw_progress
from ui.approval import draw_approval
from ui.callbacks import or_toast
from ui.classroom.hand_in import draw_hand_in
from ui.panel import draw_panel
from ui.saving import draw_save
from ui.trace import draw_trace
from ui.turn import draw_question

TOGGLE = "research"
ICONS = {
    "waiting": "schedule",
    "running": "spinner",
    "checking": "hourglass_top",
    "found": "article",  # never a tick, which only a verdict can give
    "not found": "search_off",
    "unfinished": "pause_circle",
}


def start_research(
    conversation: Conversation, turn: Turn, files: dict[str, bytes] | None = None
) -> None:
    runner = state.runner()

    def steps(job: Job) -> Iterator[Event | Live]:
        return research_steps(job, conversation.turns, partial(runner.keep, conversation))

    runner.start(conversation, state.setup(), turn, files, steps=steps)


def draw_toggle() -> None:
    what = "Plan a report, look into each part, and check every sentence."
    st.toggle("Research", key=TOGGLE, help=what, width="content")


def draw_research(conversation: Conversation, tries: Sequence[Turn], run: Run | None) -> None:
    """`tries` is the plan's turn, then each try at the report. The last is shown."""
    turn = tries[-1]
    with st.container(key=f"turn-{turn.id}"):
        draw_question(turn)
        if run and turn is run.job.turn:
            st.fragment(_draw_running, run_every=state.poll_seconds())(conversation, run)
        elif mark_of(turn).role == "report":
            _draw_report(conversation, turn)
        elif plan := proposed_plan(turn):
            _draw_plan(conversation, turn, plan)
        elif turn.ended:
            draw_outcome(turn, [], turn.id)
            files = () if turn.started.imported else turn.started.attachments
            again = as_plan_turn(state.setup().new_turn(turn.question, files, retry_of=turn.id))
            _button("Plan again", "refresh", conversation, turn, lambda: again)


def _draw_plan(conversation: Conversation, turn: Turn, plan: Plan) -> None:
    proposed = plan.title, "\n".join(plan.questions), min(plan.may_add, MAX_ADDED)
    title, questions, may_add = conversation.plan_edits.get(turn.id, proposed)
    with st.container(border=True, width=760):
        title = st.text_input("Title", title, key=f"{turn.id}-title") or ""
        label = f"Questions, one on each line (at most {MAX_QUESTIONS})"
        questions = st.text_area(label, questions, "content", key=f"{turn.id}-questions") or ""
        choices, key = range(MAX_ADDED + 1), f"{turn.id}-added"
        label = "Questions that the findings may add"
        may_add = st.radio(label, choices, may_add, horizontal=True, key=key)
        conversation.plan_edits[turn.id] = title, questions, may_add

        def report() -> Turn:  # as the boxes are at the click, which may end an edit
            typed = [state.widget(f"{turn.id}-{name}") for name in ("title", "questions", "added")]
            changed = edited(plan, str(typed[0]), str(typed[1]).splitlines(), int(str(typed[2])))
            return report_turn(state.setup(), turn, changed)

        with st.container(horizontal=True, vertical_alignment="center"):
            _button("Start", "play_arrow", conversation, turn, report)
            count = sum(bool(line.strip()) for line in questions.splitlines())
            planning = side_turns(turn, conversation.turns)[:1]
            estimate = rough_time(count, may_add, planning, state.setup())
            st.caption(f"{counted(count, 'question')} · {estimate}")


def _draw_running(conversation: Conversation, run: Run) -> None:
    if conversation.run is not run:
        st.rerun()
    stopping = Progress(text="Stopping…") if run.job.stop.is_set() else None
    if mark_of(run.job.turn).role == "report":
        _draw_sections(conversation, run.turn)
    if not draw_approval(run):
        draw_progress(stopping or run.progress or Progress(text="Getting ready"))


def _draw_report(conversation: Conversation, turn: Turn) -> None:
    answer, beside = st.columns([3, 2], gap=32) if turn.answer else (st.container(), None)
    with answer:
        if beside is None:
            _draw_sections(conversation, turn)
        draw_outcome(turn, [], turn.id)
        if turn.sources:
            days = (long_date(date.fromtimestamp(result.at)) for result in turn.all(ToolFinished))
            st.caption(f"Read on {' and '.join(dict.fromkeys(days))}.")
        with st.container(horizontal=True, vertical_alignment="center"):
            if turn.ended and not is_complete(turn, conversation.turns):
                _button(
                    "Resume", "resume", conversation, turn, lambda: resumed(state.setup(), turn)
                )
            draw_save(conversation, turn)
            draw_hand_in(conversation, turn)
    if beside is not None:
        with beside, st.container(key=f"trace-{turn.id}", gap="xsmall"):
            tokens = tokens_of(turn, conversation.turns)
            st.caption(joined("**Workings**", counted(tokens, "token") if tokens else None))
            _draw_sections(conversation, turn)


def _draw_sections(conversation: Conversation, report: Turn) -> None:
    """Until there is a report, each finished answer shows under its question."""
    turns = [
        Turn(list(turn.events)) if not turn.ended else turn for turn in list(conversation.turns)
    ]
    for number, section in enumerate(sections_of(report, turns)):
        found = section.best.report if section.best and section.state == "found" else None
        in_doubt = found and found.verdict in ("unsure", "flagged")
        if report.ended:
            for turn in section.tries:  # an imported one is checked again here
                if turn.answer and not turn.report:
                    state.report(turn, [])
        label = joined(
            f"**{safe.literal(section.question)}**",
            found.verdict if found and in_doubt else section.state,
            "added by a finding" if section.added else None,
        )

        def body(number: int = number, section: Section = section) -> None:
            _draw_section(conversation, report, number, section)

        draw_panel(
            label, ICONS[section.state], f"{mark_of(report).id}-section-{number}", body, "compact"
        )
        if found and not report.answer:
            draw_answer(found)
            safe.html(retrieved_html(quote.source for quote in found.cited))


def _draw_section(conversation: Conversation, report: Turn, number: int, section: Section) -> None:
    for turn in section.tries:
        if mark_of(turn).role == "rewrite":
            st.caption("**Sent back, to be answered from evidence**")
        elif turn.question != section.question:
            st.caption(f"**Reworded:** {safe.literal(turn.question)}")
        shown = as_in_report(turn, report) if report.answer else turn
        draw_trace(shown, turn.id, live=not turn.ended)
        if turn.ended and turn.ended.error:
            safe.error(turn.ended.error)
    if not section.tries:
        st.caption("Not started yet.")
    if report.answer:
        key = f"{report.id}-{number}"
        st.text_input("Question", section.question, key=f"{key}-question")

        def again() -> Turn:
            question = str(state.widget(f"{key}-question"))
            return redone(state.setup(), report, conversation.turns, number, question)

        _button("Redo this section", "refresh", conversation, report, again, f"-{number}")


def _button(
    label: str,
    icon: str,
    conversation: Conversation,
    turn: Turn,
    make: Callable[[], Turn],
    key: str = "",
) -> None:
    st.button(
        label,
        icon=f":material/{icon}:",
        type="secondary" if key else "primary",
        size="small" if key else "medium",
        disabled=bool(conversation.run),
        key=f"{turn.id}-{icon}{key}",
        on_click=or_toast,
        args=(lambda: start_research(conversation, make()),),
    )
