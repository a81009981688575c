"""The smallest complete agent: one tool, one round trip, each stage printed.

python examples/round_trip.py
"""

import json

from agent import Agent, tool
from agent.events import ModelReplied, ModelRequested, ToolFinished, ToolStarted, TurnEnded


@tool
def add(a: int, b: int) -> int:
    """Add two whole numbers."""
    return a + b


print("The model is told about the tool:", json.dumps(add.schema))

for event in Agent(tools=[add]).stream("Add 1234 and 5678."):
    match event:
        case ModelRequested():
            print("Our code asks the model:", event.purpose)
        case ModelReplied():
            print("The model replies:", event.text or [call.tool for call in event.calls])
        case ToolStarted():
            print("Our code runs:", event.call.tool, event.call.arguments)
        case ToolFinished():
            print("The result goes back:", event.text)
        case TurnEnded():
            print("The answer:", event.answer or event.error)
