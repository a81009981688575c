"""From a request to a report, through `Agent.research`."""

import threading

import pytest

from agent import Agent
from agent.checks import check_turn
from agent.errors import WorkingsError
from agent.events import Compiled, ModelReplied, Plan
from agent.export.archive import export_json, import_json
from agent.export.formats import export
from agent.research.plan import edited, parts_left_out, questions_in, read_plan
from agent.research.sections import sections_of
from agent.teaching.scenes import scenes
from agent.turn import main_line
from tests.support.researching import (
    ARN,
    DOWN,
    KELDBY,
    MAPPED,
    NOTHING,
    REQUEST,
    SUMMARY,
    Researcher,
    atlas,
)
from tests.support.scripted import calls


def research(answers=None, **replies):
    agent = Agent([atlas], model=Researcher(answers, **replies), protocol="native")
    return agent, agent.research(REQUEST)


def under(heading, report):
    return report.answer.partition(f"## {heading}\n")[2].partition("\n## ")[0].strip()


def test_a_report_has_its_parts_and_one_number_for_each_source(checker):
    agent, report = research()
    assert report.answer.startswith("# Two rivers\n\n## Summary\n\n" + SUMMARY[:-1] + " [1].")
    assert under(ARN, report) == "The Arn is 87 km long [2]."
    assert under(MAPPED, report).endswith("Lindqvist [1].")
    assert [(q.source.n, q.source.title) for q in report.report.cited] == [
        (1, "Keldby"),
        (2, "Arn"),
    ]
    assert "| Arn | 87 km [2] |" in under("Figures compared", report)
    assert report.last(Compiled).charts[0].data.rows == (("Keldby", 212), ("Arn", 87))
    assert "disagree" not in report.answer and "Not found" not in report.answer
    assert report.report.verdict == "checked"
    assert len(report.report.claims) == 6  # the summary, three sections and two cells
    assert main_line(agent.turns) == [report]


def test_a_section_in_doubt_keeps_the_tick_from_the_report_even_after_an_import(checker):
    agent, _ = research({MAPPED: ("Keldby", DOWN)})
    turn = next(turn for turn in agent.turns if turn.question == ARN)
    last = max(i for i, event in enumerate(turn.events) if isinstance(event, ModelReplied))
    turn.events[last] = turn.events[last].model_copy(update={"doubts": ("It was guessing.",)})
    turn.events.pop()  # its verdict
    agent.setup.model.answers = Researcher().answers
    report = agent.research(REQUEST)
    assert report.report.verdict == "unsure"
    assert report.report.doubts == (f"On “{ARN}”: It was guessing.",)
    imported = import_json(export_json("t", agent.turns).encode()).turns
    assert check_turn(main_line(imported)[-1], []).verdict == "unsure"


def test_an_unsupported_sentence_is_rewritten_once_or_else_marked(checker):
    wrong = "The Arn is 87 km long [1]. The Arn freezes over every winter [1]."
    stubborn = "The Keldby was first mapped by Olaf Rehn [1]."
    agent, report = research(
        {ARN: ("Arn", wrong, "The Arn is 87 km long [1]."), MAPPED: ("Keldby", stubborn)}
    )
    assert "freezes" not in report.answer
    assert [flag.text for flag in report.report.flags] == [stubborn]
    assert report.report.verdict == "flagged"
    assert under("Not found", report) == f"- {MAPPED}"
    assert [len(section.tries) for section in sections_of(report, agent.turns)] == [1, 2, 2]


def test_a_summary_that_the_sources_do_not_support_is_left_out(checker):
    _, report = research(summary="The Keldby is the most polluted river in the country.")
    assert under("Summary", report) == "The Keldby is 212 km long [1]."
    assert report.answer.count("The Keldby is 212 km long") == 1


def test_sources_that_disagree_are_both_quoted(checker):
    _, report = research({KELDBY: ("Keldby Gazetteer Arn", "The Keldby is 212 km long [1].")})
    assert under("Where sources disagree", report).splitlines()[2:] == [
        "- “The Keldby is a river 212 km long.” [1]",
        "- “The Keldby is a river 305 km long.” [3]",
    ]
    assert report.report.verdict == "unsure"


def test_a_number_that_only_the_plan_gave_is_no_evidence():
    question = "Who mapped the Keldby in 1871?"
    answers = {question: ("Keldby", "Marta Lindqvist mapped the Keldby in 1871 [1].")}
    _, report = research(answers, plan=f"Rivers\n{KELDBY}\n{ARN}\n{question}")
    assert {flag.text for flag in report.report.flags} == {"1871"}


def test_a_question_that_finds_nothing_is_reworded_once():
    other = "Who drew the first map of the Keldby?"
    found = ("Keldby", "Marta Lindqvist first mapped the Keldby [1].")
    _, report = research({MAPPED: ("", NOTHING), other: found}, reword=other)
    assert "Lindqvist" in under(MAPPED, report)
    agent, report = research({MAPPED: ("", NOTHING), other: ("", NOTHING)}, reword=other)
    assert under("Not found", report) == f"- {MAPPED}" and not under(MAPPED, report)
    assert sorted(agent.setup.model.searched) == sorted([KELDBY, ARN, MAPPED, other])


def test_what_the_model_only_remembers_is_not_a_finding():
    _, report = research({MAPPED: (None, "It was Olaf Rehn who mapped it.")})
    assert "Olaf" not in report.answer and MAPPED in under("Not found", report)


