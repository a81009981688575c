"""A loopback HTTP server that records requests and answers them with a function."""

import json
import threading
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field
from email.message import Message
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import parse_qsl, urlsplit


@dataclass
class Received:
    method: str
    path: str
    query: dict
    headers: Message
    body: bytes

    @property
    def json(self):
        return json.loads(self.body)


@dataclass
class Response:
    """`body` is bytes, text, a dict or list to send as JSON, or an iterator of chunks."""

    body: object = b""
    status: int = 200
    headers: dict = field(default_factory=dict)


class Handler(BaseHTTPRequestHandler):
    def answer(self):
        url = urlsplit(self.path)
        body = self.rfile.read(int(self.headers.get("Content-Length", 0)))
        received = Received(self.command, url.path, dict(parse_qsl(url.query)), self.headers, body)
        self.server.requests.append(received)
        response = self.server.respond(received)
        chunks, headers = response.body, response.headers
        if isinstance(chunks, dict | list):
            chunks, headers = json.dumps(chunks), {"Content-Type": "application/json", **headers}
        with suppress(ConnectionError):  # clients hang up on purpose
            self.send_response(response.status)
            for name, value in headers.items():
                self.send_header(name, value)
            self.end_headers()
            for chunk in [chunks] if isinstance(chunks, str | bytes) else chunks:
                self.wfile.write(chunk.encode() if isinstance(chunk, str) else chunk)

    do_GET = do_POST = answer

    def log_message(self, *args):
        pass


class Server(ThreadingHTTPServer):
    request_queue_size = 512


@contextmanager
def serve(respond):
    """Yields a server with `url` and `requests`. `respond` maps a Received to a Response."""
    with Server(("127.0.0.1", 0), Handler) as server:
        server.respond, server.requests = respond, []
        server.url = f"http://127.0.0.1:{server.server_port}"
        threading.Thread(target=server.serve_forever, args=(0.02,), daemon=True).start()
        try:
            yield server
        finally:
            server.shutdown()
