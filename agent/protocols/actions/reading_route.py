"""When the model leaves its examples for a close reading of the search results."""

from agent.checks.passage import read_line
from agent.events import ModelRequested, ReplyRejected
from agent.models.finder import Finder, load_finder
from agent.prompts import actions as wording
from agent.protocols.actions.choices import on_offer
from agent.protocols.base import View
from agent.text.numbers import read_figures
from agent.text.questions import (
    WANTS_A_NUMBER,
    WANTS_A_SUM,
    WANTS_NO_AMOUNT,
    asks_for_one_fact,
    is_plain,
    units_asked_for,
)
from agent.text.units import unit_named
from agent.text.words import words
from agent.tools.catalog import BUILT_IN
from agent.turn import Turn

PLAIN = 10  # the finder's log-odds
# The purposes of the two requests.
CLOSE_READING = "Answer from the results alone"
BEST_READING = "Give the likeliest answer in the results"


def finder_for(view: View) -> Finder | None:
    """For a plain question, if the turn has only searched and has no other kind of tool to try."""
    turn, actions = view.turn, on_offer(view)
    searches = {action.name for action in actions if action.is_a_search}
    usual = {tool.name for tool in BUILT_IN}
    only_searched = turn.sources and all(step.call.tool in searches for step in turn.steps)
    has_more = any(action.is_a_query or action.name not in usual for action in actions)
    if view.settings and only_searched and not has_more and is_plain(turn.question):
        return load_finder(view.settings)
    return None


def is_wanted(view: View) -> bool:
    """An amount may need a sum, so there it waits until the model has failed in its own way."""
    turn = view.turn
    if not (finder := finder_for(view)):
        return False
    if sent_back := turn.all(ReplyRejected):
        return sent_back[-1].correction == wording.READ_AGAIN
    if was_tried(turn):
        return True
    return asks_for_one_fact(turn.question) and not _may_need_a_sum(turn, finder)


def _may_need_a_sum(turn: Turn, finder: Finder) -> bool:
    question, source = turn.question, turn.sources[0]
    if WANTS_A_SUM.search(question):
        return True
    if WANTS_NO_AMOUNT.match(question):
        return False
    best = finder.find(question, source)[0]
    if not (best.is_an_amount or WANTS_A_NUMBER.search(question)):
        return False
    passage = read_line(source.with_title)
    has_its_own = any(not (f.is_year or passage.has(f)) for f in read_figures(question))
    units = {figure.unit for figure in passage.figures}
    # Asked for a density, the finder points to the population.
    lacks_a_word = any(
        not unit_named(w) and read_line(w).roots - passage.roots for w in words(question)
    )
    is_given = best.odds > (PLAIN if lacks_a_word else 0) and units >= {*units_asked_for(question)}
    return len(turn.steps) > 1 or has_its_own or not is_given


def was_tried(turn: Turn) -> bool:
    return any(request.purpose == CLOSE_READING for request in turn.all(ModelRequested))
