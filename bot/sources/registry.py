"""The read side of the OCI distribution API, for one image."""

import hashlib
import ipaddress
import re
from collections.abc import Iterator
from contextlib import contextmanager
from threading import Lock
from typing import Any
from urllib.parse import urlencode, urlsplit

from bot.core import redact
from bot.core.errors import Failed, Invalid
from bot.core.markdown import code
from bot.core.regexes import lazy_regex
from bot.sources import credentials, http

DOCKER_HUB = "registry-1.docker.io"

_NAME = lazy_regex(r"[a-z0-9][a-z0-9._-]*(/[a-z0-9][a-z0-9._-]*)*")
_HOST = lazy_regex(r"([a-z0-9.-]+|\[[0-9a-f:]+\])(:\d{1,5})?")
_TAG = lazy_regex(r"\w[\w.-]{0,127}", re.ASCII)
_DIGEST = lazy_regex(r"sha256:[0-9a-f]{64}")
_CHALLENGE_PART = lazy_regex(r'([\w-]++)(?:[ \t]*+(=)[ \t]*+(?:"([^"]*)"|([^,\s]*)))?')
_MOST_PAGES = 1000
# Without the first two, a registry answers with one platform's manifest, whose digest fits no other.
_MANIFESTS = (
    "application/vnd.oci.image.index.v1+json, application/vnd.docker.distribution.manifest.list.v2+json, "
    "application/vnd.oci.image.manifest.v1+json, application/vnd.docker.distribution.manifest.v2+json"
)


def locate(name: str) -> tuple[str, str]:
    """The registry's host and the image's path there, by Docker's rules."""
    first, slash, rest = name.partition("/")
    named = slash and ("." in first or ":" in first or first == "localhost")
    host, path = (first.lower(), rest) if named else (DOCKER_HUB, name)
    if not _HOST.fullmatch(host) or not _NAME.fullmatch(path):
        example = "`ghcr.io/acme/base`, in lower case, with no scheme, tag or digest"
        raise Invalid(
            f"{code(credentials.without_login(name))} is not an image name. Write it like {example}."
        )
    if host in (DOCKER_HUB, "docker.io", "index.docker.io"):
        return DOCKER_HUB, path if "/" in path else f"library/{path}"
    return host, path


def _is_loopback(host: str) -> bool:
    try:
        name = urlsplit(f"//{host}").hostname or ""
        return name == "localhost" or ipaddress.ip_address(name).is_loopback
    except ValueError:
        return False


def _challenges(header: str) -> dict[str, dict[str, str]]:
    """Reads `WWW-Authenticate`, which may offer several schemes, each with its own parameters."""
    challenges: dict[str, dict[str, str]] = {}
    parameters: dict[str, str] = {}
    for name, equals, quoted, bare in _CHALLENGE_PART.findall(header):
        if equals:
            parameters.setdefault(name.lower(), quoted or bare)
        else:
            parameters = challenges.setdefault(name.lower(), {})
    return challenges


class Registry:
    def __init__(self, name: str, allow_loopback: bool, connections: http.Connections) -> None:
        self._name = name
        self._connections = connections
        self.host, self.path = locate(name)
        scheme = "http" if allow_loopback and _is_loopback(self.host) else "https"
        self._base = f"{scheme}://{self.host}/v2/{self.path}"
        self._authorization: str | None = None
        self._signing_in = Lock()

    def tags(self) -> list[str]:
        tags: list[str] = []
        url = f"{self._base}/tags/list?n=1000"
        for _ in range(_MOST_PAGES):
            with self._request(url) as answer:
                if answer.status == 404:
                    raise Failed(f"{code(self.host)} has no image {code(self.path)}. Check its spelling.")
                answer.require_success()
                page = answer.json().get("tags") or []
            if not isinstance(page, list):
                raise Failed(f"{code(self.host)} sent a list of tags that is not valid.")
            tags += (tag for tag in page if isinstance(tag, str) and _TAG.fullmatch(tag))
            following = answer.response.links.get("next")
            if not following:
                return tags
            url = self._next_page(http.follow(answer.url, following["url"]))
        raise Failed(f"The tags of {code(self._name)} run to more than {_MOST_PAGES:,} pages.")

    def _next_page(self, link: str) -> str:
        """Mends a link that lacks the repository's prefix, as Artifactory's do. Only its query is new."""
        parts = urlsplit(link)
        is_ours = credentials.origin(link) == credentials.origin(self._base)
        return (
            f"{self._base}/tags/list?{parts.query}" if is_ours and parts.path.endswith("/tags/list") else link
        )

    def digest(self, tag: str) -> str | None:
        if not _TAG.fullmatch(tag):
            return None
        url = f"{self._base}/manifests/{tag}"
        with self._request(url, "HEAD") as answer:  # Docker Hub counts a GET as a pull
            answer.body()  # reading to the end keeps the connection
            if answer.status == 404:
                return None
            if answer.status == 200 and _DIGEST.fullmatch(stated := answer.header("Docker-Content-Digest")):
                return stated
        with self._request(url) as answer:
            if answer.status == 404:
                return None
            answer.require_success()
            return f"sha256:{hashlib.sha256(answer.body()).hexdigest()}"

    def document(self, kind: str, reference: str) -> dict[str, Any]:
        """One of the `manifests` or JSON `blobs`, by tag or digest. Empty if there is none."""
        if not (_TAG.fullmatch(reference) or _DIGEST.fullmatch(reference)):
            return {}
        with self._request(f"{self._base}/{kind}/{reference}") as answer:
            if answer.status == 404:
                return {}
            answer.require_success()
            return answer.json()

    @contextmanager
    def _request(self, url: str, method: str = "GET") -> Iterator[http.OpenResponse]:
        """Sends a request, and signs in when challenged, which also renews an expired token."""
        accept = {"Accept": _MANIFESTS if "/manifests/" in url else "*/*"}
        home = credentials.origin(self._base)
        ours = credentials.origin(url) == home
        tried = self._authorization if ours else None
        with http.request(self._connections, url, accept, tried, method) as answer:
            if answer.status != 401 or not ours or credentials.origin(answer.url) != home:
                yield answer
                return
            answer.body()
        with self._signing_in:
            if self._authorization == tried:
                self._authorization = self._sign_in(answer.header("WWW-Authenticate"))
        with http.request(self._connections, url, accept, self._authorization, method) as answer:
            if answer.status in (401, 403):
                raise self._denied()
            yield answer

    def _sign_in(self, challenge: str) -> str:
        login = credentials.registry_login(self._base)
        asked = _challenges(challenge).get("bearer")
        if asked is None:
            if login is None:
                raise self._denied()
            return login
        realm = http.follow(self._base, asked.get("realm") or "")
        query = urlencode(
            {"service": asked.get("service") or self.host, "scope": f"repository:{self.path}:pull"}
        )
        with http.request(
            self._connections, f"{realm}{'&' if '?' in realm else '?'}{query}", {}, login
        ) as answer:
            if answer.status in (401, 403, 404):
                raise self._denied()
            answer.require_success()
            granted = answer.json()
        token = granted.get("token") or granted.get("access_token")
        if not isinstance(token, str) or not re.fullmatch(r"[!-~]+", token):
            raise Failed(f"{http.shown(realm)} sent no token for {code(self._name)}.")
        if login:
            redact.remember(token)
        return f"Bearer {token}"

    def _denied(self) -> Failed:
        cause = "it does not exist, or needs a valid login"
        return Failed(f"{code(self.host)} denied access to {code(self.path)}: {cause}. {credentials.ADVICE}")
