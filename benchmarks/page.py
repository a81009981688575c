"""How soon the chat page is ready for input, against a bare Streamlit chat page, and its memory.

python -m benchmarks.page [--rounds N]

It needs Chromium on the PATH. The model is a stand-in on loopback; the tools are real, offline.
"""

import argparse
import json
import os
import shutil
import socket
import statistics
import subprocess
import sys
import tempfile
import threading
import time
from collections import defaultdict
from collections.abc import Iterator
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

import psutil
from playwright.sync_api import Browser, sync_playwright

APP = Path(__file__).resolve().parent.parent / "app.py"
BARE = 'import streamlit as st\n\nst.title("Chat")\nst.chat_input("Ask")\n'
BOX = "stChatInputTextArea"
PATIENCE_MS = 180_000
CALLS = {
    "search_web": {"query": "Moon distance"},
    "read_file": {"filename": "notes.txt"},
    "calculate": {"expression": "384400 / 299792.458"},
    "unit_converter": {"value": 384400, "from_unit": "km", "to_unit": "miles"},
}
ANSWER = "The average distance from Earth to the Moon is 384,400 km, or 238,855 miles."


class StandIn(BaseHTTPRequestHandler):
    """Asks for CALLS, and once it has their results, gives ANSWER."""

    def do_POST(self) -> None:
        request = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        calls = [
            {"index": n, "id": name, "function": {"name": name, "arguments": json.dumps(arguments)}}
            for n, (name, arguments) in enumerate(CALLS.items())
        ]
        has_results = any(message["role"] == "tool" for message in request.get("messages", ()))
        delta = {"content": ANSWER} if has_results else {"tool_calls": calls}
        chunk = {"choices": [{"index": 0, "delta": delta, "finish_reason": "stop"}]}
        self.send_response(200)
        self.send_header("Content-Type", "text/event-stream")
        self.end_headers()
        self.wfile.write(f"data: {json.dumps(chunk)}\n\ndata: [DONE]\n\n".encode())

    def do_GET(self) -> None:
        self.send_error(404)

    def log_message(self, format: str, *args: object) -> None:
        pass


@contextmanager
def streamlit(script: Path, **settings: str) -> Iterator[tuple[str, psutil.Process]]:
    """Runs `script` offline, with an empty home, and yields its address once it listens."""
    with socket.create_server(("127.0.0.1", 0)) as listener:
        port = listener.getsockname()[1]
    command = [sys.executable, "-m", "streamlit", "run", str(script), f"--server.port={port}"]
    command += ["--server.address=127.0.0.1", "--server.headless=true"]
    command += ["--browser.gatherUsageStats=false", "--server.fileWatcherType=none"]
    command += ["--logger.level=error"]
    with tempfile.TemporaryDirectory() as home:
        environment = {"PATH": os.environ["PATH"], "HOME": home, "WORKINGS_HOME": home}
        environment |= {"WORKINGS_OFFLINE": "1", "HF_HUB_OFFLINE": "1", **settings}
        process = subprocess.Popen(command, cwd=home, env=environment, stdout=subprocess.DEVNULL)
        try:
            while process.poll() is None:
                with socket.socket() as probe:
                    if probe.connect_ex(("127.0.0.1", port)) == 0:
                        break
                time.sleep(0.02)
            yield f"http://127.0.0.1:{port}", psutil.Process(process.pid)
        finally:
            process.kill()
            process.wait()


def seconds_until_ready(browser: Browser, script: Path) -> dict[str, float]:
    """From the command to a chat box that takes text; then the same for a second visitor."""
    ready = []
    with browser.new_page() as first, browser.new_page() as second:
        began = time.perf_counter()
        with streamlit(script) as (url, _):
            for page in (first, second):
                page.goto(url, timeout=PATIENCE_MS)
                page.get_by_test_id(BOX).fill("Hello", timeout=PATIENCE_MS)
                ready.append(time.perf_counter() - began)
                page.wait_for_timeout(1000)  # what the first visit set going must not slow the next
                began = time.perf_counter()
    return {"from the command": ready[0], "on a running server": ready[1]}


def megabytes_after_a_turn(browser: Browser) -> float:
    with ThreadingHTTPServer(("127.0.0.1", 0), StandIn) as model:
        threading.Thread(target=model.serve_forever, daemon=True).start()
        address = f"http://127.0.0.1:{model.server_port}/v1"
        app = streamlit(APP, OPENAI_BASE_URL=address, WORKINGS_MODEL="stand-in")
        with app as (url, process), browser.new_page() as page:
            page.set_default_timeout(PATIENCE_MS)
            page.goto(url)
            with page.expect_response(lambda response: "upload_file" in response.url):
                page.locator("input[type=file]").set_input_files(
                    {"name": "notes.txt", "mimeType": "text/plain", "buffer": b"Moon homework."}
                )
            page.get_by_test_id(BOX).fill("How far is the Moon?")
            page.get_by_test_id("stChatInputSubmitButton").click()
            page.get_by_text("Retry").wait_for()
            text = page.get_by_test_id("stMain").inner_text()
            if f"{len(CALLS)} tool calls" not in text or "failed" in text:
                sys.exit(f"The turn did not go as planned:\n{text}")
            held = process.memory_info().rss
        model.shutdown()
    return held / 1e6


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--rounds", type=int, default=5)
    rounds = parser.parse_args().rounds
    chromium = shutil.which("chromium") or sys.exit("Install Chromium first.")
    with sync_playwright() as playwright, tempfile.TemporaryDirectory() as folder:
        browser = playwright.chromium.launch(executable_path=chromium)
        bare = Path(folder) / "bare.py"
        bare.write_text(BARE)
        times: dict[str, dict[Path, list[float]]] = defaultdict(lambda: defaultdict(list))
        for script in [bare, APP] * rounds:  # in turns, so that both meet the same noise
            for case, seconds in seconds_until_ready(browser, script).items():
                times[case][script].append(seconds)
        for case, by_script in times.items():
            ours, theirs = (statistics.median(by_script[script]) for script in (APP, bare))
            print(
                f"Ready {case}: {ours:.2f} s, bare page {theirs:.2f} s, "
                f"ratio {ours / theirs:.2f} (target: 1.5 or less)"
            )
        print(f"Memory after a turn: {megabytes_after_a_turn(browser):.0f} MB (target: under 300)")


if __name__ == "__main__":
    main()
