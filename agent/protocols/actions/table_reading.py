"""When the model's queries come to nothing, fetch the rows that matter and have it read them.

It cannot mend a query whose conditions it made up, but it can often find the answer by eye.
That is no way to count or to rank, so the answer is never ticked.
"""

import re

from agent.checks.query_doubts import invented_picks
from agent.events import Call, Json, ModelReplied, ToolFinished
from agent.models.base import Reply
from agent.prompts import actions as wording
from agent.protocols.actions import close_reading
from agent.protocols.actions.choices import has_failed, on_offer
from agent.protocols.actions.hesitations import SHAKY_CALL, sureness
from agent.protocols.actions.lines import SQL, bare_answer
from agent.protocols.base import Decision, View
from agent.text.languages import may_be_english
from agent.text.sentences import questions_in
from agent.tools.tables.schema import ORDERED_AS_TEXT
from agent.turn import Step, Turn

TABLE_READING = "Answer from the rows alone"  # the purpose of that request
FEW_CELLS = 50
_COUNTS = re.compile(r"(?i)\bcount\w*\(")
_TEXT = re.compile("'|= \"")
_SUMS_UP = re.compile(r"(?i)\b(?:sum|avg|median|min|max)\(|\border by\b")


def instead_of(decision: Decision, view: View) -> Decision:
    """What to do when the model answers from such a query, or only repeats it."""
    turn = view.turn
    queries = {action.name for action in on_offer(view) if action.is_a_query}
    only_queried = turn.steps and all(s.call.tool in queries and _ran(s) for s in turn.steps)
    if not (only_queried and view.context and may_be_english(turn.question)) or was_tried(turn):
        return decision
    tried = [step.call.arguments for step in turn.steps]
    has_a_new_idea = any(call.arguments not in tried for call in decision.calls)
    if has_a_new_idea or len(questions_in(turn.question)) > 1 or not _came_to_nothing(turn):
        return decision
    from agent.tools.tables import relevant_rows  # it imports pyarrow

    if not relevant_rows.are_plain(view.context):
        return decision  # the file may be at fault, and then the answer must say how
    if not view.must_answer and (sql := relevant_rows.query(view.context, str(tried))):
        call = Call(tool=turn.steps[0].call.tool, arguments={SQL: sql})
        return Decision(calls=(call,), reason=wording.READING_ROWS)
    return decision if any(step.ok for step in turn.steps) else Decision(answer=wording.NO_QUERY)


def _ran(step: Step) -> bool:
    """As the model wrote it, with no person or lesson stepping in."""
    if not step.result or step.edited or step.result.fault:
        return False
    return step.result.outcome in ("ok", "error", "repeated")


def _came_to_nothing(turn: Turn) -> bool:
    step = next((step for step in reversed(turn.steps) if step.ok), None)
    if not (step and step.result and (rows := step.result.table)):
        return not step
    if _COUNTS.search(rows.query) and rows.rows:
        return False
    is_made_up = any(invented_picks(turn.question, rows))
    if has_failed(step.result):  # if it has only the user's numbers, there really are none
        return is_made_up or bool(_TEXT.search(rows.query))
    if any(ORDERED_AS_TEXT in caveat for caveat in rows.caveats):
        return True
    writer = next(reply for reply in turn.all(ModelReplied) if step.call in reply.calls)
    return not _SUMS_UP.search(rows.query) and (is_made_up or sureness(writer) < SHAKY_CALL)


def was_tried(turn: Turn) -> bool:
    return any(reply.reason == wording.READING_ROWS for reply in turn.all(ModelReplied))


def is_wanted(turn: Turn) -> bool:
    reply, last = turn.last(ModelReplied), turn.events[-1]
    has_rows = isinstance(last, ToolFinished) and last.sources
    return bool(reply and reply.reason == wording.READING_ROWS and has_rows)


def messages(view: View) -> tuple[Json, ...]:
    """A model loses its place among columns, so each cell of a few rows is given its heading."""
    head, _, *rows = view.turn.all(ToolFinished)[-1].sources[0].passage.split("\n")
    head = re.sub(r" \(column \d+\)", "", head)  # by eye, twins are told apart by their neighbours
    names, *cells = (line[2:-2].split(" | ") for line in (head, *rows))
    lines = [" | ".join(row) for row in (names, *cells)]
    if len(names) * len(cells) <= FEW_CELLS:
        lines = ["; ".join(map(": ".join, zip(names, row, strict=True))) for row in cells]
    return close_reading.request_about(view, "\n".join(lines), "")


def read(reply: Reply) -> Decision:
    answer = bare_answer(reply)
    return Decision(answer=wording.NOT_IN_THE_TABLE if close_reading.gives_up(answer) else answer)
