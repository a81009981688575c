"""ReAct: the model writes Thought, Action and Action Input, and is given an Observation."""

import json
import re

from agent import prompts
from agent.events import Call, Json, ModelReplied
from agent.models.base import Reply
from agent.protocols.base import (
    Decision,
    Prompt,
    Protocol,
    Unreadable,
    View,
    transcript,
    whole_answer,
)
from agent.protocols.reading import by_position, json_object, unfenced, unquoted

_LABEL = re.compile(
    r"(?:^[ \t#>*`-]{0,8}(thought|action input|action|observation|final answer)"
    r"|(?-i:\b(Action Input|Action|Final Answer)))[ \d*]{0,4}:(?:\*\*)?",
    re.IGNORECASE | re.MULTILINE,
)


class React(Protocol):
    def prompt(self, view: View) -> Prompt:
        return transcript(
            view, _exchange, lambda reply: read(reply, view.tools), _visible, prompts.REACT
        )


def _exchange(reply: ModelReplied, results: list[str]) -> list[Json]:
    # Written from the parsed calls, so an observation that the model invented never goes back.
    lines = [f"Thought: {prompts.shortened(reply.thought, 500)}"] if reply.thought else []
    for call in reply.calls:
        lines += [f"Action: {call.tool}", f"Action Input: {json.dumps(call.arguments)}"]
    observations = "\n\n".join(f"Observation: {text}" for text in results)
    return [prompts.assistant("\n".join(lines)), prompts.user(observations)]


def _sections(text: str) -> list[tuple[str, str]]:
    """Labels with their text, up to an observation: from there on the model is inventing."""
    labels = list(_LABEL.finditer(text))
    sections = []
    for label, following in zip(labels, [*labels[1:], None], strict=False):
        name = (label[1] or label[2]).lower()
        if name == "observation":
            break
        end = following.start() if following and name != "final answer" else len(text)
        sections.append((name, text[label.end() : end].strip()))
        if name == "final answer":
            break
    return sections


def read(reply: Reply, tools: tuple[Json, ...]) -> Decision:
    text = unfenced(reply.text)
    sections = _sections(text)
    thought = next((body for name, body in sections if name == "thought"), "")
    calls = tuple(
        _call(body, sections[index + 1 :], tools)
        for index, (name, body) in enumerate(sections)
        if name == "action" and unquoted(body).lower() not in ("none", "n/a", "")
    )
    if calls and reply.truncated and "observation" not in text.lower():
        raise Unreadable(prompts.CUT_OFF)
    if calls:
        return Decision(calls, thought=thought)
    if sections and sections[-1][0] == "final answer":
        return Decision(answer=whole_answer(sections[-1][1], reply), thought=thought)
    if _LABEL.search(text):
        raise Unreadable(prompts.BAD_REACT)
    return Decision(answer=whole_answer(reply.text, reply))


def _call(action: str, following: list[tuple[str, str]], tools: tuple[Json, ...]) -> Call:
    name = re.search(r"\w+", action)
    if not name or not following or following[0][0] != "action input":
        raise Unreadable(prompts.BAD_REACT)
    given = following[0][1]
    if "{" in given and (arguments := json_object(given)) is not None:
        return Call(tool=name[0], arguments=arguments)
    bare = unquoted(unfenced(given).partition("\n")[0])
    return Call(tool=name[0], arguments=by_position(name[0], [bare] if bare else [], tools))


def _visible(text: str) -> str:
    sections = dict(_sections(text))
    return "" if "action input" in sections else sections.get("final answer", "")
