"""Trace an answer's numbers, citations and links to their evidence, with no model call."""
