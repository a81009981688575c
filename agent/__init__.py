"""Workings: a chat agent that shows its workings. The loop is in `agent/loop.py`."""

from typing import TYPE_CHECKING

from agent.tools.base import ToolError, tool

if TYPE_CHECKING:
    from agent.api import Agent

__all__ = ["Agent", "ToolError", "tool"]


def __getattr__(name: str) -> object:
    # On first use, so that importing one small module does not import the whole program.
    if name == "Agent":
        from agent.api import Agent

        return Agent
    raise AttributeError(name)
