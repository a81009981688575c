"""The replies that are allowed, in llama.cpp's GBNF. It then writes nothing else."""

import json
from collections.abc import Sequence

from agent.events import Json
from agent.protocols.actions.lines import ANSWER, SQL, THINK, Action

# Lines are bounded because a lost model repeats itself, for minutes on a processor.
_COMMON = r"""
reasoning ::= "<think>" ([^<] | "<" [^/])* "</think>" [ \n]*
line ::= [^ \n{] [^\n]{0,500}
unlabelled ::= [^ \n:]{1,80} (" " [^\n]{0,160})?
clause ::= ([^.\n] | [A-Z0-9] "." [ 0-9A-Z]){1,100}
lines ::= (" " line | "\n" unlabelled) ("\n" unlabelled){0,15}
string ::= "\"" ([^"\\\n] | "\\" ["\\/bfnrtu])* "\""
sql ::= "\"" ([^"\\\n] | [ (.] "\"" [^"\\\n{}]+ "\"")+ "\""
number ::= "-"? [0-9]+ ("." [0-9]+)? ([eE] [-+]? [0-9]+)?
integer ::= "-"? [0-9]+
boolean ::= "true" | "false"
array ::= "[" (value (", " value)*)? "]"
object ::= "{" (string ": " value (", " string ": " value)*)? "}"
value ::= string | number | boolean | array | object | "null"
"""
_TYPES = ("string", "number", "integer", "boolean", "array", "object")


def grammar(
    actions: Sequence[Action], may_answer: bool, think: bool = False, points: bool = False
) -> str:
    rules = {f"call{index}": _call(action) for index, action in enumerate(actions)}
    replies = list(rules)
    look_ups = [n for n, a in zip(rules, actions, strict=True) if a.traits.kind == "retrieves"]
    if look_ups:  # they do not depend on each other, so two can go in one reply
        rules["look-up"] = " | ".join(look_ups)
        replies = [name for name in replies if name not in look_ups]
        replies.append(r'look-up ("\n" look-up)?')
    if may_answer and points:
        replies.append(rf'"{ANSWER}:" ("\n- " [^\n]+)+')
    elif may_answer:
        replies.append(rf'"{ANSWER}:" [ \n] [^\x00]+')
    thought = rf'"{THINK}: I need " clause ". " clause ".\n"' if think else ""
    rules = {"root": f"reasoning? {thought} ({' | '.join(replies)})", **rules}
    return "\n".join(f"{name} ::= {rule}" for name, rule in rules.items()) + _COMMON


def one_line(endings: Sequence[str]) -> str:
    """Any line, but one that starts with one of these ends there."""
    starts = sorted({each[:at] for each in endings for at in range(len(each))})
    others = []
    for start in starts:
        following = "".join(sorted({e[len(start)] for e in endings if e.startswith(start)}))
        others.append(f"{_literal(start)} [^\\n{following}]")
    ended = " | ".join(map(_literal, endings))
    return f"root ::= reasoning? ({ended} | ({' | '.join(others)}) [^\\n]*){_COMMON}"


def exactly(action: Action, text: str) -> str:
    return f"root ::= reasoning? {_literal(f'{action.name}: {text}')}{_COMMON}"


def starting_with(action: Action, start: str) -> str:
    return f"root ::= reasoning? {_literal(f'{action.name}: {start}')} line{_COMMON}"


def _call(action: Action) -> str:
    forms = []
    if action.text_parameter:
        forms.append("lines" if action.takes_lines else '" " line')
    if not forms or len(action.parameters["properties"]) > 1:
        forms.append(f'" " {_arguments(action.parameters)}')
    return f"{_literal(action.name + ':')} ({' | '.join(forms)})"


def _arguments(parameters: Json) -> str:
    """The required ones in order, then any of the others."""
    pairs = {
        name: f"{_literal(json.dumps(name, ensure_ascii=False) + ': ')} {_value(name, schema)}"
        for name, schema in parameters.get("properties", {}).items()
    }
    required = [pairs.pop(name) for name in parameters.get("required", ()) if name in pairs]
    inside = ' ", " '.join(required)
    if pairs:
        other = f"({' | '.join(pairs.values())})"
        more = f'(", " {other}){{0,{len(pairs)}}}'
        inside = f"{inside} {more}" if required else f"({other} {more})?"
    return f'"{{" {inside} "}}"'


def _value(name: str, schema: Json) -> str:
    if name == SQL and schema.get("type") == "string":
        return "sql"
    if choices := schema.get("enum"):
        return f"({' | '.join(_literal(json.dumps(c, ensure_ascii=False)) for c in choices)})"
    return str(schema["type"]) if schema.get("type") in _TYPES else "value"


def _literal(text: str) -> str:
    return json.dumps(text, ensure_ascii=False)
