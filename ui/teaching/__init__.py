"""The parts of the Inspect, Replay, Compare and Lab pages."""
