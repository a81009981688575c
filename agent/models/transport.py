"""HTTP through the `openai` package, in a form that Stop can interrupt at any moment.

A thread that is blocked on a socket cannot be interrupted, but an asyncio task can be cancelled,
and that closes its connection, which is what makes a local server stop generating. So requests
run as tasks on one background thread, and the caller reads what they receive from a queue.
"""

import asyncio
import ssl
import threading
import time
from collections.abc import Callable, Generator
from contextlib import closing
from functools import cache
from queue import Empty, SimpleQueue
from threading import Event as Flag
from typing import Any

from agent.events import Json
from agent.models.base import Stopped
from agent.models.endpoint import Endpoint
from agent.models.failures import Failure

CONNECT_SECONDS = 10
# Keep-alive comments show that a server is at work, but not for ever.
KEEP_ALIVE_TIMEOUTS = 5
_PLAIN_HEADERS = (
    "host",
    "accept",
    "accept-encoding",
    "content-type",
    "content-length",
    "user-agent",
)
_END = object()


def exchange(
    endpoint: Endpoint, url: str, body: Json | None, stop: Flag, timeout: float
) -> Generator[Any, None, None]:
    """POST `body`, or GET without one. Yields each event of a stream, or the one JSON reply."""
    if stop.is_set():
        raise Stopped
    inbox: SimpleQueue[Any] = SimpleQueue()
    headers = endpoint.headers(listing=url.endswith("/models"))
    request = _request(endpoint, headers, url, body, timeout, inbox.put)
    task = asyncio.run_coroutine_threadsafe(request, _event_loop())
    task.add_done_callback(lambda _: inbox.put(_END))
    # A first request also imports the client, which can take longer than a short timeout.
    patience = CONNECT_SECONDS + timeout * KEEP_ALIVE_TIMEOUTS
    heard = time.monotonic()
    try:
        while not stop.is_set():
            try:
                item = inbox.get(timeout=0.05)
            except Empty:
                if time.monotonic() - heard > patience:
                    raise Failure("silent") from None
                continue
            if item is _END:
                if failure := task.result():
                    raise failure
                return
            yield item
            heard = time.monotonic()
        raise Stopped
    finally:
        task.cancel()


def fetch(
    endpoint: Endpoint, url: str, stop: Flag, timeout: float, body: Json | None = None
) -> Any:
    with closing(exchange(endpoint, url, body, stop, timeout)) as replies:
        return next(replies, None)


@cache
def _event_loop() -> asyncio.AbstractEventLoop:
    loop = asyncio.new_event_loop()
    threading.Thread(target=loop.run_forever, name="model-requests", daemon=True).start()
    return loop


@cache
def _certificates() -> ssl.SSLContext:
    import httpx2

    return httpx2.create_ssl_context()


async def _request(
    endpoint: Endpoint,
    headers: dict[str, str],
    url: str,
    body: Json | None,
    timeout: float,
    deliver: Callable[[Any], None],
) -> Failure | None:
    """Returns its failure, because a raised one would carry along errors that quote the key."""
    import httpx2
    import openai

    async def identify(request: httpx2.Request) -> None:
        # The package adds headers from OPENAI_* variables whatever the address, so only ours stay.
        for name in [name for name in request.headers if name not in _PLAIN_HEADERS]:
            del request.headers[name]
        request.headers.update(headers)
        if endpoint.query:  # sent, but kept out of the URL, which the library logs
            request.extensions["target"] = request.url.raw_path + f"?{endpoint.query}".encode()

    try:
        http = httpx2.AsyncClient(
            verify=_certificates(),
            follow_redirects=False,
            trust_env=not endpoint.on_this_machine,  # a proxy cannot reach this machine's servers
            event_hooks={"request": [identify]},
        )
        async with openai.AsyncOpenAI(
            api_key="unused",
            base_url=endpoint.url,
            http_client=http,
            max_retries=0,  # its own waits are invisible, and it retries billing errors
            timeout=httpx2.Timeout(timeout, connect=CONNECT_SECONDS),
        ) as client:
            if body is None:
                deliver((await client.get(url, cast_to=httpx2.Response)).json())
                return None
            events = await client.post(
                url, body=body, cast_to=object, stream=True, stream_cls=openai.AsyncStream[object]
            )
            kind = events.response.headers.get("content-type", "")
            if "json" in kind or "html" in kind:  # the server did not stream
                await events.response.aread()
                deliver(events.response.json())
                return None
            try:
                async for event in events:
                    deliver(event)
            except ValueError:  # half an event
                return Failure("cut")
    except openai.APIStatusError as error:
        return Failure("refused", error.body, error.status_code, dict(error.response.headers))
    except (openai.APIConnectionError, httpx2.RequestError) as error:
        cause = error.__cause__ if isinstance(error, openai.APIError) else error
        if isinstance(cause, httpx2.ConnectError | httpx2.ConnectTimeout | httpx2.ProxyError):
            return Failure("unreachable", str(cause))
        return Failure("silent" if isinstance(cause, httpx2.TimeoutException) else "cut")
    except openai.APIError as error:  # an error event in the middle of a stream
        return Failure("refused", error.body)
    except (httpx2.InvalidURL, OSError, ImportError):  # or a SOCKS proxy, which needs a package
        return Failure("unreachable")
    except ValueError:  # not JSON
        return Failure("unreadable")
    return None
