"""Tools of your own. Copy this file, and start Workings with WORKINGS_TOOLS naming the copy.

The model is told each function's name, docstring and types, and nothing else.
"""

from datetime import date

from agent import ToolError, tool


@tool
def count_letter(word: str, letter: str) -> int:
    """Count how many times a letter appears in a word."""
    if len(letter) != 1:
        raise ToolError('Give one letter, such as "r".')  # the model reads this, and can try again
    return word.lower().count(letter.lower())


@tool
def weekday(year: int, month: int, day: int) -> str:
    """Find the day of the week of a date."""
    return f"{date(year, month, day):%A}"
