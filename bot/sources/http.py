"""HTTP for sources: shared connections, limits on size and time, and logins that stay with their host."""

import json
import os
import ssl
import time
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from threading import Lock
from typing import Any
from urllib.parse import urljoin, urlsplit

import requests
import urllib3
from pydantic_core import from_json
from requests.adapters import HTTPAdapter

from bot import __version__
from bot.core.errors import Failed, Outage
from bot.core.frozen import frozen
from bot.core.markdown import code
from bot.core.once import Once
from bot.core.waiting import waiting_on
from bot.sources import credentials

_MOST_REDIRECTS = 10
_CONNECTIONS_PER_HOST = 64
_CHUNK = 256 * 1024


@frozen
class HttpLimits:
    silence: float = 20  # seconds without a byte
    seconds: float = 120
    size: int = 200 * 2**20


PAGE = HttpLimits()


@frozen
class OpenResponse:
    """A response whose body is still to be read."""

    url: str
    response: requests.Response
    limits: HttpLimits
    deadline: float

    @property
    def status(self) -> int:
        return self.response.status_code

    def header(self, name: str) -> str:
        return self.response.headers.get(name, "")

    def chunks(self, decode: bool = True) -> Iterator[bytes]:
        size = 0
        # read1 returns whatever has come, so a server that drips cannot outlast the deadline.
        while chunk := self.response.raw.read1(_CHUNK, decode_content=decode):
            size += len(chunk)
            if size > self.limits.size:
                raise Failed(f"{shown(self.url)} is larger than the limit of {self.limits.size:,} bytes.")
            if time.monotonic() > self.deadline:
                raise Outage(f"{shown(self.url)} took more than {self.limits.seconds:g} seconds to download.")
            yield chunk

    def body(self) -> bytes:
        return b"".join(self.chunks())

    def json(self) -> dict[str, Any]:
        try:
            document = _decoded(self.body())
        except (ValueError, RecursionError):
            document = None
        if not isinstance(document, dict):
            raise Failed(f"{shown(self.url)} did not answer with a JSON object.")
        return document

    def require_success(self) -> None:
        if self.status in (401, 403):
            raise Failed(f"{shown(self.url)} denied access (HTTP {self.status}). {credentials.ADVICE}")
        if self.status != 200:
            raise Failed(f"{shown(self.url)} answered HTTP {self.status}.")


def _decoded(body: bytes) -> object:
    try:
        return from_json(body, cache_strings="keys")
    except ValueError:  # Python's parser is slower, but also takes a byte order mark or a lone surrogate
        return json.loads(body)


def shown(url: str) -> str:
    """A URL as messages show it: with no login, and no query, which may be a signature."""
    return code(credentials.without_login(url).partition("?")[0])


@contextmanager
def request(
    connections: "Connections",
    url: str,
    headers: Mapping[str, str],
    authorization: str | None = None,
    method: str = "GET",
    limits: HttpLimits = PAGE,
    body: bytes | None = None,
) -> Iterator[OpenResponse]:
    """Sends a request, and yields its open response.

    Follows redirects; `authorization` goes to the first URL's origin only. Passing faults are Outage.
    """
    deadline = time.monotonic() + limits.seconds
    home = credentials.origin(url)
    if home is None:
        raise Failed(f"{shown(url)} is not a valid http or https URL.")
    url = credentials.without_login(url)
    for _ in range(_MOST_REDIRECTS):
        sent = {"User-Agent": f"relbot/{__version__}", "Accept-Encoding": "gzip", **headers}
        if authorization and credentials.origin(url) == home:
            sent["Authorization"] = authorization
        with (
            waiting_on(urlsplit(url).netloc),
            _explained(url),
            connections.send(method, url, sent, limits, body) as response,
        ):
            if not response.is_redirect:
                _raise_outage(url, response)
                yield OpenResponse(url, response, limits, deadline)
                return
            url = follow(url, response.headers["Location"])
    raise Failed(f"{shown(url)} redirects too many times.")


