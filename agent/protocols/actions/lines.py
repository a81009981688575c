"""An action is a label and its text, which costs far fewer tokens than a JSON call:

lookup: Keldby river
weather: {"city": "Oslo", "days": 3}
answer: The Keldby is 212 km long.
"""

import json
import re
from collections.abc import Sequence
from dataclasses import dataclass

from agent.events import Call, Json
from agent.models.base import Reply
from agent.prompts import actions as wording
from agent.protocols.base import Decision, Unreadable, whole_answer
from agent.protocols.reading import json_object, unfenced
from agent.protocols.written_calls import CallReader
from agent.results import Traits

ANSWER = "answer"
THINK = "think"
# A model quotes a column's name without escaping it, which would end a JSON string.
SQL = "sql"
_SQL_TEXT = re.compile(rf'(?<="{SQL}": ").*?(?="(?:, "\w+": |\s*\}}\s*\Z))')
_THOUGHT = re.compile(rf"(?i)\s*{THINK}:(.*)\n")


@dataclass(frozen=True)
class Action:
    """A tool, as this protocol sees it."""

    name: str
    parameters: Json
    traits: Traits

    @property
    def text_parameter(self) -> str | None:
        """The parameter that plain text goes to, if the tool needs only one, and that is text."""
        properties = self.parameters.get("properties", {})
        needed = self.parameters.get("required") or list(properties)
        if len(needed) != 1:
            return None
        schema = properties.get(needed[0], {})
        return needed[0] if schema.get("type") == "string" and "enum" not in schema else None

    @property
    def takes_lines(self) -> bool:
        return self.traits.kind == "computes"

    @property
    def is_a_query(self) -> bool:
        return self.traits.reads_files and self.takes_lines

    @property
    def is_a_search(self) -> bool:
        reads = self.traits.reads_files or self.text_parameter in (None, "url")
        return self.traits.kind == "retrieves" and not reads


def write(call: Call, actions: Sequence[Action]) -> str:
    for action in actions:
        if action.name == call.tool and list(call.arguments) == [action.text_parameter]:
            text = str(call.arguments[action.text_parameter or ""])
            return f"{call.tool}:\n{text}" if "\n" in text else f"{call.tool}: {text}"
    return f"{call.tool}: {json.dumps(call.arguments, ensure_ascii=False)}"


def read(reply: Reply, actions: Sequence[Action], other_forms: CallReader) -> Decision:
    """Generously, since only llama.cpp can be made to keep to the form."""
    by_name = {action.name: action for action in actions}
    calls: list[Call] = []
    for label, text in _sections(unfenced(reply.text), list(by_name)):
        if label in by_name:
            calls.append(_call(by_name[label], _before_next_call(text, list(by_name))))
        elif calls:
            break  # whatever follows a call was written without its result
        elif label == ANSWER:
            return Decision(answer=whole_answer(text, reply))
    if calls and not reply.truncated:
        return Decision(tuple(calls))
    whole_answer(reply.text, reply)  # it is neither empty nor cut off
    if re.match(r"[a-z]+_\w+:", reply.text):  # there is no such tool
        raise Unreadable(wording.bad_action(list(by_name)))
    return other_forms.read(reply)


def thought_in(text: str) -> str:
    line = _THOUGHT.match(text)
    return line[1].strip() if line else ""


def answer_so_far(text: str) -> str:
    label = re.match(rf"(?i)(?:\s*{THINK}:.*\n)?\s*{ANSWER}:\s*", text)
    return text[label.end() :] if label else ""


def bare_answer(reply: Reply) -> str:
    """Where nothing but an answer was asked for. It may put the label first all the same."""
    return whole_answer(answer_so_far(reply.text) or reply.text, reply)


def _sections(text: str, names: list[str]) -> list[tuple[str, str]]:
    """Each label with its text. An answer runs to the end, whatever labels it seems to hold."""
    tools = "".join(f"{re.escape(name)}|" for name in names)
    pattern = rf"^[*`]*({tools}(?i:{ANSWER}|result))[*`]*:\**"
    labels = list(re.finditer(pattern, text, re.MULTILINE))
    sections: list[tuple[str, str]] = []
    for label, following in zip(labels, [*labels[1:], None], strict=False):
        name = label[1] if label[1] in names else label[1].lower()
        if name == ANSWER:
            return [*sections, (name, text[label.end() :].strip())]
        end = following.start() if following else len(text)
        sections.append((name, text[label.end() : end].strip()))
    return sections


def _before_next_call(text: str, names: list[str]) -> str:
    """A model may run on into its next call, written as code. It can make that one afterwards."""
    return re.split(rf"\n(?:{'|'.join(map(re.escape, names))})\(", text)[0]


def _call(action: Action, text: str) -> Call:
    text = unfenced(text)
    escaped = _SQL_TEXT.sub(lambda sql: re.sub(r'(?<!\\)"', r'\\"', sql[0]), text)
    if text.startswith("{") and (arguments := json_object(escaped)) is not None:
        return Call(tool=action.name, arguments=arguments)
    if not action.parameters.get("properties"):
        return Call(tool=action.name, arguments={})
    if not text or not action.text_parameter:
        raise Unreadable(wording.needs_object(action.name, action.parameters))
    if not action.takes_lines:
        text = text.partition("\n")[0]
    return Call(tool=action.name, arguments={action.text_parameter: text.strip("` ")})
