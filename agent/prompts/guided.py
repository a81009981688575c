"""The json protocol's narrow questions.

A small model learns more from examples than from rules, and a server reads a fixed opening only
once. So each question is a short instruction and invented examples, and what varies comes last.
"""

import json
from collections.abc import Sequence

from agent.events import Json
from agent.prompts import SYSTEM, assistant, system, user

NO_MATCH = "None of the results answers the question."
ONLY_A_PART = "\n(This is only a part of the document.)"
ONE_SENTENCE = 'Answer in one sentence, as {"answer": "..."}.'
BAD_QUANTITY = 'Give a number and its unit, as in {"convert": "12 stone", "to": "kg"}.'


def _taught(instruction: str, *examples: tuple[str, str]) -> tuple[Json, ...]:
    shown = [message for asked, said in examples for message in (user(asked), assistant(said))]
    return (system(instruction), *shown)


def follow_up(question: str, answer: str, message: str) -> str:
    return f"Earlier: {question}\nReply: {answer}\nMessage: {message}"


RESTATE = _taught(
    'Rewrite the message so that it makes sense alone, as {"message": "..."}. Do not answer it.',
    (
        follow_up("Who built the Orm Viaduct?", "Clara Voss built it.", "where was she born?"),
        '{"message": "Where was Clara Voss born?"}',
    ),
    (
        follow_up("How heavy is the Dunn bell?", "It weighs 410 kg.", "and in pounds?"),
        '{"message": "What is 410 kg in pounds?"}',
    ),
    (
        follow_up("What is 6 times 7?", "It is 42.", "Who founded Marlow, and when was it?"),
        '{"message": "Who founded Marlow, and when was it?"}',
    ),
    (
        follow_up("What is 90 plus 8?", "It is 98.", "now halve that"),
        '{"message": "What is 98 divided by 2?"}',
    ),
    (
        follow_up("How deep is Lake Orm?", "It is 31 m deep.", "What about Lake Senn?"),
        '{"message": "How deep is Lake Senn?"}',
    ),
    (
        follow_up("How far is Dunn?", "Dunn is 80 km away.", "and how long is the drive there?"),
        '{"message": "How long is the drive to Dunn?"}',
    ),
    (follow_up("Is Marlow a city?", "Yes.", "thanks"), '{"message": "thanks"}'),
)

_PLANS = (
    ("who wrote the song paper lanterns", "search"),
    ("What is 17% of 350?", "calculate"),
    ("How much taller is Mount Senn than Mount Orm?", "search and calculate"),
    ("Hello, how are you?", "chat"),
    ("How many people live in Marlow?", "search"),
    ("How deep is Lake Orm in yards?", "search and calculate"),
    ("Ana has 9 figs and eats 2. How many are left?", "calculate"),
    ("Which opened first, Dunn Zoo or Marlow Park?", "search"),
    ("What share of Marlow's land is forest?", "search and calculate"),
    ("Write a limerick about rain.", "chat"),
    ("How long did the 1931 Dunn strike last?", "search"),
    ("How long would the Orm Trail take at 4 mph?", "search and calculate"),
    ("What is 12 stone in kg?", "calculate"),
    ("What is the area of Dunn multiplied by 3?", "search and calculate"),
    ("Explain how tides work.", "search"),
    ("What did I just ask you?", "chat"),
    ("How many seats do Dunn Hall and Orm Hall have together?", "search and calculate"),
    ("What happened at the Marlow fair in 2009?", "search"),
)
_READING_PLANS = (
    ("What does it say about fees? (has a document)", "read"),
    ("How much more did May cost than June? (has a document)", "read and calculate"),
    ("What is the total of the sales column? (has a document)", "read"),
)
HAS_DOCUMENT = " (has a document)"


_ACTIONS = {
    "search": "it asks for a fact.",
    "search and calculate": "it needs facts, then arithmetic or a change of unit.",
    "calculate": "it gives every number needed.",
    "chat": "it needs no facts.",
}


def plan(able: Sequence[str], own_tools: Sequence[Json]) -> tuple[Json, ...]:
    """`able` holds those of search, read and calculate that there is a tool for."""

    def possible(action: str) -> bool:
        return action == "chat" or set(action.split(" and ")) <= set(able)

    lines = [
        'Choose an action for the message, as {"action": "..."}.',
        *(f"{action}: {when}" for action, when in _ACTIONS.items() if possible(action)),
        *(f"{tool['name']}: {tool['description']}" for tool in own_tools),
    ]
    examples = [
        *(example for example in _PLANS if possible(example[1])),
        *((tool["description"], tool["name"]) for tool in own_tools),
        *(example for example in _READING_PLANS if possible(example[1])),
    ]
    return _taught("\n".join(lines), *((q, f'{{"action": "{a}"}}') for q, a in examples))


