"""Plain English signs of what a message wants.

They never decide an answer. They narrow what a small model may choose from: offered a calculator
for "who wrote it?", it sometimes takes it.
"""

import re


def _any_word(alternatives: str) -> re.Pattern[str]:
    return re.compile(rf"\b(?:{'|'.join(alternatives.split())})\b".replace("_", " "), re.IGNORECASE)


_IN_A_UNIT = (
    r"(?:in|into|to|many)_(?:square_|cubic_)?(?:\w*met(?:re|er)s|k[mg]|cm|miles|feet|inches|yards|acres"
    r"|\w*grams|pounds|tons|tonnes|lit(?:re|er)s|gallons|celsius|fahrenheit|kelvin|mph|seconds"
    r"|minutes|hours)"
)
NUMBER = _any_word(
    r"""\w*\d\w* one two three four five six seven eight nine ten eleven twelve \w+teen twenty
    thirty forty fifty sixty seventy eighty ninety hundred thousand dozen half twice pi"""
)
DATE = _any_word("when year date")
AMOUNT = _any_word(
    r"""how_(?:many|much|long|far|high|tall|old|big|deep|wide|large|fast|heavy|hot|cold) number_of
    percent\w* population area volume perimeter height length width depth distance size weight mass
    speed temperature price cost age rate density total average"""
)
ARITHMETIC = _any_word(
    r"""plus minus times divided? multipl\w+ per percent\w* fraction share ratio proportion sum
    total combined together altogether difference average mean double twice half convert calculate
    (?:more|less|fewer|\w+er)_(?:\w+_){0,9}than and_back """
    + _IN_A_UNIT
)
PROSE = _any_word(
    r"""summar\w+ explain describe overview list compare tell_me why how_(?:do|does|to)
    what(?:_is|'s)_(?:new|in|this) main_points?"""
)
POINTS_BACK = _any_word(
    """^and ^but ^now ^then ^so ^also ^what_about ^how_about it its that this those these he him
    his she her they them their there same else"""
)


def is_plain_conversion(message: str) -> bool:
    return len(re.findall(r"\d[\d,.]*", message)) == 1 and bool(
        _any_word(_IN_A_UNIT).search(message)
    )
