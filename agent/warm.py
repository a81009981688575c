"""Load the built-in model and have it read its fixed prompts, while the user is still typing."""

from agent.job import Setup


def warm(setup: Setup) -> None:
    """Returns at once."""