def test_findings_add_questions_within_the_budget_and_nothing_is_said_twice():
    mouth = "Where does the Arn end?"
    answers = {mouth: ("Arn", "The Arn is 87 km long [1]. The Arn flows into the sea [1].")}
    agent, report = research(answers, further=f"{ARN}\n{mouth}\nWhat lives in the Arn?")
    assert under(mouth, report) == "The Arn flows into the sea [2]."
    assert [s.question for s in sections_of(report, agent.turns) if s.added] == [mouth]


def test_a_citation_of_no_source_does_not_become_one_of_another_section():
    _, report = research({KELDBY: ("Keldby", "The Keldby is 212 km long [2].")})
    assert under(KELDBY, report) == "The Keldby is 212 km long."
    assert report.report.verdict == "flagged"


def test_questions_run_side_by_side():
    together = threading.Barrier(2, timeout=30)

    def meet(answer):
        return lambda stop: [together.wait(), answer][1]

    answers = {KELDBY: ("Keldby", meet("It is 212 km long.")), ARN: ("Arn", meet("It is 87 km."))}
    assert "Not found" not in research(answers)[1].answer


def test_a_failed_section_loses_no_other_and_only_it_is_resumed():
    agent, report = research({ARN: ("Arn", DOWN)})
    assert "212 km" in under(KELDBY, report) and ARN in under("Not found", report)
    model = agent.setup.model
    model.answers, model.searched = Researcher().answers, []
    assert "87 km" in under(ARN, agent.research(REQUEST))
    assert model.searched == [ARN]


def test_a_model_that_is_down_fails_the_report_and_writes_no_file(tmp_path):
    agent = Agent([atlas], model=Researcher(plan=DOWN), protocol="native")
    report = agent.research(REQUEST, out="report.md")
    assert (report.status, report.ended.error) == ("failed", "The server is down.")
    assert not (tmp_path / "report.md").exists()


def test_a_follow_up_sees_the_report_and_is_held_against_its_sources():
    agent, report = research({"And the Arn?": (None, "The Arn is 87 km long [2].")})
    turn = agent.ask("And the Arn?")
    sent = [message["content"] for message in agent.setup.model.requests[-1].messages[1:]]
    assert sent == [REQUEST, report.answer, "And the Arn?"]
    assert not turn.report.flags and turn.report.cited[0].source.title == "Arn"


def test_it_is_exported_imported_and_replayed():
    agent, report = research()
    turns = import_json(export(".json", "t", agent.turns).encode()).turns
    imported = main_line(turns)[-1]
    assert imported.answer == report.ended.answer
    assert [len(section.tries) for section in sections_of(imported, turns)] == [1, 1, 1]
    assert all(scenes(turn) for turn in turns)
    assert all("87 km" in export(suffix, "t", turns) for suffix in (".md", ".html"))


@pytest.mark.parametrize(
    "reply",
    [
        "Title: Rivers\n1. Is it long?\n2) Is it wide?\n- Is it long?",
        "**Title:** Rivers\n\n* **Is it long?**\n* Is it wide?\nI hope that helps.",
        "# Rivers\nIs it long? Is it wide?",
        "Rivers\nQ1: Is it long?\nQuestion 2: Is it wide?",
    ],
)
def test_plans_are_read_as_models_write_them(reply):
    assert read_plan(reply, "r") == Plan(title="Rivers", questions=("Is it long?", "Is it wide?"))


def test_a_model_cannot_put_an_address_in_a_question():
    reply = "What does https://a.example/x say?\nWhat does https://b.example/?q=secret say?"
    assert questions_in(reply, "See https://a.example/x") == [reply.splitlines()[0]]


@pytest.mark.parametrize("lines", [[" "], [f"Is it {n}?" for n in range(8)], ["x" * 401]])
def test_an_edited_plan_keeps_to_the_limits(lines):
    with pytest.raises(WorkingsError):
        edited(Plan(title="t", questions=("Why?",)), "t", lines, 1)


def test_an_answer_from_memory_is_sent_back_to_be_looked_up_and_not_again_on_resuming():
    replies = ["It was Olaf Rehn.", calls(("atlas", {"pages": "Keldby"})), "Marta Lindqvist [1]."]
    agent, report = research({MAPPED: (None, lambda stop: replies.pop(0)), ARN: ("Arn", DOWN)})
    assert under(MAPPED, report) == "Marta Lindqvist [1]."
    agent.setup.model.answers[ARN] = Researcher().answers[ARN]
    again = agent.research(REQUEST)
    assert [len(section.tries) for section in sections_of(again, agent.turns)] == [1, 1, 2]


def test_a_guess_after_rewording_does_not_replace_an_honest_not_found():
    other = "When was the Keldby first mapped?"
    answers = {MAPPED: ("Keldby", NOTHING), other: ("Keldby", "It was mapped in 1871 [1].")}
    _, report = research(answers, reword=f"Ready. New question: {other}")
    assert "1871" not in report.answer and under("Not found", report) == f"- {MAPPED}"


def test_a_plan_is_held_against_the_parts_of_its_request():
    request = "Profile Ada Brandt: when she was born, who taught her, and what she was paid."
    born, taught = "When was Ada Brandt born?", "Who taught Ada Brandt?"
    plan = Plan(title="Ada Brandt", questions=(born, taught))
    assert parts_left_out(plan, request) == ["what she was paid"]
    whole = Plan(title="Ada Brandt", questions=(born, taught, "How much was Ada Brandt paid?"))
    assert not parts_left_out(whole, request)
