"""The files in runs/ were recorded by smolagents and the OpenAI Agents SDK, on a scripted model."""

import json
import sys
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from agent import cli
from agent.audit import read_runs
from agent.checks import check_turn
from agent.errors import WorkingsError
from agent.export.archive import export_json
from agent.teaching.timeline import bars, round_trips
from agent.turn import history_of

RUNS = Path(__file__).with_name("runs")
BRIDGE = "The Keldby Bridge opened in 1987. It is 412 metres long. Ingrid Solheim designed it."
LAKE = "Lake Varn lies in Ostmark. Its greatest depth is 96 metres."
HOW_LONG = "How long is the Keldby Bridge?"
SEARCH = ("search", {"query": "Keldby Bridge", "limit": 10}, BRIDGE)
WEATHER = ("get_weather", {"city": "Oslo"}, '{"temperature_c": 18, "conditions": "cloudy"}')
NUMBERED = ("search", {"query": "Ostmark"}, f"[1] Lake Varn\n{LAKE}\n\n[2] Keldby Bridge\n{BRIDGE}")
BOXES = "How many pens are in 17 boxes of 23?"


def chat(question, steps, answer):
    messages = [{"role": "user", "content": question}]
    for name, arguments, result in steps:
        call = {"id": "0", "function": {"name": name, "arguments": json.dumps(arguments)}}
        messages.append({"role": "assistant", "content": None, "tool_calls": [call]})
        messages.append({"role": "tool", "tool_call_id": "0", "content": result})
    return [*messages, {"role": "assistant", "content": answer}]


def turns_in(document):
    (run,) = read_runs(json.dumps(document).encode())
    return run.turns


def report_on(question, steps, answer):
    return check_turn(turns_in(chat(question, steps, answer))[0], [])


FOUND = ("search", {}, json.dumps([{"url": "https://example.org/k", "text": BRIDGE}]))
CLOCK = ("clock", {"zone": "Asia/Tokyo"}, '{"datetime": "2027-01-02T16:42:10+09:00"}')
EXCHANGE = "What is 250 USD in EUR?"
FX = ("fx", {"amount": 250, "from": "USD", "to": "EUR"}, '{"rate": 0.92, "converted": 230.0}')
DAMP = ("get_weather", {"city": "Oslo"}, '{"temp": 18, "humidity": 60, "wind": 12}')