def with_notes(question: str, notes: str) -> str:
    return f"Notes:\n{notes}\nQuestion: {question}" if notes else f"Question: {question}"


def which_lead(question: str, notes: str) -> str:
    return f"{with_notes(question, notes)}\nWhich name must be looked up first?"


_NOVEL = "Glass Winter: Glass Winter is a Swedish novel set in Oslo, written by Petra Lund."
ANSWER = _taught(
    "Answer the question from the notes, in one short sentence.",
    (
        with_notes(
            "who designed the lindale bridge",
            "Orm Viaduct: The viaduct was designed by Clara Voss.\nLindale Bridge: It was built to "
            "a design by Tomas Ivo Reuter, and opened by Mayor Ida Fenn in 1911.",
        ),
        "It was designed by Tomas Ivo Reuter.",
    ),
    (
        with_notes(
            "When did the Kestrel Museum close?",
            "Kestrel Museum: Opened in 1950, the museum moved in 1972 and shut in March 1987.",
        ),
        "It closed in March 1987.",
    ),
    (
        which_lead("In which city was the author of Glass Winter born?", _NOVEL),
        '{"name": "Petra Lund"}',
    ),
    (
        with_notes(
            "In which city was the author of Glass Winter born?",
            f"{_NOVEL}\nPetra Lund: Petra Lund (born 1961 in Bergen) lives in Paris.",
        ),
        "The author, Petra Lund, was born in Bergen.",
    ),
    (
        with_notes("Is Dunn on the coast?", "Dunn: Dunn is a seaside town."),
        "Yes, it is a seaside town.",
    ),
    (
        with_notes(
            "Which is older, Marlow College or Dunn Academy?",
            "Marlow College: It was founded in 1902.\nDunn Academy: It opened in 1874.",
        ),
        "Dunn Academy is older.",
    ),
    (
        with_notes(
            "Are Senn and Orm both lakes?", "Senn: Senn is a lake.\nOrm: The Orm is a river."
        ),
        "No, the Orm is a river.",
    ),
)
SUMMARISE = _taught("Reply to the question in two to four sentences. Use only the notes.")

SEARCH_AGAIN = _taught(
    'The search found nothing. Give the main subject to search for, as {"query": "..."}.',
    ("who sang paper lanterns at the 1998 marlow fair", '{"query": "Paper Lanterns song"}'),
    ("How tall was the first mayor of Dunn?", '{"query": "first mayor of Dunn"}'),
)
SAY_NOT_FOUND = _taught(
    'The searches found nothing. Say what you could not find, as {"answer": "..."}.',
    ("who built the orm viaduct", '{"answer": "I could not find out who built it."}'),
    ("What is the area of Dunn in acres?", '{"answer": "I could not find its area."}'),
)


def state_result(result: str) -> str:
    return f"Result: {result}\n{ONE_SENTENCE}"


def plain_result(result: str) -> str:
    return f"The result is {result.rstrip('.')}."


def failed(error: str) -> str:
    return f"That failed: {error}"


def explain_failure(question: str, error: str) -> tuple[Json, ...]:
    return (
        system('A tool failed. Say why in one sentence, as {"answer": "I could not ..."}.'),
        user(f"Question: {question}\nError: {error}\nWhy did the tool fail?"),
    )


