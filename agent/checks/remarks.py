"""Greetings, apologies and offers, told by their form, for use without the checks' model."""

import re

_LEAD_IN = re.compile(
    r"(?i)(?:[\W_]|(?:unfortunately|however|but|so|sadly|well|oh|ok(?:ay)?|sure"
    r"|(?:hi|hello|hey)(?: there| again)?"
    r"|of course|certainly|great|(?:I'm |I am )?(?:sorry|afraid)|I apologi[sz]e)\b)*"
)
_NOT = r"(?: ?not|n't)"
_FORMS = [
    r"\Z",
    r"(?:good (?:morning|afternoon|evening|night)|(?:good)?bye|no problem|my pleasure)\b",
    r"(?:thanks?|you(?:'re| are) welcome|(?:nice|glad|happy) to|have a (?:nice|good|great))\b",
    r"(?:let me know|feel free|please|if you (?:have|need|want|would)|(?:just )?ask (?:me|away))\b",
    r"try (?:again|asking|rephrasing|other)\b",
    rf"I(?:'m|'d| am| hope| can| cannot| (?:could|do|did|was|have){_NOT}| was unable)\b",
    r"I (?:found|have) no(?:thing)?\b",
    r"(?:\w+ ){0,2}(?:sources?|search(?:es)?|results|passages?|page|file|text) "
    rf"(?:(?:do|does|did){_NOT}|failed|(?:found|returned) no(?:thing)?)\b",
    r"(?:there (?:is|was) )?no (?:\w+ )?(?:information|results?|sources?)\b",
    r".*\?\W*\Z",
]
_REMARK = re.compile("|".join(_FORMS), re.IGNORECASE)
_NOT_FOUND = re.compile(
    rf"(?i)\bI (?:(?:could|can|did|was|do){_NOT}|can't|cannot|was unable|found no)"
    rf"|\b(?:sources?|results|passages?|documents?|text) (?:do|does|did){_NOT}"
    r"|\bnot (?:\w+ly )?(?:specified|mentioned|stated|provided|given|found) in\b|\bno information\b"
    r"|\b(?:is|are) not (?:\w+ly )?(?:specified|mentioned|stated|provided|given)[\W\d]*\Z"
)
# "I could not find it, but it is Paris" does claim something.
_GOES_ON = re.compile(r"(?i)\b(?:but|think|believe|sure|confirm)\b.{0,200}\b(?:is|was|are|were)\b")


def is_remark(sentence: str) -> bool:
    rest = _LEAD_IN.sub("", sentence.replace("’", "'"), count=1)
    return bool(_REMARK.match(rest)) and not _GOES_ON.search(rest)


def found_nothing(sentence: str) -> bool:
    own_words = re.sub(r'"[^"]*"|“[^”]*”', "", sentence)  # not the title "I Don't Know"
    return bool(_NOT_FOUND.search(own_words.replace("’", "'")))
