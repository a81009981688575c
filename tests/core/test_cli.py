"""The `workings` command, as a real process talking to a loopback model server."""

import json
import os
import subprocess
import sys
from pathlib import Path

import pytest

from agent.cli import COMMANDS
from agent.conversations.example_questions import EXAMPLES
from tests.support.chat_server import chat_server, error, tool_calls

ROOT = Path(__file__).parents[2]
MOON = [
    tool_calls(("search_web", {"query": "Moon distance"})),
    "The Moon's average distance from Earth is 384,400 km.",
]


@pytest.fixture
def server(monkeypatch):
    with chat_server() as running:
        monkeypatch.setenv("WORKINGS_PROTOCOL", "native")
        Path(".env").write_text(f"OPENAI_BASE_URL={running.base_url}\n", encoding="utf-8-sig")
        yield running


def workings(*arguments, typed=""):
    return subprocess.run(
        [sys.executable, "-m", "agent", *arguments],
        input=typed,
        capture_output=True,
        text=True,
        env={**os.environ, "PYTHONPATH": str(ROOT)},
    )


def rows(text):
    return [json.loads(line) for line in text.splitlines()]


def test_ask_json_has_the_documented_shape(server, checker):
    server.script += MOON
    done = workings("ask", "How far is the Moon?", "--json")
    (result,) = rows(done.stdout)
    assert (done.returncode, result["status"], result["flags"]) == (0, "answered", [])
    assert (result["verdict"], result["files"]) == ("checked", [])
    assert "Checking the answer" in done.stderr
    assert "[1]" in result["answer"] and server.chats[0]["stream"]
    assert (result["sources"][0]["n"], result["sources"][0]["url"]) == (1, None)
    assert result["steps"][0]["result"] == server.chats[1]["messages"][-1]["content"]


def test_ask_json_flags_what_repair_did_not_mend(server):
    wrong = "The Moon is 999,999 km away [9]. See https://example.org/moon"
    server.script += [MOON[0], wrong, wrong]
    (result,) = rows(workings("ask", "How far is the Moon?", "--json").stdout)
    assert {"number", "citation", "link"} <= {flag["kind"] for flag in result["flags"]}


def test_ask_shows_a_panel_and_keeps_text_as_text(server):
    Path("a.txt").write_text("The [red]code[/red] word is plum.")
    server.script += [tool_calls(("read_file", {"filename": "a.txt"})), "It is\x1b[2J plum."]
    shown = workings("ask", "What is the code word?", "--file", "a.txt").stdout
    assert "read_file" in shown and "[red]code[/red]" in shown and "\x1b" not in shown


def test_failures_are_sentences_and_still_json(server):
    server.script += [error(401, "Bad key")]
    for extra in ([], ["--file", "missing.txt"], ["--protocol", "smoke"]):
        done = workings("ask", "Hi", "--json", *extra)
        (result,) = rows(done.stdout)
        assert (done.returncode, result["status"]) == (1, "failed")
        assert result["error"] and "Traceback" not in done.stderr


def test_chat_remembers_until_reset(server):
    server.script += ["Hello Ida.", "Ida.", "No idea."]
    assert workings("chat", typed="I am Ida\nWho am I?\nreset\nWho am I?\nquit\n").returncode == 0
    assert ["I am Ida" in str(chat) for chat in server.chats] == [True, True, False]


def test_demo_asks_each_example(server):
    server.script += ["Fine."] * len(EXAMPLES)
    assert workings("demo").returncode == 0
    assert [chat["messages"][-1]["content"] for chat in server.chats] == list(EXAMPLES)


def test_tool_and_check_answer_line_for_line(checker):
    good, bad, garbled = rows(
        workings("tool", "calculate", typed='{"expression": "2^10"}\n\n{}\nnonsense\n').stdout
    )
    assert (good["value"], bad["ok"], garbled["ok"]) == ("1024", False, False)
    passage = "Mount Everest is 8,849 m high."
    pairs = [{"claim": c, "passage": passage} for c in (passage, "Everest is 9,999 m high.")]
    checked = rows(workings("check", typed="\n".join(map(json.dumps, pairs))).stdout)
    assert [row["supported"] for row in checked] == [True, False]


def test_tool_prints_rows():
    Path("sales.csv").write_text("region,total\nNorth,1000\nNorth,250.5\n")
    query = json.dumps({"sql": "select region, sum(total) as total from sales group by 1"})
    (result,) = rows(workings("tool", "query_table", "--file", "sales.csv", typed=query).stdout)
    assert (result["columns"], result["rows"]) == (["region", "total"], [["North", 1250.5]])


def test_help_and_one_tool_import_no_other_part(monkeypatch):
    monkeypatch.setenv("PYTHONPROFILEIMPORTTIME", "1")
    listing, calculating = workings("--help"), workings("tool", "calculate", typed="{}")
    assert all(name in listing.stdout for name in COMMANDS) and "pydantic" not in listing.stderr
    assert "agent.tools.running" in calculating.stderr
    for heavy in ("agent.checks", "agent.protocols", "agent.tools.catalog", "sympy", "requests"):
        assert heavy not in calculating.stderr


def test_download_checker_fetches_nothing_else(checker):
    done = workings("download", "checker")
    assert (done.returncode, done.stdout) == (0, "The checks' model is ready.\n")
    assert [path.name for path in Path("home/models").iterdir()] == ["checker"]


def test_eval_scores_and_resumes(server):
    questions = [
        {"id": n, "question": f"What is {n} + {n}?", "answers": [2 * n]} for n in (1, 2, 3)
    ]
    Path("q.jsonl").write_text("\n".join(map(json.dumps, questions)))
    server.script += ["It is 2.", error(401, "Bad key"), "It is 4.", "It is 7."]
    assert "1/2" in workings("eval", "q.jsonl", "--limit", "2", "--out", "out.jsonl").stdout
    with Path("out.jsonl").open("a") as out:
        out.write('{"id": "3", "quest')  # as a killed run leaves it
    assert "2/3" in workings("eval", "q.jsonl", "--out", "out.jsonl").stdout
    saved = rows(Path("out.jsonl").read_text())
    assert [(row["id"], row["correct"]) for row in saved] == [
        ("1", True),
        ("2", True),
        ("3", False),
    ]

    for other in (["--out", "q.jsonl"], ["--out", "out.jsonl", "--protocol", "react"]):
        assert "Name a new file" in workings("eval", "q.jsonl", *other).stderr
    assert rows(Path("q.jsonl").read_text()) == questions


def test_a_tool_that_prints_does_not_spoil_the_json(server, monkeypatch):
    source = 'from agent import tool\nprint("hi")\n@tool\ndef ping() -> str:\n    "Pings."\n'
    Path("own.py").write_text(source + '    print("pinged")\n    return "pong"\n')
    monkeypatch.setenv("WORKINGS_TOOLS", "own.py")
    server.script += [tool_calls(("ping", {})), "Done."]
    assert rows(workings("ask", "Ping", "--json").stdout)[0]["steps"][0]["result"] == "pong"
    assert rows(workings("tool", "ping", typed="{}").stdout) == [{"ok": True, "text": "pong"}]


def test_download_finder_needs_no_language_model(finder):
    assert workings("download", "finder").returncode == 0
    assert not list(Path("home/models").glob("*.gguf"))