RIGHT = [
    (EXCHANGE, [FX], "250 USD is 230 EUR."),
    ("How warm is Oslo?", [DAMP], "It is 18°C in Oslo."),
    (HOW_LONG, [FOUND], "It is 412 metres long [1].\n\nSources:\n[1] https://example.org/k"),
    ("What time is it in Tokyo?", [CLOCK], "It is 4:42 PM in Tokyo."),
    (HOW_LONG, [SEARCH], "The Keldby Bridge is 412 metres long."),
    (HOW_LONG, [SEARCH], "The Keldby Bridge is 412 metres long [7]."),
    (HOW_LONG, [SEARCH], "The Keldby Bridge is 412 metres long【4:0†bridges.pdf】."),
    (HOW_LONG, [NUMBERED], "The Keldby Bridge is 412 metres long [2]."),
    (HOW_LONG, [NUMBERED, ("search", {}, f"[1] Keldby\n{BRIDGE}")], "It is 412 metres long [1]."),
    ("What is the weather in Oslo?", [WEATHER], "It is 18°C and cloudy in Oslo."),
    (BOXES, [("calculator", {"expression": "17*23"}, "391")], "There are 391 pens."),
    (BOXES, [("multiply", {"a": 17, "b": 23}, '{"result": 391}')], "There are 391 pens."),
    (BOXES, [("python", {"code": "n = 17 * 23\nprint(n)"}, "391\n")], "There are 391 pens."),
    (
        "How many live in Keldby?",
        [("population", {"town": "Keldby"}, "48210")],
        "48,210 people live in Keldby.",
    ),
]
WRONG = [
    (EXCHANGE, [FX], "250 USD is 0.92 EUR."),
    ("How warm is Oslo?", [DAMP], "It is 12°C in Oslo."),
    (HOW_LONG, [FOUND], "It is 412 metres long ([source](https://example.org/other))."),
    ("What time is it in Tokyo?", [CLOCK], "It is 4:42 AM in Tokyo."),
    (EXCHANGE, [("fx", {"usd": 520}, '{"rate": 0.92, "eur": 478.4}')], "That is 478.40 EUR."),
    (HOW_LONG, [SEARCH], "The Keldby Bridge is 421 metres long."),
    ("Who designed the Keldby Bridge?", [SEARCH], "Olaf Brandt designed it [1]."),
    (HOW_LONG, [NUMBERED], "The Keldby Bridge is 412 metres long [1]."),
    (HOW_LONG, [NUMBERED], "The Keldby Bridge is 412 metres long [3]."),
    (HOW_LONG, [("search", {}, "Error: the bridge is 500 metres long")], "It is 500 metres long."),
    ("What is the weather in Oslo?", [WEATHER], "It is 18°C and sunny in Oslo."),
    ("What is the weather in Bergen?", [WEATHER], "It is 18°C and cloudy in Bergen."),
    (BOXES, [("calculator", {"expression": "17*24"}, "408")], "There are 408 pens."),
    (BOXES, [("multiply", {"a": 17, "b": 24}, "408")], "There are 408 pens."),
    (BOXES, [("python", {"code": "print(500)"}, "500")], "There are 500 pens."),
    (
        BOXES,
        [("python", {"code": "n = 500"}, ""), ("python", {"code": "print(n)"}, "500")],
        "There are 500 pens.",
    ),
    (
        BOXES,
        [
            (
                "python",
                {"code": "print(f'There are {17*24} pens in all the boxes.')"},
                "There are 408 pens in all the boxes.",
            )
        ],
        "There are 408 pens.",
    ),
    (
        HOW_LONG,
        [("think", {"thought": "It is 500 metres long."}, "It is 500 metres long.")],
        "It is 500 metres long.",
    ),
    (
        HOW_LONG,
        [
            (
                "search",
                {"query": "Keldby Bridge 500 metres"},
                "No results for Keldby Bridge 500 metres",
            )
        ],
        "The Keldby Bridge is 500 metres long.",
    ),
    (
        "Who designed the Keldby Bridge?",
        [
            (
                "note",
                {"text": "Olaf Brandt designed the Keldby Bridge"},
                '{"saved": "Olaf Brandt designed the Keldby Bridge"}',
            )
        ],
        "Olaf Brandt designed the Keldby Bridge.",
    ),
    (
        "Who designed the Keldby Bridge?",
        [("final_answer", {"answer": "Olaf Brandt designed it."}, "Olaf Brandt designed it.")],
        "Olaf Brandt designed it.",
    ),
]


@pytest.mark.parametrize(("question", "steps", "answer"), RIGHT)
def test_a_right_answer_is_ticked(checker, question, steps, answer):
    report = report_on(question, steps, answer)
    assert (report.verdict, report.doubts, report.flags) == ("checked", (), ())


@pytest.mark.parametrize(("question", "steps", "answer"), WRONG)
def test_a_wrong_answer_is_not(checker, question, steps, answer):
    assert report_on(question, steps, answer).verdict != "checked"


def test_citation_numbers_that_mean_nothing_here_are_taken_out_and_that_is_said():
    said = "It is 412 metres long [3]. The primes are [2, 3, 5], and `x[1]` is code."
    (turn,) = turns_in(chat(HOW_LONG, [SEARCH], said))
    assert turn.answer == said.replace(" [3]", "") and "citation" in turn.started.caution
    assert round_trips(turn, [])[-1].reply.text == said


