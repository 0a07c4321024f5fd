"""A small HTTP server on loopback, for stand-ins to build on."""

import base64
import contextlib
import socket
import ssl
import threading
import time
from dataclasses import dataclass, field
from email.message import Message
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer


@dataclass
class Reply:
    status: int = 200
    body: bytes = b""
    headers: dict[str, str] = field(default_factory=dict)


def basic(login: tuple[str, str]) -> str:
    return "Basic " + base64.b64encode(":".join(login).encode()).decode()


class _Handler(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True

    def do_GET(self):
        self._send(self.server.owner.receive(self.path, self.headers))

    def do_POST(self):
        body = self.rfile.read(int(self.headers.get("Content-Length", 0)))
        self._send(self.server.owner.receive(self.path, self.headers, body))

    def _send(self, reply):
        self.send_response(reply.status)
        for name, value in {"Content-Length": str(len(reply.body)), **reply.headers}.items():
            self.send_header(name, value)
        self.end_headers()
        if self.command != "HEAD":
            self.wfile.write(reply.body)

    def do_HEAD(self):
        self.do_GET()

    def handle(self):
        self.server.connections.add(self.connection)
        with contextlib.suppress(OSError):  # clients may hang up
            super().handle()
        self.server.connections.discard(self.connection)

    def log_message(self, *_):
        """Requests are kept in `requests` instead."""


class _Server(ThreadingHTTPServer):
    request_queue_size = 512


class LoopbackServer:
    """Serves `replies` by path, then what `answer` says. Set `down` for 503s, `delay` for seconds of lag."""

    def __init__(self, tls: ssl.SSLContext | None = None):
        self.down = False
        self.delay = 0.0
        self.requests: list[str] = []
        self.authorizations: list[str | None] = []
        self.replies: dict[str, Reply] = {}
        self._server = _Server(("127.0.0.1", 0), _Handler)
        self._server.owner = self
        self._server.connections = set()
        if tls:
            self._server.socket = tls.wrap_socket(self._server.socket, server_side=True)
        self.host = f"127.0.0.1:{self._server.server_port}"
        self.root = f"{'https' if tls else 'http'}://{self.host}"
        threading.Thread(target=self._server.serve_forever, args=(0.01,), daemon=True).start()

    def receive(self, path: str, headers: Message, posted: bytes | None = None) -> Reply:
        self.requests.append(path)
        self.authorizations.append(headers["Authorization"])
        time.sleep(self.delay)
        if self.down:
            return Reply(503)
        if posted is not None:
            return self.replies.get(path) or self.answer_post(path, posted)
        return self.replies.get(path) or self.answer(path, headers)

    def answer_post(self, path: str, body: bytes) -> Reply:
        return Reply(501)

    def answer(self, path: str, headers: Message) -> Reply:
        return Reply(404)

    def serve_file(self, path: str, content: bytes) -> str:
        path = "/" + path.lstrip("/")
        self.replies[path] = Reply(body=content)
        return self.root + path

    def close(self):
        self._server.shutdown()
        self._server.server_close()
        for connection in list(self._server.connections):
            with contextlib.suppress(OSError):
                connection.shutdown(socket.SHUT_RDWR)

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self.close()
