"""The addresses in a conversation. They are the only ones that `read_page` opens."""

import re
from collections.abc import Iterable, Iterator
from urllib.parse import unquote, urlsplit

# Without a scheme, only its ending tells a site (bbc.co.uk) from code (math.pi) or a file.
_ENDINGS = """
    academy app art biz blog cat cern cloud club com dev edu eus fyi gov google info int link media
    mil museum net news online org page pro pub school science shop site social space store tech
    travel website wiki world xyz
    ac ad ae af ag ai al am ao aq ar as at au aw ax az ba bb bd be bf bg bh bi bj bm bn bo br bs bt
    bw by bz ca cc cd cf cg ch ci ck cl cm cn co cr cu cv cw cx cy cz de dj dk dm do dz ec ee eg er
    es et eu fi fj fk fm fo fr ga gd ge gf gg gh gi gl gm gn gp gq gr gs gt gu gw gy hk hm hn hr ht
    hu id ie il im in io iq ir is it je jm jo jp ke kg kh ki km kn kp kr kw ky kz la lb lc li lk lr
    ls lt lu lv ly ma mc md me mg mh mk ml mm mn mo mp mq mr ms mt mu mv mw mx my mz na nc ne nf ng
    ni nl no np nr nu nz om pa pe pf pg ph pk pl pm pn pr ps pt pw py qa re ro rs ru rw sa sb sc sd
    se sg sh si sk sl sm sn so sr ss st su sv sx sy sz tc td tf tg th tj tk tl tm tn to tr tt tv tw
    tz ua ug uk us uy uz va vc ve vg vi vn vu wf ws ye yt za zm zw
"""
ENDINGS = frozenset(_ENDINGS.split())
ALSO_FILE_ENDINGS = frozenset({"cc", "md", "py", "rs", "sh"})

# An address ends at a space, a quotation mark, East Asian punctuation, the "](" of a Markdown
# link, or the comma before another address.
_CHARACTER = r"""(?:(?!\]\(|[,;]https?://)[^\s<>"`|\\“”‘’«»…—\u200b、。「」【】（），；！？])"""
_LETTER = r"[a-z0-9à-öø-ÿ]"
_LABEL = rf"{_LETTER}(?:{_LETTER}|-)*+"
_ADDRESS = re.compile(
    rf"""https?://{_CHARACTER}+
    | (?<!{_LETTER}|[@./\\-])                            # not part of an email address or a path
      (?P<host>{_LABEL}(?:\.{_LABEL})++|localhost) (?![@(])
      (?P<rest>(?::\d{{1,5}})? (?:(?:/|\?\w+=){_CHARACTER}*)?)""",
    re.IGNORECASE | re.VERBOSE,
)
_NUMERIC_HOST = re.compile(r"(\d{1,3}\.){3}\d{1,3}")
_OPENING = {")": "(", "]": "[", "}": "{"}


def typed_urls(text: str) -> list[str]:
    """The web addresses in what a person typed, each with a scheme, in order, without repeats."""
    return list(dict.fromkeys(url for url, _ in _find(text)))


def is_web_url(url: str) -> bool:
    try:
        parts = urlsplit(url)
    except ValueError:
        return False
    plain = url.isprintable() and " " not in url
    return plain and parts.scheme in ("http", "https") and bool(parts.hostname)


def known_spellings(asked: str, user_text: Iterable[str], source_urls: Iterable[str]) -> list[str]:
    """The address that the model asked for, as the user or a source wrote it. Empty if none did.

    The model's own spelling is never sent, so it cannot carry anything out of the conversation.
    """
    known = [[url] for url in sorted(source_urls)]
    for text in user_text:
        # A last full stop is the sentence's, or else the address's: /wiki/Washington,_D.C.
        known += [
            [url, url + following] if following in (".", "!") and urlsplit(url).path else [url]
            for url, following in _find(text)
        ]
    known.sort(key=lambda spellings: asked not in spellings)  # an exact match comes first
    for wanted in map(_page, [asked.strip(), *typed_urls(asked)[:1]]):
        for spellings in known:
            if wanted == _page(spellings[0]):
                return spellings
    return []


def _find(text: str) -> Iterator[tuple[str, str]]:
    """Each address, and the character that follows it."""
    for match in _ADDRESS.finditer(text):
        typed = _without_punctuation(match[0])
        if not match["host"]:
            scheme, _, rest = typed.partition(":")
            url = f"{scheme.lower()}:{rest}"
        elif scheme := _scheme(match["host"], match["rest"]):
            url = f"{scheme}://{typed}"
        else:
            continue
        if is_web_url(url):
            end = match.start() + len(typed)
            yield url, text[end : end + 1]


def _scheme(host: str, rest: str) -> str:
    """The scheme that an address typed without one stands for. Empty if it is no address."""
    ending = host.rpartition(".")[2]
    if host.lower() == "localhost" or _NUMERIC_HOST.fullmatch(host):
        return "http" if rest else ""  # alone, 1.2.3.4 is as likely a version number
    if host.lower().startswith("www."):
        return "https"
    # "done.It works" is a missing space.
    if not rest and (ending.istitle() or ending.lower() in ALSO_FILE_ENDINGS):
        return ""
    named = any(character.isalpha() for character in host.removesuffix(ending))
    return "https" if named and ending.lower() in ENDINGS else ""


def _without_punctuation(typed: str) -> str:
    """Drop the sentence's punctuation, but keep a bracket that the address itself opened."""
    unopened = {close: typed.count(close) - typed.count(open_) for close, open_ in _OPENING.items()}
    end = len(typed)
    while typed[end - 1] in ".,;:!?'*" or unopened.get(typed[end - 1], 0) > 0:
        end -= 1
        if typed[end] in unopened:
            unopened[typed[end]] -= 1
    return typed[:end]


def _page(url: str) -> str:
    """What stays the same when a model retypes an address."""
    bare = re.sub(r"^(https?://)?(www\.)?", "", url.partition("#")[0], flags=re.IGNORECASE)
    host, _, path = bare.partition("/")
    return f"{host.lower()}/{unquote(path).rstrip('/')}"