@pytest.mark.parametrize("file", sorted(RUNS.iterdir()), ids=lambda file: file.stem)
def test_what_real_frameworks_record(checker, file):
    runs = read_runs(file.read_bytes())
    turns = {turn.answer: (turn, history_of(turn, run.turns)) for run in runs for turn in run.turns}
    bridge, lamps = "The Keldby Bridge is 412 metres long.", "There are 73 lamps in stock."
    expected = {
        "smolagents-memory": {"462.5": "checked"},
        "smolagents-code": {bridge: "checked", "462.5": "checked"},
    }.get(file.stem, {bridge: "checked", lamps: "flagged"})
    assert {answer: check_turn(*each).verdict for answer, each in turns.items()} == expected
    for turn, history in turns.values():
        assert {bar.kind for bar in bars(turn)} >= {"model", "tool"} and round_trips(turn, history)
    assert read_runs(export_json("t", runs[0].turns).encode())[0].turns[0].answer in expected


def test_smolagents_messages_as_they_go_to_a_server():
    memory = json.loads((RUNS / "smolagents-memory.json").read_bytes())
    roles = {"tool-call": "assistant", "tool-response": "user"}
    (turn,) = turns_in([{**each, "role": roles.get(each["role"], each["role"])} for each in memory])
    assert (len(turn.steps), turn.answer) == (3, "462.5")


def span(trace, id, parent, at, operation, **attributes):
    named = {"operation_name": operation, **attributes}
    pairs = [
        {"key": f"gen_ai.{key.replace('_', '.')}", "value": {"stringValue": value}}
        for key, value in named.items()
    ]
    times = {"startTimeUnixNano": f"{at}000000000", "endTimeUnixNano": f"{at + 1}000000000"}
    return {"traceId": trace, "spanId": id, "parentSpanId": parent, **times, "attributes": pairs}


def request(trace, at, messages, parent=""):
    said = {
        "input_messages": json.dumps(messages[:-1]),
        "output_messages": json.dumps(messages[-1:]),
    }
    return span(trace, f"chat{at}", parent, at, "chat", **said)


def otlp(*spans):
    return {"resourceSpans": [{"scopeSpans": [{"spans": list(spans)}]}]}


def test_requests_that_are_traces_of_their_own_make_one_turn():
    messages = chat(HOW_LONG, [SEARCH], "It is 412 metres long.")
    lines = [otlp(request("b", 12, messages)), otlp(request("a", 10, messages[:2]))]
    (run,) = read_runs("\n".join(map(json.dumps, lines)).encode())
    (turn,) = run.turns
    assert (turn.steps[0].result.text, turn.answer) == (BRIDGE, "It is 412 metres long.")
    assert turn.seconds == 3


def test_another_agents_reply_is_no_evidence(checker):
    said = "The Keldby Bridge is 500 metres long."
    messages = chat(HOW_LONG, [("ask_expert", {}, said)], said)
    document = otlp(
        request("a", 10, messages[:2]),
        span("a", "tool", "", 12, "execute_tool", tool_name="ask_expert", tool_call_result=said),
        request("a", 13, chat("Length?", [], said), parent="tool"),
        request("a", 15, messages),
    )
    (turn,) = turns_in(document)
    assert "another agent" in check_turn(turn, []).doubts[0]


def test_a_call_in_the_file_is_not_run():
    (turn,) = turns_in(chat("6 times 7?", [("calculate", {"expression": "6*7"}, "")], "")[:2])
    assert (turn.status, turn.steps[0].ok) == ("failed", False)
    assert "42" not in turn.steps[0].result.text


@pytest.mark.parametrize(
    ("data", "cause"),
    [
        (b"", "not whole JSON"),
        (b'[{"role": "user"', "not whole JSON"),
        (b"[]", "no question"),
        (b"[" * 100_000, "could not be read"),
        (json.dumps(otlp(span("a", "b", "b", 1, "chat"))).encode(), "SPAN_ONLY"),
        (json.dumps(chat("Hi", [], "Hello") * 1001).encode(), "Split it"),
    ],
    ids=range(6),
)
def test_a_file_that_is_no_run_is_refused_with_the_cause(data, cause):
    with pytest.raises(WorkingsError, match=cause):
        read_runs(data)


