"""The ways of asking a model to use tools."""

from agent.protocols.base import Protocol
from agent.protocols.call import PlainCall
from agent.protocols.guided import Guided
from agent.protocols.native import Native
from agent.protocols.react import React

PROTOCOLS: dict[str, Protocol] = {
    "native": Native(),
    "json": Guided(),
    "react": React(),
    "call": PlainCall(),
}
CHOICES = ("auto", *PROTOCOLS)
