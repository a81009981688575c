"""The one kind of error that users are shown."""


class WorkingsError(Exception):
    """Its message is a plain sentence that names the cause and says what to do next."""