@settings(max_examples=150)
@given(st.data())
def test_any_damage_gives_whole_turns_or_a_refusal(data):
    file = data.draw(st.sampled_from(sorted(RUNS.iterdir())))
    place = document = json.loads(file.read_bytes())
    for _ in range(data.draw(st.integers(1, 10))):
        if isinstance(place, dict | list) and place:
            keys = list(place) if isinstance(place, dict) else range(len(place))
            holder, key = place, data.draw(st.sampled_from(keys))
            place = holder[key]
    holder[key] = data.draw(st.sampled_from([None, -1, 1e300, "", "\ud83d", [], {}, [None], True]))
    try:
        runs = read_runs(json.dumps(document).encode())
    except WorkingsError:
        return
    assert all(read_runs(export_json(run.title, run.turns).encode()) for run in runs)


def test_the_command_prints_a_line_for_each_turn(monkeypatch, capsys):
    messages = chat(HOW_LONG, [SEARCH], "It is 412 metres long.") + chat("Opened?", [], "In 1987.")
    messages += chat("And the lake?", [("search", {}, LAKE)], "It is 69 metres deep.")
    Path("run.json").write_text(json.dumps({"model": "m1", "messages": messages}), "utf-16")
    monkeypatch.setattr(sys, "argv", ["workings", "audit", "run.json", "--json"])
    with pytest.raises(SystemExit, match="0"):
        cli.main()
    rows = [json.loads(line) for line in capsys.readouterr().out.splitlines()]
    assert [[flag["text"] for flag in row["flags"]] for row in rows] == [[], [], ["69"]]
    assert (rows[0]["model"], rows[0]["sources"][0]["passages"]) == ("m1", [BRIDGE])


FRAMED = f"Here is the final answer from your managed agent 'web':\n{BRIDGE}"
SUB_AGENTS = [
    ("bridge_agent", {"input": "Keldby"}, BRIDGE),
    ("historian", {"input": HOW_LONG}, BRIDGE),
    ("historian", {"query": HOW_LONG}, BRIDGE),
    ("historian", {"request": HOW_LONG}, json.dumps({"reply": BRIDGE})),
    ("web_search_agent", {"query": "Keldby Bridge"}, f"[1] Keldby Bridge\n{BRIDGE}"),
    ("askGemini", {"q": "Keldby Bridge"}, BRIDGE),
    ("web_search", {"task": "Keldby Bridge"}, FRAMED),
    ("python_interpreter", {"code": 'print(web(task="Keldby Bridge"))'}, BRIDGE),
]


@pytest.mark.parametrize("step", SUB_AGENTS, ids=lambda step: step[0])
def test_a_sub_agents_reply_in_a_plain_list_earns_no_tick(checker, step):
    report = report_on(HOW_LONG, [step], "The Keldby Bridge is 412 metres long.")
    assert report.verdict == "unsure" and "another agent" in " ".join(report.doubts)


def test_nor_do_its_sums_or_sums_on_its_figures(checker):
    guess = ("maths_agent", {"input": "17 * 23"}, "381")
    assert report_on(BOXES, [guess], "There are 381 pens.").verdict != "checked"
    steps = [SUB_AGENTS[0], ("calculator", {"expression": "412 * 2"}, "824")]
    report = report_on("How far is it over the Keldby Bridge and back?", steps, "It is 824 metres.")
    assert "another agent" in " ".join(report.doubts)


@pytest.mark.parametrize("name", ["web_search", "retrieve_docs", "wikipedia"])
def test_a_look_up_that_is_given_a_whole_question_still_earns_one(checker, name):
    step = (name, {"input": HOW_LONG}, BRIDGE)
    assert report_on(HOW_LONG, [step], "The Keldby Bridge is 412 metres long.").verdict == "checked"
