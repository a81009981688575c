"""Limit guesses at a secret, without letting one student shut out the rest.

A class shares one address, so addresses tell nothing. A browser that keeps guessing is refused.
A script can pose as ever new browsers, so all guesses also pass in single file: that slows the
script to a crawl, and costs a classmate a moment.
"""

import time
from collections.abc import Callable

from cachetools import TTLCache

from agent.classroom.keys import plain, same
from agent.errors import WorkingsError

WRONG_PER_BROWSER = 5
REST_SECONDS = 60
SECONDS_PER_GUESS = 0.5
FREE_GUESSES = 60  # before anyone has to wait
LONGEST_WAIT = 30
UNGUESSABLE = 16  # characters; guesses at such a secret need no single file


class Guesses:
    def __init__(self, secret: str, clock: Callable[[], float] = time.monotonic) -> None:
        self._secret, self._clock = plain(secret), clock
        self._wrong: TTLCache[str, int] = TTLCache(10_000, REST_SECONDS, clock)
        self._pace = SECONDS_PER_GUESS if len(self._secret) < UNGUESSABLE else 0
        self._booked_until = 0.0

    def book(self, browser: str) -> float:
        """Seconds to wait before `is_right`. A right guess waits too, or haste would tell."""
        now = self._clock()
        if self._wrong.get(browser, 0) >= WRONG_PER_BROWSER:
            raise WorkingsError("Too many wrong tries. Wait a minute, then try again.")
        start = max(self._booked_until, now - FREE_GUESSES * self._pace)
        if start - now > LONGEST_WAIT:
            raise WorkingsError(
                "Too many people are guessing. Try again in a minute, or use the QR code's link."
            )
        self._booked_until = start + self._pace
        return max(start - now, 0)

    def is_right(self, browser: str, guess: str) -> bool:
        right = same(plain(guess), self._secret)
        if right:
            self._booked_until -= self._pace  # so that a whole school can join at once
        else:
            self._wrong[browser] = self._wrong.get(browser, 0) + 1
        return right
