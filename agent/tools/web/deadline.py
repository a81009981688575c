"""A limit on total time. A library's timeout only limits each silence within a request."""

import threading
import time
from collections.abc import Callable
from concurrent.futures import Future
from typing import TypeVar

T = TypeVar("T")


def seconds_left(deadline: float) -> float:
    """Raises TimeoutError once `deadline`, a `time.monotonic()` value, has passed."""
    left = deadline - time.monotonic()
    if left <= 0:
        raise TimeoutError
    return left


def before(deadline: float, work: Callable[[], T]) -> T:
    """What `work` returns or raises. Raises TimeoutError at the deadline, and leaves it behind."""
    left = seconds_left(deadline)
    future: Future[T] = Future()

    def run() -> None:
        try:
            future.set_result(work())
        except Exception as error:
            future.set_exception(error)

    # A daemon, unlike an executor's thread, does not keep the program from ending.
    threading.Thread(target=run, daemon=True).start()
    return future.result(left)
