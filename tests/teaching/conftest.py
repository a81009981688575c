from tests.support.stand_in import server  # noqa: F401
