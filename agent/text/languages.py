"""Which language a text is in, as far as reading its numbers, dates and units needs to know."""

import re
from collections import Counter
from functools import lru_cache

SAMPLE = 5000  # characters, which are plenty to tell by

# Chinese and Japanese put no spaces between words, so their characters never continue one.
CJK = "\u2e80-\u9fff\uac00-\ud7af"
LETTER = rf"[^\W\d_{CJK}]"

# A word that two languages share counts for both, and their other words decide.
_COMMON_WORDS = {
    "en": """the is was are were of and to in on at by for from with that this it its has have had
        be or not as an a about than which what how there their they you will can each per no
        during between then after before most more but his her he she who when into""",
    "de": """der die das den dem des und ist sind war waren wird wurde wurden mit von für auf ein
        eine einen einer im um am zu zum zur bei nicht auch etwa rund hat haben es sie wie viel aus
        nach über beträgt kostet hoch uhr jahr jahre jahren prozent millionen milliarden in an""",
    "es": """el la los las de del y es son fue en un una que por para con se su sus al más tiene
        hay mide cuánto cuántos cada entre año años millones unos a no como desde hasta""",
    "fr": """le la les de des du et est sont en un une que qui pour avec sur dans au aux par plus
        il elle été ont pas ce cette environ combien ans à l d a se son sa ses milliard on""",
    "pt": """o os as de do da dos das e é são foi em um uma que por para com no na nos nas mais
        tem não cerca quanto quantos ano anos milhões bilhões ao a se seu sua cada entre""",
    "it": """il lo la le gli di del della dei delle e è sono in un una che per con nel nella più ha
        hanno non circa quanto quanti anno anni milioni miliardi al alle da a si i l""",
    "nl": """de het een en is zijn was van voor met op in dat niet ongeveer heeft jaar miljoen er
        te bij ook naar""",
}
LATIN = tuple(_COMMON_WORDS)
_WORDS = {language: frozenset(words.split()) for language, words in _COMMON_WORDS.items()}
_SCRIPTS = {"ru": "[а-яё]+", "zh": "[\u3040-\u30ff\u4e00-\u9fff]{1,2}", "ar": "[\u0621-\u064a]+"}
_KANA = re.compile("[\u3040-\u30ff]")
_ONLY_ENGLISH = _WORDS["en"].difference(*(_WORDS[code] for code in LATIN[1:]))
# A short word with a capital, in mid-sentence, is a name or a label: Los Angeles, vitamin D.
_WORD = re.compile(rf"(?<!{LETTER})(?!(?<=\w )[A-Z][a-z]{{0,2}}\b){LETTER}+")
_ASIDE = re.compile(r'\([^()]{0,300}\)|"[^"]{0,300}"|“[^”]{0,300}”')
_ADDRESS = re.compile(r"https?://\S+")


@lru_cache(maxsize=2048)
def language_of(text: str) -> str:
    """A code such as "en" or "de", or "" where the text gives too little away."""
    sample = _ADDRESS.sub("", text[:SAMPLE])
    # What is in brackets or quotation marks is often a name in another language.
    return _most_likely(_ASIDE.sub(" ", sample)) or _most_likely(sample)


def may_be_english(text: str) -> bool:
    return language_of(text) in ("en", "")


def _most_likely(sample: str) -> str:
    words = [word.lower() for word in _WORD.findall(sample)]
    votes = Counter({code: sum(word in known for word in words) for code, known in _WORDS.items()})
    if not sample.isascii():
        votes.update({code: len(re.findall(run, sample.lower())) for code, run in _SCRIPTS.items()})
    (best, most), (_, next_most) = votes.most_common(2)
    if best == "en":
        return best if most > next_most else ""
    # One foreign word may be part of a name, and so may several among as many English ones.
    enough = (1 if best in _SCRIPTS else 2) + 2 * sum(word in _ONLY_ENGLISH for word in words)
    if most < enough or most == next_most:
        return ""
    return "ja" if best == "zh" and _KANA.search(sample) else best


def candidates(language: str) -> tuple[str, ...]:
    """The languages besides English whose words may be looked for in a text."""
    if language in ("zh", "ja"):  # a short Japanese text may have no kana
        return (language, "ja" if language == "zh" else "zh")
    if language == "en":
        return ()
    return (language,) if language else LATIN[1:]
