"""A turn told as scenes. No scene gives away the next, and none shows what did not happen."""

from dataclasses import dataclass
from typing import Literal

from agent.events import (
    FilesDescribed,
    ModelReplied,
    ModelRequested,
    ProtocolSwitched,
    ReplyRejected,
    ToolFinished,
    ToolStarted,
    TurnEnded,
    TurnStarted,
    Waiting,
)
from agent.turn import Step, Turn
from agent.view.marks import call_text

Actor = Literal["user", "code", "model", "tools"]

RESULTS = {
    "ok": "The tool returns its result.",
    "error": "The tool fails. Its error is a result like any other.",
    "timeout": "The tool takes too long, so our code stops waiting.",
}
NOT_RUN = {
    "repeated": "That call was made before, so it is not run again.",
    "refused": "The call is refused, so the tool does not run.",
    "stopped": "The turn ends before the call has a result.",
}
ENDINGS = {
    "answered": "Our code shows the answer, and checks it against the evidence.",
    "step_limit": "The step limit ends the turn.",
    "stopped": "The user stops the turn.",
    "failed": "The turn fails.",
    "interrupted": "The turn is interrupted.",
}


@dataclass(frozen=True)
class Scene:
    sender: Actor
    receiver: Actor
    caption: str
    text: str = ""  # what is sent
    note: str = ""
    edited: bool = False
    fault: str | None = None


def scenes(turn: Turn) -> list[tuple[Scene, Turn]]:
    """Each scene, with the turn as far as it had got. The last has the verdict, once it comes."""
    steps = {step.call.id: step for step in turn.steps}
    told = []
    for end, event in enumerate(turn.events, 1):
        so_far = turn if isinstance(event, TurnEnded) else Turn(turn.events[:end])
        if isinstance(event, ToolStarted) and why_not_run(steps[event.call.id], turn):
            continue  # it never reached a tool, as the scene of its result will say
        if scene := _scene(event, so_far):
            told.append((scene, so_far))
    return told


def why_not_run(step: Step, turn: Turn) -> str | None:
    """None for a call whose result, if it has one, came from a tool."""
    if not step.result or step.result.edited:
        return None
    if step.result.outcome in NOT_RUN:
        return NOT_RUN[step.result.outcome]
    if all(tool["name"] != step.call.tool for tool in turn.started.tools):
        return "There is no such tool, so nothing runs."
    return None


def _scene(event: object, turn: Turn) -> Scene | None:
    match event:
        case TurnStarted():
            files = f"Attached: {', '.join(event.attachments)}" if event.attachments else ""
            return Scene("user", "code", "The user asks a question.", event.question, files)
        case FilesDescribed():
            note = "This will go to the model with the question. The files themselves will not."
            return Scene("code", "code", "Our code describes the files.", event.text, note)
        case ModelRequested():
            return _request(event, turn)
        case ModelReplied():
            return _reply(event, turn)
        case ToolStarted() if turn.started.by_workings:
            caption = "Our code adds a step to this turn, without asking a model."
            note = (
                "A section made this call, in a turn of its own." if turn.started.research else ""
            )
            return Scene("code", "tools", caption, call_text(event.call), note)
        case ToolFinished() if turn.started.by_workings:
            return Scene("tools", "code", "This is its result.", event.text)
        case ToolStarted():
            caption = "Our code takes the call to the tool."
            if event.edited:
                caption = "A person changes the arguments before the tool runs."
            note = "The model cannot run anything. It only writes text."
            return Scene("code", "tools", caption, call_text(event.call), note, event.edited)
        case ToolFinished():
            return _result(event, turn)
        case ReplyRejected():
            why = "The answer fails the checks"
            if event.cause == "format":
                why = "The reply cannot be read"
            return Scene("code", "code", f"{why}, so our code objects.", event.correction)
        case ProtocolSwitched():
            return Scene("code", "code", f"Our code changes to the {event.to} protocol.", event.why)
        case Waiting():
            return Scene("code", "code", "Our code has to wait.", event.why, fault=event.fault)
        case TurnEnded():
            return Scene("code", "user", ENDINGS[event.status])
    return None


def _request(request: ModelRequested, turn: Turn) -> Scene:
    """Told from what the request holds, so that it suits any protocol, past or future."""
    before = turn.events[-2]
    names = ", ".join(tool["name"] for tool in turn.started.tools)
    task = f"Its task: {request.purpose[:1].lower()}{request.purpose[1:]}."
    match request.response_schema:
        case {"properties": {"action": {"enum": list(actions)}}}:
            task += f" It must pick one of: {', '.join(map(str, actions))}."
    if turn.open_calls:
        caption = "The result is too long, so our code shows it to the model part by part."
        return Scene("code", "model", caption, request.purpose)
    if isinstance(before, ReplyRejected):
        caption = "The objection goes to the model, for another try."
        return Scene("code", "model", caption, before.correction)
    if isinstance(before, ToolFinished):
        note = f"The model remembers nothing, so the question is sent again with it. {task}"
        return Scene("code", "model", "The result goes back to the model.", _results(turn), note)
    if len(turn.all(ModelRequested)) > 1:
        return Scene("code", "model", "Our code asks the model again.", turn.question, task)
    if not names:
        caption = "The question goes to the model, with no tools."
        return Scene("code", "model", caption, turn.question)
    if request.tools or turn.protocol == "react":  # which lists the tools in its prompt
        caption = "The question and the tool list go to the model."
        return Scene("code", "model", caption, turn.question, f"Tools: {names}")
    return Scene("code", "model", "The question goes to the model.", turn.question, task)


def _results(turn: Turn) -> str:
    replies = [reply for reply in turn.all(ModelReplied) if reply.calls]
    ids = {call.id for reply in replies[-1:] for call in reply.calls}
    return "\n\n".join(result.text for result in turn.all(ToolFinished) if result.call_id in ids)


def _reply(reply: ModelReplied, turn: Turn) -> Scene:
    if reply.answer is not None:
        return Scene("model", "code", "The model answers.", reply.answer)
    if reply.aside:
        return Scene("model", "code", "The model picks the sentences that it needs.", reply.text)
    if not reply.calls:
        caption = "The model replies, with no call and no answer."
        return Scene("model", "code", caption, reply.text or reply.thought)
    calls = "\n".join(map(call_text, reply.calls))
    if reply.reason:
        return Scene("model", "code", reply.reason, reply.text, f"Our code runs {calls}")
    wanted = "a tool" if len(reply.calls) == 1 else f"{len(reply.calls)} tools at once"
    caption = f"The model asks for {wanted}."
    if turn.protocol != "native" and reply.text:
        return Scene("model", "code", caption, reply.text, f"Our code turns that into {calls}")
    thought = f"Its thought: {reply.thought}" if reply.thought else ""
    return Scene("model", "code", caption, calls, thought)


def _result(result: ToolFinished, turn: Turn) -> Scene:
    step = next(step for step in turn.steps if step.call.id == result.call_id)
    if why := why_not_run(step, turn):
        note = "" if result.outcome == "stopped" else f"The model will be told: {result.text}"
        return Scene("code", "code", why, call_text(step.call), note)
    note = f"From {step.call.tool}. This is all that the model will see of it."
    if result.edited:
        note = f"It takes the place of the result of {step.call.tool}."
        caption = "A person rewrites the result."
        return Scene("user", "code", caption, result.text, note, edited=True, fault=result.fault)
    sender: Actor = "code" if result.outcome == "timeout" else "tools"
    return Scene(sender, "code", RESULTS[result.outcome], result.text, note, fault=result.fault)
