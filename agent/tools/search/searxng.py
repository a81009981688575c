"""A SearXNG server, at WORKINGS_SEARXNG_URL."""

import re

from agent.settings import Settings
from agent.tools.search.backend import BackendError, Found, Query, web_results
from agent.tools.search.service import Refused, request_json

STRICT_SAFE_SEARCH = 2


def search(query: Query, settings: Settings, deadline: float) -> Found:
    url = str(settings.searxng_url).rstrip("/").removesuffix("/search") + "/search"
    parameters = {
        # To SearXNG, "!name" picks an engine, even one without safe search, and ":fr" a language.
        "q": re.sub(r"(?<!\S)[!:<]+", "", query.text),
        "format": "json",
        "safesearch": STRICT_SAFE_SEARCH,
        "time_range": query.recency,
        "categories": "general,news" if query.recency else "general",
    }
    try:
        reply = request_json("GET", url, deadline, params=parameters)
    except Refused as error:
        if error.status == 403:
            raise BackendError(f"{error}. Add json to search.formats in its settings") from None
        raise
    if not reply["results"] and reply.get("unresponsive_engines"):
        raise BackendError("got no answer from some of its engines, and no results")
    return web_results(
        (row.get("title"), row.get("url"), row.get("content"), row.get("publishedDate"))
        for row in reply["results"]
    )
