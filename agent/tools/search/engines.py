"""Public search engines, read by the ddgs package. They need no key.

Each is asked on its own, because ddgs keeps only the last error of a group.
"""

from functools import partial

from agent.settings import Settings
from agent.tools.search.backend import (
    MAX_RESULTS,
    Backend,
    BackendError,
    Found,
    Query,
    web_results,
)
from agent.tools.web.deadline import before

REQUEST_SECONDS = 5


def _search(category: str, engine: str, query: Query, _: Settings, deadline: float) -> Found:
    from ddgs import DDGS
    from ddgs.engines import ENGINES
    from ddgs.exceptions import DDGSException, TimeoutException

    # Asked for an engine that it has dropped, ddgs would use all the others, safe or not.
    if engine not in ENGINES[category]:
        raise BackendError("is not offered by the installed ddgs")
    client = DDGS(timeout=REQUEST_SECONDS)
    ask = partial(
        client.news if category == "news" else client.text,
        query.text,
        backend=engine,
        safesearch="on",
        timelimit=query.recency and query.recency[0],
        max_results=MAX_RESULTS,
    )
    try:
        rows = before(deadline, ask)
    except TimeoutException:
        raise TimeoutError from None
    except DDGSException as error:
        if str(error).startswith(("ConnectError", "DNSError")):
            raise BackendError("could not be reached") from None
        rows = []
    found = web_results(
        (row["title"], row.get("href") or row.get("url"), row["body"], row.get("date"))
        for row in rows
    )
    if not found.sources:
        # ddgs raises the same error for an empty page of results as for HTTP 403 or 429.
        raise BackendError("either blocked the search or found nothing")
    return found


# Those with safe search come first.
TEXT = [
    Backend("Startpage", partial(_search, "text", "startpage"), safe=True),
    Backend("DuckDuckGo", partial(_search, "text", "duckduckgo"), safe=False),
    Backend("Yahoo", partial(_search, "text", "yahoo"), safe=False),
]
# Bing News is left out: ddgs reads its "3 hours ago" as three days ago.
NEWS = [
    Backend("DuckDuckGo News", partial(_search, "news", "duckduckgo"), safe=True),
    Backend("Yahoo News", partial(_search, "news", "yahoo"), safe=False),
]
