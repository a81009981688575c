"""The json protocol: for small models, one narrow question at a time. Start at `protocol.py`."""

from agent.protocols.guided.protocol import Guided

__all__ = ["Guided"]
