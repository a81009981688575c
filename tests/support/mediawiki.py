"""A real MediaWiki, from Debian's package, on loopback."""

import os
import shutil
import socket
import sqlite3
import subprocess
import time
from contextlib import closing, contextmanager
from pathlib import Path

import pytest

MEDIAWIKI = Path("/usr/share/mediawiki")


@contextmanager
def mediawiki(folder, articles, disambiguation=()):
    """Yields the API's address. `articles` maps titles to wikitext."""
    if not (MEDIAWIKI.is_dir() and shutil.which("php")):
        pytest.skip("MediaWiki is not installed (apt-get install mediawiki php-cli php-sqlite3)")
    with socket.create_server(("127.0.0.1", 0)) as probe:
        port = probe.getsockname()[1]
    url = f"http://127.0.0.1:{port}"
    _script(
        os.environ, "install.php", "--dbtype", "sqlite", "--dbpath", folder, "--confpath", folder,
        "--server", url, "--scriptpath", "", "--pass", "test-only-password",
        "--extensions", "TextExtracts,Cite", "Test", "Admin",
    )  # fmt: skip
    config = folder / "LocalSettings.php"
    # A cached page can miss a link's target that was created within the same second.
    extra = f"$wgCacheDirectory = '{folder}';\n$wgParserCacheType = CACHE_NONE;"
    config.write_text(f"{config.read_text()}\n{extra}\n")
    environment = {**os.environ, "MW_CONFIG_FILE": str(config)}
    for title, text in articles.items():
        _script(environment, "edit.php", title, text=text)
    _script(environment, "runJobs.php")
    # Debian has no Disambiguator extension, which would write this property.
    with closing(sqlite3.connect(folder / "my_wiki.sqlite")) as db, db:
        db.executemany(
            "INSERT INTO page_props (pp_page, pp_propname, pp_value) "
            "SELECT page_id, 'disambiguation', '' FROM page WHERE page_title = ?",
            [(title.replace(" ", "_"),) for title in disambiguation],
        )
    command = ["php", "-S", f"127.0.0.1:{port}", "-t", MEDIAWIKI]
    with subprocess.Popen(command, env=environment, stderr=subprocess.DEVNULL) as server:
        try:
            _wait_for(port)
            yield f"{url}/api.php"
        finally:
            server.terminate()


def _script(environment, name, *arguments, text=""):
    command = ["php", MEDIAWIKI / "maintenance" / name, *arguments]
    done = subprocess.run(
        command, env=environment, input=text, capture_output=True, encoding="utf-8"
    )
    assert done.returncode == 0, done.stdout + done.stderr


def _wait_for(port):
    deadline = time.monotonic() + 30
    while time.monotonic() < deadline:
        with socket.socket() as probe:
            if probe.connect_ex(("127.0.0.1", port)) == 0:
                return
        time.sleep(0.05)
    pytest.fail("MediaWiki did not start")
