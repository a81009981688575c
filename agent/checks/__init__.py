"""Hold an answer against its evidence. Start at `check.py`."""

from agent.checks.check import check_turn, objection_to, record_check, trace_turn
from agent.checks.drafts import shortfalls
from agent.checks.entailment import download_checker

__all__ = [
    "check_turn",
    "download_checker",
    "objection_to",
    "record_check",
    "shortfalls",
    "trace_turn",
]
