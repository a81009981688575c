"""What happens when a small model's queries come to nothing."""

import pytest

from agent.prompts.actions import NO_QUERY, NOT_IN_THE_TABLE, READING_ROWS
from agent.view.trace import THOUGHT, step_entry
from tests.support.scripted import hesitant, json_agent

SONGS = "No,Title,Time\n1,Intro,1:16\n2,Low Tide,3:40\n3,Red Sky,2:58\n"
BEFORE = "Which song comes before Red Sky?"
RIGHT = "Low Tide comes before Red Sky."
SELECT = "query_table: SELECT Title FROM songs WHERE "


@pytest.fixture
def ask(tmp_path):
    def run(question, *script, table=SONGS):
        (tmp_path / "songs.csv").write_text(table)
        agent = json_agent(*script)
        return agent.ask(question, [tmp_path / "songs.csv"]), agent.setup.model.requests

    return run


@pytest.mark.parametrize(
    "tries",
    [
        [f"{SELECT}Title LIKE '%before%'", "answer: No row matches."],
        [f"{SELECT}Place = 2", f"{SELECT}Place = 2"],
        [f'{SELECT}"No" = 1', "answer: It is Intro."],
        [hesitant(f"{SELECT}rowid < 1", " <", 0.1), "answer: It is Intro."],
    ],
    ids=["no rows", "an error, repeated", "a made-up number", "a guess"],
)
def test_the_rows_are_read_instead_and_the_answer_is_not_ticked(ask, checker, tries):
    turn, requests = ask(BEFORE, *tries, RIGHT)
    (message,) = requests[-1].messages
    assert "No: 2; Title: Low Tide" in message["content"] and "SELECT" not in message["content"]
    assert turn.answer.startswith(RIGHT[:-1]) and turn.report.verdict != "checked"
    assert any("by eye" in doubt for doubt in turn.report.doubts)


def test_the_trace_says_that_the_query_was_not_the_models(ask):
    turn, _ = ask(BEFORE, f"{SELECT}Title LIKE '%before%'", "answer: None.", RIGHT)
    own, made = (step_entry(step, turn).texts for step in turn.steps)
    assert READING_ROWS in made.values() and READING_ROWS not in own.values() and not made[THOUGHT]


def test_of_a_long_table_only_the_rows_that_the_question_names_are_read(ask):
    table = SONGS + "".join(f"{n},Song {n},1:00\n" for n in range(4, 400))
    script = f"{SELECT}Title = 'x'", "answer: None.", "Red Sky is number 3."
    turn, _ = ask("Which number has the song red sky; -- %'?", *script, table=table)
    assert [row[1] for row in turn.steps[-1].result.table.rows] == ["Red Sky"]


def test_a_long_table_that_the_question_names_no_rows_of_is_not_guessed_from(ask):
    table = SONGS + "".join(f"{n},Song {n},1:00\n" for n in range(4, 400))
    turn, _ = ask("Which song is loudest?", *[f"{SELECT}Volume > 1"] * 2, table=table)
    assert turn.answer == NO_QUERY and len(turn.steps) == 1


@pytest.mark.parametrize(
    ("question", "query", "answer"),
    [
        ("Which songs have a number over 7?", f'{SELECT}"No" > 7', "None has."),
        (
            "How many are by Ada?",
            "query_table: SELECT COUNT(*) FROM songs WHERE Title = 'Ada'",
            "0.",
        ),
        ("Which is song 2?", f'{SELECT}"No" = 2', "It is Low Tide."),
    ],
)
def test_a_sound_query_is_left_alone_even_if_it_finds_none(ask, question, query, answer):
    turn, _ = ask(question, query, f"answer: {answer}")
    assert len(turn.steps) == 1 and turn.answer.startswith(answer[:-1])


def test_rows_that_do_not_say_lead_to_an_admission(ask):
    turn, _ = ask("Who sings Intro?", f"{SELECT}Title = 'Who'", "answer: None.", "Not found.")
    assert turn.answer == NOT_IN_THE_TABLE


@pytest.mark.parametrize(
    "table", ["Title;Price\na;1.234\nb;2.500\nc;12", "Title,Price\na,$5\nb,€6"]
)
def test_where_the_file_is_at_fault_the_models_account_of_that_stands(ask, table):
    query = "query_table: SELECT SUM(Price) FROM songs"
    turn, _ = ask(
        "What is the total?", query, query, "answer: The prices are unclear.", table=table
    )
    assert turn.steps[0].result.outcome == "error" and turn.answer == "The prices are unclear."
