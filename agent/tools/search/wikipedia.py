"""Search Wikipedia: find the articles, then the passages of the best ones that match."""

import re
from dataclasses import dataclass

from agent.events import Source
from agent.settings import Settings
from agent.text import STOP_WORDS, terms
from agent.tools.passages import split_passages
from agent.tools.search.article import best_passages, meanings
from agent.tools.search.backend import BackendError, Found, Query
from agent.tools.search.wiki_api import Wiki
from agent.tools.web.addresses import is_web_url

MAX_ARTICLES = 5
MAX_MEANINGS = 8
MAX_TITLES = 20  # the most that the API gives introductions for
INTRODUCTION_SIZE = 400


@dataclass(frozen=True)
class Page:
    title: str
    url: str
    introduction: str
    ambiguous: bool  # a disambiguation page
    redirected_from: tuple[str, ...]


def search(query: Query, settings: Settings, deadline: float) -> Found:
    wiki = Wiki(settings, deadline)
    # Words only: to the wiki, "User:", "-word" and "?" are commands.
    parts = re.split(r'[\s:"?!*~|\\()]+', query.text)
    words = [word for part in parts if (word := part.strip("-,.;'"))]
    pages = _find(wiki, query.text, words)
    if pages and pages[0].ambiguous:
        return _disambiguate(wiki, pages[0], pages[1:])
    articles = [page for page in pages if not page.ambiguous][:MAX_ARTICLES]
    # Reading an article takes a request, and Wikipedia allows only 10 a minute without a contact.
    to_read = 2 if settings.contact or settings.wikipedia_url else 1
    sources: list[Source] = []
    notes = []
    for place, page in enumerate(articles):
        passages = []
        if place < to_read:
            try:
                names = (page.title, *page.redirected_from)
                passages = best_passages(_html(wiki, page), names, query.text)
            except (BackendError, TimeoutError) as error:
                why = str(error) or "did not answer in time"
                notes.append(f"Wikipedia {why}. Only the start of “{page.title}” was read.")
        chosen = [_source(page, *passage) for passage in passages]
        # The opening says what the subject is, which a passage from further down takes as known.
        if not any(page.introduction[:40] in source.passage for source in chosen):
            chosen += _opening(page)
        sources += chosen[:1] if place else chosen
    text = "".join(
        f"“{name}” redirects to “{page.title}”."
        for page in articles[:1]
        for name in page.redirected_from[:1]
    )
    return Found(tuple(sources), text, tuple(notes))


def _find(wiki: Wiki, text: str, words: list[str]) -> list[Page]:
    """The wiki wants every word to match, so ask for less each time that it finds nothing."""
    key_words = [word for word in words if word.lower() not in STOP_WORDS]
    pages = _search(wiki, words)
    if not pages and key_words != words:
        pages = _search(wiki, key_words)
    if not pages:
        return _named(wiki, [text, *_phrases(words)])
    asked = terms(text)
    pages.sort(key=lambda page: terms(page.title) != asked)
    if not any(set(terms(page.title)) <= set(asked) for page in pages):
        # No title was recognised, but the query may be another name for an article.
        pages = _named(wiki, [text]) + pages
    return [page for i, page in enumerate(pages) if page.url not in {p.url for p in pages[:i]}]


def _search(wiki: Wiki, words: list[str]) -> list[Page]:
    if not words:
        return []
    return _pages(
        wiki,
        generator="search",
        gsrsearch=" ".join(words),
        gsrwhat="text",
        gsrlimit=MAX_ARTICLES + 1,
        gsrenablerewrites=1,  # corrects spelling
    )


def _phrases(words: list[str]) -> list[str]:
    """Runs of words that could be a title: names first, then the longest."""
    runs = [words[i : i + n] for n in (4, 3, 2, 1) for i in range(len(words) - n + 1)]
    runs = [run for run in runs if STOP_WORDS.isdisjoint({run[0].lower(), run[-1].lower()})]
    runs.sort(key=lambda run: not (run[0][0].isupper() and run[-1][0].isupper()))
    return [" ".join(run) for run in runs]


def _named(wiki: Wiki, titles: list[str]) -> list[Page]:
    """The articles with these titles, in this order."""
    titles = [title for title in dict.fromkeys(titles) if "|" not in title][:MAX_TITLES]
    if not titles:
        return []
    order = [title.casefold() for title in titles]

    def place(page: Page) -> int:
        names = {name.casefold() for name in (page.title, *page.redirected_from)}
        return next((i for i, title in enumerate(order) if title in names), len(order))

    return sorted(_pages(wiki, titles="|".join(titles)), key=place)


def _pages(wiki: Wiki, **which: str | int) -> list[Page]:
    reply = wiki.call(
        action="query",
        prop="extracts|info|pageprops",
        exintro=1,
        explaintext=1,
        inprop="url",
        ppprop="disambiguation",
        redirects=1,
        **which,
    ).get("query", {})
    return [
        Page(
            page["title"],
            page["fullurl"],
            page.get("extract", ""),
            "disambiguation" in page.get("pageprops", {}),
            tuple(r["from"] for r in reply.get("redirects", []) if r["to"] == page["title"]),
        )
        for page in sorted(reply.get("pages", []), key=lambda page: page.get("index", 0))
        if "pageid" in page and page.get("ns", 0) == 0 and is_web_url(page["fullurl"])
    ]


def _html(wiki: Wiki, page: Page) -> str:
    """The whole article. The API's plain extracts leave out infoboxes and tables."""
    reply = wiki.call(action="parse", page=page.title, prop="text", disableeditsection=1)
    return str(reply["parse"]["text"])


def _disambiguate(wiki: Wiki, page: Page, others: list[Page]) -> Found:
    """Name the meanings, and give the opening of the first few, instead of guessing one."""
    titles = meanings(_html(wiki, page))[:MAX_MEANINGS]
    articles = [other for other in _named(wiki, titles) or others if not other.ambiguous]
    listed = "; ".join(article.title for article in articles)
    text = f"“{page.title}” has several meanings: {listed}. Search for one of them to read more."
    return Found(tuple(source for article in articles for source in _opening(article)), text)


def _opening(page: Page) -> list[Source]:
    return [
        _source(page, text) for text in split_passages(page.introduction, INTRODUCTION_SIZE)[:1]
    ]


def _source(page: Page, passage: str, section: str | None = None) -> Source:
    return Source(
        kind="wikipedia", title=page.title, passage=passage, url=page.url, location=section
    )
