"""Score read_page on saved pages, served on loopback: python -m benchmarks.read_page FOLDER

FOLDER holds the pages and expected.jsonl, with rows of file, must_contain and must_not_contain.
Each phrase is sent as the query, so clutter is returned if it survived anywhere in the page.
"""

import json
import sys
import threading
from functools import partial
from http.server import HTTPServer, SimpleHTTPRequestHandler
from pathlib import Path
from typing import Any

from agent.settings import Settings
from agent.tools.base import ToolContext
from agent.tools.read_page import read_page


class QuietHandler(SimpleHTTPRequestHandler):
    def log_message(self, format: str, *args: Any) -> None:
        pass


def is_returned(url: str, phrase: str) -> bool:
    settings = Settings.model_validate({"allow_hosts": "127.0.0.1"})
    context = ToolContext(settings, user_text=(url,))
    sources = read_page.run({"url": url, "query": phrase}, context).sources
    return any(phrase in " ".join(source.passage.split()) for source in sources)


def main(folder: Path) -> None:
    rows = [json.loads(row) for row in (folder / "expected.jsonl").read_bytes().splitlines()]
    with HTTPServer(("127.0.0.1", 0), partial(QuietHandler, directory=folder)) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        site = f"http://127.0.0.1:{server.server_port}"
        for key, label in (("must_contain", "Content"), ("must_not_contain", "Clutter")):
            returned = [
                is_returned(f"{site}/{row['file']}", phrase) for row in rows for phrase in row[key]
            ]
            print(f"{label} phrases returned: {sum(returned)} of {len(returned)}")
        server.shutdown()


if __name__ == "__main__":
    if len(sys.argv) != 2:
        sys.exit(__doc__)
    main(Path(sys.argv[1]))
