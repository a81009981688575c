"""Turns and conversations as files to take away."""
