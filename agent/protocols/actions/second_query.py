"""When the model's first query has a plain fault, have it write the query again.

Told of the fault, it writes the same one. So that is hidden, and the grammar starts the new one.
"""

from dataclasses import dataclass

from agent.checks.query_doubts import WrongStep, wrong_steps
from agent.events import ModelReplied
from agent.protocols.actions.choices import on_offer
from agent.protocols.actions.lines import Action
from agent.protocols.base import View

SECOND_QUERY = "Write the query again"  # the purpose of that request


@dataclass(frozen=True)
class FaultyQuery:
    reply: ModelReplied
    action: Action
    fault: WrongStep


def faulty_query(view: View) -> FaultyQuery | None:
    turn = view.turn
    reply = next((each for each in turn.all(ModelReplied) if each.calls), None)
    if not (reply and len(reply.calls) == 1 and turn.steps):
        return None
    step = turn.steps[0]
    action = next((a for a in on_offer(view) if a.name == step.call.tool and a.is_a_query), None)
    rows = step.result and step.result.table
    fault = next(wrong_steps(turn.question, rows), None) if rows and not step.edited else None
    return FaultyQuery(reply, action, fault) if action and fault else None
