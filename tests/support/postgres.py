"""A PostgreSQL of the tests' own. Import `database` and `postgres` where they are used."""

import os
import shutil
import socket
import subprocess
import tempfile
from contextlib import contextmanager
from pathlib import Path

import pytest

from agent.events import new_id

sqlite_only = pytest.mark.parametrize("database", ["sqlite"], indirect=True)
postgres_only = pytest.mark.parametrize("database", ["postgres"], indirect=True)


@contextmanager
def _server(programs):
    # It refuses to run as root, and its own user cannot enter pytest's folders.
    user = "postgres" if os.geteuid() == 0 else None
    with tempfile.TemporaryDirectory() as folder:
        if user:
            shutil.chown(folder, user)

        def run(program, *arguments):
            command = [programs / program, "-D", f"{folder}/data", *arguments]
            subprocess.run(command, check=True, user=user, cwd=folder, stdout=subprocess.DEVNULL)

        with socket.create_server(("127.0.0.1", 0)) as listener:
            port = listener.getsockname()[1]
        run("initdb", "--no-sync", "-U", "tests", "-A", "trust", "-E", "UTF8", "--no-locale")
        options = f"-h 127.0.0.1 -p {port} -k '' -F -N 300"
        run("pg_ctl", "-o", options, "-l", f"{folder}/log", "start")
        try:
            yield f"postgresql://tests@127.0.0.1:{port}"
        finally:
            run("pg_ctl", "-m", "immediate", "stop")


@pytest.fixture(scope="session")
def postgres():
    """The server's address."""
    pytest.importorskip("psycopg", reason="PostgreSQL's driver, psycopg, is not installed")
    installed = sorted(Path("/usr/lib/postgresql").glob("*/bin/initdb"))
    if not installed:
        pytest.skip("PostgreSQL is not installed")
    with _server(installed[-1].parent) as address:
        yield address


@pytest.fixture(params=["sqlite", "postgres"])
def database(request, monkeypatch):
    """Runs a test on each, empty. It gives WORKINGS_DATABASE_URL, which is None for SQLite."""
    if request.param == "sqlite":
        return None
    address, name = request.getfixturevalue("postgres"), f"test_{new_id()}"
    import psycopg

    with psycopg.connect(f"{address}/postgres", autocommit=True) as connection:
        connection.execute(f"CREATE DATABASE {name}")
    monkeypatch.setenv("WORKINGS_DATABASE_URL", f"{address}/{name}")
    return f"{address}/{name}"
