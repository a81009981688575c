"""Many people on one server: who each one is, what they may use, and whose turn it is."""
