"""Score the agent on a file of questions."""