def follow(url: str, location: str) -> str:
    """Where a server points to, unless that gives up TLS."""
    try:
        target = urljoin(url, location)
    except ValueError:
        target = location
    found = credentials.origin(target)
    if found is None or found[0] not in ("https", urlsplit(url).scheme):
        raise Failed(f"{shown(url)} points to {shown(target)}, which is not an https URL.")
    return credentials.without_login(target)


def _raise_outage(url: str, response: requests.Response) -> None:
    if response.status_code >= 500 or response.status_code in (408, 429):
        wait = response.headers.get("Retry-After", "")
        trouble = "is limiting requests" if response.status_code == 429 else "is unavailable"
        message = f"{shown(url)} {trouble} (HTTP {response.status_code})."
        raise Outage(message, float(wait) if wait.isdecimal() else None)


@contextmanager
def _explained(url: str) -> Iterator[None]:
    """Turns the HTTP libraries' errors into ours.

    The libraries' own messages are long, and may quote a proxy's login.
    """
    try:
        yield
    except (requests.Timeout, urllib3.exceptions.TimeoutError):
        raise Outage(f"{shown(url)} did not answer in time.") from None
    except (requests.RequestException, urllib3.exceptions.HTTPError) as error:
        if "CERTIFICATE_VERIFY_FAILED" in str(error):
            advice = "For a private authority, set `REQUESTS_CA_BUNDLE`."
            raise Failed(f"The TLS certificate of {shown(url)} is not trusted. {advice}") from None
        if isinstance(error, ValueError):
            raise Failed(f"No valid request to {shown(url)} can be made: check the URL.") from None
        raise Outage(f"{shown(url)} cannot be reached, or broke off its answer.") from None


class _SharedTrust(HTTPAdapter):
    """Loads the certificate authorities once. requests would for each connection, at great cost in CPU."""

    def __init__(self, authorities: str) -> None:
        super().__init__(pool_connections=32, pool_maxsize=_CONNECTIONS_PER_HOST)
        self._authorities = authorities
        self._context: ssl.SSLContext | None = None
        self._loading = Lock()

    def build_connection_pool_key_attributes(self, request: Any, verify: Any, cert: Any = None) -> Any:
        host, pool = super().build_connection_pool_key_attributes(request, verify, cert)
        return host, {**pool, "ssl_context": self._trust()} if host["scheme"] == "https" else pool

    def cert_verify(self, conn: Any, url: Any, verify: Any, cert: Any) -> None:
        """Does nothing.

        The shared context verifies; the inherited method would load the authorities again.
        """

    def _trust(self) -> ssl.SSLContext:
        with self._loading:
            if self._context is None:
                path = self._authorities
                try:
                    folder = Path(path).is_dir()
                    self._context = ssl.create_default_context(
                        cafile=None if folder else path, capath=path if folder else None
                    )
                except OSError:
                    raise Failed(f"The certificate bundle {code(Path(path).name)} cannot be read.") from None
            return self._context


class Connections:
    """Keeps connections open for the requests that follow. Safe to share between threads."""

    def __init__(self) -> None:
        self._adapters = Once()
        self._proxies = Once()  # finding them reads the whole environment, twice

    def send(
        self, method: str, url: str, headers: Mapping[str, str], limits: HttpLimits, body: bytes | None = None
    ) -> requests.Response:
        """Sends one request.

        No Session: it would keep cookies, and send netrc's `default` login to any host.
        """
        bundles = (os.environ.get(name) for name in ("REQUESTS_CA_BUNDLE", "CURL_CA_BUNDLE", "SSL_CERT_FILE"))
        authorities = next(filter(None, bundles), requests.utils.DEFAULT_CA_BUNDLE_PATH)
        adapter = self._adapters(authorities, lambda: _SharedTrust(authorities))
        prepared = requests.Request(method, url, headers=dict(headers), data=body).prepare()
        proxies = self._proxies(credentials.origin(url), lambda: requests.utils.get_environ_proxies(url))
        return adapter.send(prepared, stream=True, timeout=limits.silence, proxies=proxies)
