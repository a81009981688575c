"""The plainest protocol: the reply is just a call, such as search_web("Moon distance")."""

import ast
import json
import re
import warnings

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
from agent.protocols.reading import by_position, unfenced, unquoted

# A reply that is nothing but a call with quoted text is a call even if there is no such tool.
_LONE_CALL = re.compile(r"""\A(?!print\b)(\w+)\((?=(?:\w+=)?["'].*\)\Z)""")
MAX_CALL_CHARACTERS = 4000


class PlainCall(Protocol):
    def prompt(self, view: View) -> Prompt:
        return transcript(
            view,
            _exchange,
            lambda reply: read(reply, view.tools),
            lambda text: _visible(text, view.tools),
            prompts.CALL,
        )


def _exchange(reply: ModelReplied, results: list[str]) -> list[Json]:
    written = [
        f"{call.tool}({', '.join(f'{k}={json.dumps(v)}' for k, v in call.arguments.items())})"
        for call in reply.calls
    ]
    shown = [f"Result of {c.tool}:\n{text}" for c, text in zip(reply.calls, results, strict=True)]
    return [prompts.assistant("\n".join(written)), prompts.user("\n\n".join(shown))]


def _opening(tools: tuple[Json, ...]) -> re.Pattern[str]:
    names = "|".join(re.escape(schema["name"]) for schema in tools) or "(?!)"
    return re.compile(rf"\b({names})\(")


def read(reply: Reply, tools: tuple[Json, ...]) -> Decision:
    text = unfenced(reply.text)
    calls: list[Call] = []
    thought, position = "", 0
    while found := _opening(tools).search(text, position) or _LONE_CALL.search(text, position):
        if not calls:
            thought = text[: found.start()].strip("`\"' \n")
        positional, named, length = _arguments(text[found.end() :][:MAX_CALL_CHARACTERS])
        arguments = by_position(found[1], positional, tools) | named
        calls.append(Call(tool=found[1], arguments=arguments))
        position = found.end() + length
    if calls:
        return Decision(tuple(calls), thought=thought)
    return Decision(answer=whole_answer(reply.text, reply))


def _arguments(rest: str) -> tuple[list[object], Json, int]:
    """Read the arguments that follow an opening bracket. Parsed as Python, and never run."""
    for end in (match.start() for match in re.finditer(r"\)", rest)):
        source = f"f({rest[:end]})"
        try:
            with warnings.catch_warnings(action="ignore"):  # about backslashes in LaTeX
                node = ast.parse(source, mode="eval").body
        except (SyntaxError, ValueError, RecursionError, MemoryError):
            continue
        if isinstance(node, ast.Call):
            named = {k.arg: _value(k.value, source) for k in node.keywords if k.arg}
            positional = [_value(argument, source) for argument in node.args]
            if len(positional) == 1 and isinstance(positional[0], dict):
                return [], positional[0], end + 1
            if not re.search(r"\d,\d{3}\b", source) or any(q in source for q in "\"'"):
                return positional, named, end + 1
            break  # an unquoted 1,000 is one number, not two arguments
    # Not Python: take the line up to its last bracket as one piece of text.
    inside, bracket, _ = rest.partition("\n")[0].rpartition(")")
    if not bracket:
        raise Unreadable(prompts.BAD_CALL)
    return [unquoted(inside)], {}, len(inside) + 1


def _value(node: ast.expr, source: str) -> object:
    written = ast.get_source_segment(source, node) or ""
    if isinstance(node, ast.Constant) and isinstance(node.value, str):
        # Python would read the \t of \times as a tab.
        return unquoted(written) if re.search(r"\\(?:frac|times|binom)", written) else node.value
    try:
        return json.loads(json.dumps(ast.literal_eval(node)))
    except (ValueError, TypeError):
        return written  # such as calculate(2 + 2), without quotes


def _visible(text: str, tools: tuple[Json, ...]) -> str:
    """Hold back the last word, as it may turn out to be the start of a call."""
    return "" if _opening(tools).search(text) else text.rpartition(" ")[0]
