"""Public search engines, read by the ddgs package. They need no key.

Each engine is called directly. `DDGS().text` keeps only the last engine's error, reports a block
as "No results found", and loses a page of news when one story has no summary.
"""

import os
from functools import partial

from agent.settings import Settings
from agent.tools.search.backend import Backend, BackendError, Found, Query, web_results
from agent.tools.web.deadline import before

REQUEST_SECONDS = 5


def _search(category: str, engine: str, query: Query, _: Settings, deadline: float) -> Found:
    from ddgs.engines import ENGINES
    from ddgs.exceptions import TimeoutException

    if engine not in ENGINES[category]:
        raise BackendError("is not offered by the installed ddgs")
    period = query.recency[0] if query.recency else None  # d, w, m or y
    try:
        client = ENGINES[category][engine](os.environ.get("DDGS_PROXY"), REQUEST_SECONDS)
        rows = before(
            deadline, lambda: client.search(query.text, safesearch="on", timelimit=period)
        )
    except (TimeoutException, TimeoutError):
        raise TimeoutError from None
    except Exception as error:  # a page that is not the expected one breaks a parser in any way
        if str(error).startswith(("ConnectError", "DNSError")):
            raise BackendError("could not be reached") from error
        raise BackendError("sent no readable page, and may have blocked the search") from error
    if rows is None:  # any status but 200
        raise BackendError("blocked the search or is out of order")
    found = web_results(
        (row["title"], row.get("href") or row.get("url"), row["body"], row.get("date"))
        for row in map(vars, rows)
    )
    if not found.sources:  # a robot check looks like a page without results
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
