"""Workings: a chat agent that shows its workings. The loop is in `agent/loop.py`."""

from importlib import import_module
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from agent.api import Agent
    from agent.tools.base import ToolError, tool

__all__ = ["Agent", "ToolError", "tool"]
_MODULES = {"Agent": "agent.api", "ToolError": "agent.tools.base", "tool": "agent.tools.base"}


def __getattr__(name: str) -> object:
    # On first use, so that importing one small module does not import the whole program.
    if name in _MODULES:
        return getattr(import_module(_MODULES[name]), name)
    raise AttributeError(name)