COMPUTE = _taught(
    "Give the calculation or the unit conversion that answers the question, as JSON.",
    (with_notes("What is 17% of 350?", ""), '{"calculate": "17% * 350"}'),
    (with_notes("What is 12 stone in kg?", ""), '{"convert": "12 stone", "to": "kg"}'),
    (with_notes("square root of 81, plus 2 cubed", ""), '{"calculate": "sqrt(81) + 2^3"}'),
    (state_result("sqrt(81) + 2^3 = 17"), '{"answer": "That comes to 17."}'),
    (
        with_notes(
            "How much taller is Mount Senn than Mount Orm?",
            "Mount Orm: It is 1,820 m (5,971 ft) high.\n"
            "Mount Senn: Climbed in 1904, it is 2,305 m.",
        ),
        '{"facts": "Senn 2,305 m, Orm 1,820 m", "calculate": "2305 - 1820"}',
    ),
    (state_result("2305 - 1820 = 485"), '{"answer": "Mount Senn is taller by 485 m."}'),
    (
        with_notes("What is the area of Dunn multiplied by 3?", "Dunn: Dunn covers 52 hectares."),
        '{"facts": "52 hectares", "calculate": "52 * 3"}',
    ),
    (
        state_result("52 * 3 = 156"),
        '{"answer": "The area of Dunn multiplied by 3 is 156 hectares."}',
    ),
    (
        with_notes(
            "How deep is Lake Orm in metres, and what is that in yards?",
            "Lake Orm: The lake is 6 km long and 31 m deep.",
        ),
        '{"facts": "31 m deep", "convert": "31 m", "to": "yards"}',
    ),
    (
        state_result("31 m = 33.902 yards"),
        '{"answer": "Lake Orm is 31 m deep, which is about 33.902 yards."}',
    ),
    (
        with_notes("How many gallons does the Dunn tank hold?", "Dunn tank: It holds 900 litres."),
        '{"facts": "900 litres", "convert": "900 litres", "to": "gallons"}',
    ),
    (
        with_notes(
            "How many pupils had Orm School in 1990?",
            "Orm School: Its roll grew from 210 in 1980 to 340 in 1990.",
        ),
        '{"facts": "340 in 1990", "calculate": "340"}',
    ),
    (
        with_notes(
            "What percentage of Marlow's schools are private?",
            "Marlow: In 2015 it had 9 parks and 48 schools, of which 6 were private.",
        ),
        '{"facts": "6 private, 48 schools", "calculate": "6 / 48 * 100"}',
    ),
    (
        with_notes(
            "How many hours would the Orm Trail take at 4 mph?",
            "Orm Trail: The trail runs for 58 miles (93 km).",
        ),
        '{"facts": "58 miles, 4 mph", "calculate": "58 / 4"}',
    ),
    (
        with_notes(
            "What is the floor area of Dunn Hall in square metres?",
            "Dunn Hall: The hall seats 900 and measures 40 by 22 metres.",
        ),
        '{"facts": "40 by 22 metres", "calculate": "40 * 22"}',
    ),
)

WORK_OUT = _taught(
    "Solve the problem step by step. Write each calculation as an equation.",
    (
        "A shelf holds 14 jars. It holds 5 more jars than the cupboard. "
        "How many jars does the cupboard hold?",
        "The shelf holds 5 more jars than the cupboard, so the cupboard holds 5 fewer jars than "
        "the shelf.\nThe shelf holds 14 jars, so the cupboard holds 14 - 5 = 9 jars.\n"
        "The answer is: 9",
    ),
    (state_result("14 - 5 = 9"), '{"answer": "The cupboard holds 9 jars."}'),
    (
        "A farm bought 48 goats, 17 hens and 30 sheep. It sold 6 goats and 11 hens. "
        "How many more goats than sheep did it buy?",
        "The farm bought 48 goats and 30 sheep.\nTo find how many more goats than sheep it bought, "
        "we subtract the sheep from the goats: 48 - 30 = 18.\nThe answer is: 18",
    ),
    (
        "Nina buys 3 boxes of 12 pens at $2 a pen, and a bag for a third as much as the pens. "
        "She pays with $200. How much change does she get?",
        "Nina buys 3 boxes with 12 pens each, so she buys 3 * 12 = 36 pens.\n"
        "Each pen costs $2, so the pens cost 36 * $2 = $72.\n"
        "The bag costs a third as much as the pens, so it costs $72 / 3 = $24.\n"
        "In total, she spends $72 + $24 = $96.\n"
        "She pays with $200, so her change is $200 - $96 = $104.\nThe answer is: 104",
    ),
    (
        "A tank holds 640 litres. 25% of it leaks out, and the rest is shared equally among "
        "8 barrels. How much is in each barrel?",
        "25% of the 640 litres leaks out, so 640 * 0.25 = 160 litres leak out.\n"
        "The rest is 640 - 160 = 480 litres.\n"
        "It is shared equally among 8 barrels, so each barrel gets 480 / 8 = 60 litres.\n"
        "The answer is: 60",
    ),
)


def arguments(tool_list: str, question: str) -> tuple[Json, ...]:
    return system(f"{tool_list}\nGive this tool's arguments as a JSON object."), user(question)


def choose_from(actions: Sequence[str]) -> str:
    return f"The action must be one of: {json.dumps(list(actions))}."


def tool_note(name: str, arguments: Json, result: str) -> str:
    return f"{name}({json.dumps(arguments, ensure_ascii=False)}) gave: {result}"


def chat_system(system_prompt: str) -> str:
    """The standard prompt is about tools and citations, which only confuses plain chat."""
    plain = "You are Workings, an assistant that can search, read files and calculate. Be brief."
    return system_prompt.replace(SYSTEM, plain)


def with_persona(instruction: Json, system_prompt: str) -> Json:
    """Whatever the user has written in the system prompt goes before an instruction."""
    own = system_prompt.rpartition("\n")[0].replace(SYSTEM, "").strip()  # the date is the last line
    return system(f"{own}\n{instruction['content']}") if own else instruction
