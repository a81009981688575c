"""Find the name that leads from the first fact of a question to the second.

Asked whose wife wrote a song, a small model finds the writer and stops, or searches the same again.
The second search should be that name, with the words that the first passage leaves open.
"""

import re

from agent.checks.passage import read_line
from agent.events import Call, ToolFinished
from agent.models.finder import Find, Finder
from agent.protocols.actions.choices import usable
from agent.protocols.base import View
from agent.text.names import read_names
from agent.text.questions import is_long
from agent.text.words import terms
from agent.turn import Turn

MAX_QUERY = 200  # characters
MAX_QUERIES = 2
_ASKS = re.compile(r"(?i)\A(?:in )?(?:what|which|when|where|who|how)\b(?: is| was| did| are)?")


def searched_for(turn: Turn) -> set[str]:
    queries = (str(text) for step in turn.steps for text in step.call.arguments.values())
    return {term for query in queries for term in terms(query)}


def second_searches(view: View, finder: Finder) -> tuple[Call, ...]:
    """For a name that leads on, and for the question as it was put if the query left parts out."""
    turn, first = view.turn, view.turn.steps[0]
    search = next((a for a in usable(view) if a.name == first.call.tool), None)
    if view.must_answer or not (search and search.text_parameter and first.result):
        return ()
    queries = _leads(first.result, turn.question, finder)
    left_out = set(terms(turn.question)) - searched_for(turn)
    if len(left_out) > 1 and len(turn.question) <= MAX_QUERY:
        queries.append(turn.question)
    arguments = ({search.text_parameter: query} for query in queries[:MAX_QUERIES])
    return tuple(Call(tool=search.name, arguments=each) for each in arguments)


def _leads(first: ToolFinished, question: str, finder: Finder) -> list[str]:
    """Queries, best first."""
    if not first.sources:
        return []
    shown = (s for s in first.sources if first.text.startswith(s.title))
    source = next(shown, first.sources[0])
    words, have = re.findall(r"\w+", question), read_line(source.with_title).roots
    left = list(dict.fromkeys(word for word in words if read_line(word).roots - have))
    covered = [at for at, word in enumerate(words) if read_line(word).roots & have]
    if not covered or len(left) < (1 if is_long(question) else 2):
        return []
    # Of "When was the country that made X founded", the passage answers "the country that made X".
    part = _ASKS.sub("", " ".join(words[max(0, covered[0] - 4) : covered[-1] + 4]))
    is_asked_about = set(terms(source.title)) <= set(terms(question))

    def first_name(finds: tuple[Find, ...]) -> str | None:
        names = (name.text for find in finds for name in read_names(f"of {find.words}"))
        new = (name for name in names if set(terms(name)) - set(terms(question)))
        return next((name for name in new if is_asked_about or name in first.text), None)

    names = (first_name(finder.find(asked, source)) for asked in (f"What is {part}", question))
    return [" ".join([name, *left]) for name in dict.fromkeys(names) if name]
