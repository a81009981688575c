"""Trace an answer's numbers, citations and links to their evidence. Start at `check.py`."""

from agent.checks.check import attach_citations, check_answer, check_turn
from agent.checks.links import passage_link
from agent.checks.report import Citation, Claim, Flag, Link, Number, Origin, Quote, Report
from agent.checks.support import Support, support

__all__ = [
    "Citation",
    "Claim",
    "Flag",
    "Link",
    "Number",
    "Origin",
    "Quote",
    "Report",
    "Support",
    "attach_citations",
    "check_answer",
    "check_turn",
    "passage_link",
    "support",
]
