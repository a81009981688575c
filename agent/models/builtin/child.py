"""A child process that reports to the app and cannot outlive it.

The app holds the child's standard input open. However the app ends, even by kill -9, the system
closes that pipe, and the child exits when it sees that.
"""

import json
import os
import pkgutil
import subprocess
import sys
import tempfile
import threading
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path

from agent.events import Json

Report = Callable[[Json], None]
_START = f"from {__name__} import main; main()"


class Child:
    """Calls "module:function" with a job and a `Report`. Only the latest report is kept."""

    def __init__(self, function: str, job: Json) -> None:
        self.report: Json = {}
        self._log = tempfile.TemporaryFile()  # noqa: SIM115 (it lives as long as the child)
        search_path = [str(Path(__file__).parents[3]), os.environ.get("PYTHONPATH", "")]
        self._process = subprocess.Popen(
            [sys.executable, "-P", "-c", _START, function],  # -P: never a student's own agent.py
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=self._log,
            env={**os.environ, "PYTHONPATH": os.pathsep.join(filter(None, search_path))},
            start_new_session=True,  # Ctrl-C stops a turn, and should not unload the model
        )
        self.pid = self._process.pid
        assert self._process.stdin
        with suppress(BrokenPipeError):  # not in its arguments, which other users can read
            self._process.stdin.write(json.dumps(job).encode() + b"\n")
            self._process.stdin.flush()
        self._listener = threading.Thread(target=self._listen, daemon=True)
        self._listener.start()

    def _listen(self) -> None:
        assert self._process.stdout
        with self._process.stdout as lines:
            for line in lines:
                with suppress(ValueError):  # a line cut short by its death
                    self.report = json.loads(line)

    def ended(self, within: float = 0) -> bool:
        """Once this is true, `report` is the child's last word."""
        self._listener.join(within)
        return not self._listener.is_alive()

    def log(self) -> str:
        self._log.seek(0)
        return self._log.read().decode(errors="replace")

    def close(self) -> None:
        self._process.kill()
        self._process.wait()
        assert self._process.stdin
        with suppress(BrokenPipeError):
            self._process.stdin.close()
        self._log.close()


def main() -> None:
    """The child's side."""
    job = json.loads(sys.stdin.readline())
    reports = os.fdopen(os.dup(1), "w")
    os.dup2(2, 1)  # whatever else is printed, by C code too, goes to the log

    def exit_with_parent() -> None:
        os.read(0, 1)
        os._exit(0)

    threading.Thread(target=exit_with_parent, daemon=True).start()
    work = pkgutil.resolve_name(sys.argv[1])
    work(job, lambda report: print(json.dumps(report), file=reports, flush=True))
