"""A small threaded HTTP/1.1 server on loopback that starts and stops at once."""

import gzip
import json
import select
import socket
import threading
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass, field
from http.server import BaseHTTPRequestHandler
from urllib.parse import parse_qsl, urlsplit


@dataclass
class Call:
    """One request. `str(call)` is `VERB /path`, without the query or the Enterprise prefix."""

    method: str
    path: str
    query: dict[str, str]
    headers: dict[str, str] = field(repr=False)  # names in lower case
    body: bytes = field(repr=False)
    login: str | None = None
    status: int | None = None  # of the real answer; None if a hook answered first
    wrote: bool = False
    refs: dict[str, str | None] = field(default_factory=dict)  # what a git push asked for; None deletes

    @property
    def json(self):
        return json.loads(self.body) if self.body else {}

    def __str__(self) -> str:
        return f"{self.method} {self.path}"


@dataclass(frozen=True)
class Response:
    """Status 0 closes the connection without an answer."""

    status: int
    body: bytes = b""
    headers: dict[str, str] = field(default_factory=dict)
    delay: float = 0  # seconds, cut short if the client gives up

    @classmethod
    def of(cls, status: int, data, headers: dict[str, str] | None = None) -> "Response":
        body = b"" if data is None else json.dumps(data).encode()
        return cls(status, body, {"Content-Type": "application/json; charset=utf-8", **(headers or {})})


class ApiError(Exception):
    """GitHub says no. Routes answer with it; a test's own calls see it raised."""

    def __init__(self, status: int, message: str, errors: list | None = None, headers: dict | None = None):
        super().__init__(f"{status} {message} {errors or ''}")
        data = {"message": message, "status": str(status)} | ({"errors": errors} if errors else {})
        self.response = Response.of(status, data, headers)


def not_found() -> ApiError:
    return ApiError(404, "Not Found")


def invalid(resource: str, message: str | None = None, field: str | None = None) -> ApiError:
    error = {
        "resource": resource,
        "code": "custom" if message else "invalid",
        "field": field,
        "message": message,
    }
    return ApiError(422, "Validation Failed", [{key: value for key, value in error.items() if value}])


class Server:
    def __init__(self, answer: Callable[[Call], Response]) -> None:
        self.answer = answer
        self._listener = socket.create_server(("127.0.0.1", 0), backlog=128)
        self._address = self._listener.getsockname()
        self.url = f"http://127.0.0.1:{self._address[1]}"
        self._connections: set[socket.socket] = set()
        self._closing = False
        self._acceptor = threading.Thread(target=self._accept, daemon=True)
        self._acceptor.start()

    def close(self) -> None:
        if self._closing:
            return
        self._closing = True
        socket.create_connection(self._address).close()  # wakes accept()
        self._acceptor.join()
        self._listener.close()
        for connection in list(self._connections):
            with suppress(OSError):
                connection.shutdown(socket.SHUT_RDWR)

    def _accept(self) -> None:
        while True:
            connection, address = self._listener.accept()
            if self._closing:
                connection.close()
                return
            self._connections.add(connection)
            threading.Thread(target=self._serve, args=(connection, address), daemon=True).start()

    def _serve(self, connection: socket.socket, address) -> None:
        with connection, suppress(OSError):  # a client may be killed at any moment
            _Handler(connection, address, self)
        self._connections.discard(connection)


class _Handler(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True

    def _handle(self) -> None:
        url = urlsplit(self.path)
        headers = {name.lower(): value for name, value in self.headers.items()}
        call = Call(self.command, url.path, dict(parse_qsl(url.query)), headers, self._read_body())
        response = self.server.answer(call)
        if response.delay:
            select.select([self.connection], [], [], response.delay)
        if not response.status:
            self.close_connection = True
            return
        self.send_response(response.status)
        for name, value in {**response.headers, "Content-Length": str(len(response.body))}.items():
            self.send_header(name, value)
        self.end_headers()
        self.wfile.write(response.body)

    do_GET = do_POST = do_PUT = do_PATCH = do_DELETE = _handle  # noqa: N815

    def _read_body(self) -> bytes:
        if self.headers.get("Transfer-Encoding") == "chunked":
            chunks = []
            while size := int(self._read_line(), 16):
                chunks.append(self._read(size))
                self._read_line()
            self._read_line()
            body = b"".join(chunks)
        else:
            body = self._read(int(self.headers.get("Content-Length", 0)))
        return gzip.decompress(body) if self.headers.get("Content-Encoding") == "gzip" else body

    def _read_line(self) -> bytes:
        if line := self.rfile.readline():
            return line
        raise ConnectionResetError

    def _read(self, size: int) -> bytes:
        if len(data := self.rfile.read(size)) < size:
            raise ConnectionResetError
        return data

    def log_message(self, *_) -> None:
        """Requests are logged as Calls instead."""
