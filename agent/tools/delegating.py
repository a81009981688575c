"""Whether an outside tool may itself be a model, whose reply would be no evidence.

Nothing in a call says so for certain. A wrong guess costs a tick, and a missed one gives a tick to
whatever a model made up, so a call that hands over a request counts, unless it is a look-up.
"""

import re

from agent.events import Call

MIN_REQUEST_WORDS = 3

_A_MODEL = re.compile(
    r"agent|assistant|\b(?:llm|ai|ask|consult|expert|chat|sub ?task|task)\b|gpt|claude|gemini|llama"
    r"|delegat|hand ?off|transfer to|research|analyst|specialist|writer|translat|summari|complet"
)
_A_LOOK_UP = re.compile(
    r"search|look ?up|retriev|wiki|browse|visit|grep|sql|\b(?:fetch|read|get|find|query|list)\b"
)
_IN_CODE = re.compile(r"\w\(\s*(?:task|prompt)\s*=")
_FRAMED = re.compile(r"final answer from your managed agent|### 1\. Task outcome")
_A_REQUEST = re.compile(r"task|prompt|instructions?|request|messages?|goal|input|question")


def may_be_a_model(call: Call, result: str) -> bool:
    name = re.sub(r"[\W_]+|(?<=[a-z])(?=[A-Z])", " ", call.tool).lower()
    texts = {key: str(value) for key, value in call.arguments.items() if value}
    if _FRAMED.search(result) or any(map(_IN_CODE.search, texts.values())):
        return True
    worded = [key for key, text in texts.items() if _is_a_request(text)]
    handed_over = any(_A_REQUEST.fullmatch(key) for key in texts)
    if _A_MODEL.search(name):
        return bool(worded) or handed_over or "query" in texts or not _A_LOOK_UP.search(name)
    if _A_LOOK_UP.search(name) or not worded:
        return False
    is_prose = not result.lstrip().startswith(("{", "["))
    return any(_A_REQUEST.fullmatch(key) or (key == "query" and is_prose) for key in worded)


def _is_a_request(text: str) -> bool:
    """Words, and not code."""
    is_code = re.search(r"\w\(|^\w+ = |(?i:^select\b)", text, re.MULTILINE)
    return len(re.findall(r"[^\W\d]{2,}", text)) >= MIN_REQUEST_WORDS and not is_code
