"""One request to a search service's JSON API."""

import time
from contextlib import suppress
from email.utils import parsedate_to_datetime
from typing import Any

import requests

from agent.events import Json
from agent.tools.search.backend import BackendError
from agent.tools.web.deadline import before, seconds_left

DEFAULT_WAIT = 60.0


class Refused(BackendError):
    def __init__(self, response: requests.Response) -> None:
        self.status = response.status_code
        self.wait = _seconds(response.headers.get("Retry-After", ""))
        what = "is limiting requests" if self.status == 429 else "refused the request"
        super().__init__(f"{what} (HTTP {self.status})")


def request_json(method: str, url: str, deadline: float, **options: Any) -> Json:
    """Errors never quote the request or the reply, since either may hold a key."""
    timeout = seconds_left(deadline)
    try:
        response = before(
            deadline, lambda: requests.request(method, url, timeout=timeout, **options)
        )
    except requests.Timeout:
        raise TimeoutError from None
    except ValueError:
        raise BackendError("has an address or key that is not valid. Check its settings") from None
    except requests.RequestException:
        raise BackendError("could not be reached") from None
    if response.status_code != 200:
        raise Refused(response)
    with suppress(ValueError):
        if isinstance(reply := response.json(), dict):
            return reply
    raise BackendError("did not answer in JSON. Check its address and the network")


def _seconds(retry_after: str) -> float:
    """Retry-After is a number of seconds or a date."""
    if retry_after.isdecimal():
        return float(retry_after)
    try:
        return max(0, parsedate_to_datetime(retry_after).timestamp() - time.time())
    except ValueError:
        return DEFAULT_WAIT
