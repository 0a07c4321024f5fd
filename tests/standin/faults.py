"""Ways for GitHub to go wrong, and the hooks that script them."""

import re
import time
from collections.abc import Callable
from dataclasses import dataclass

from tests.standin.server import Call, Response

BAD_GATEWAY = Response(502, b"<html><h1>502 Bad Gateway</h1></html>", {"Content-Type": "text/html"})
DROPPED = Response(0)


def timeout(seconds: float = 60) -> Response:
    """Say nothing until the client gives up or the time is over, then close the connection."""
    return Response(0, delay=seconds)


def error(status: int, message: str) -> Response:
    return Response.of(status, {"message": message})


def primary_rate_limit(seconds: float = 3600, status: int = 403, resource: str = "core") -> Callable:
    def answer(_: Call) -> Response:
        headers = {
            "X-RateLimit-Limit": "5000",
            "X-RateLimit-Remaining": "0",
            "X-RateLimit-Used": "5000",
            "X-RateLimit-Reset": str(int(time.time() + seconds)),
            "X-RateLimit-Resource": resource,
        }
        return Response.of(status, {"message": "API rate limit exceeded for user ID 1."}, headers)

    return answer


def secondary_rate_limit(retry_after: int | None = 60, status: int = 403) -> Response:
    headers = {} if retry_after is None else {"Retry-After": str(retry_after)}
    return Response.of(status, {"message": "You have exceeded a secondary rate limit."}, headers)


Action = Response | Callable[[Call], object]
"""An answer to give instead of GitHub's, or a function to run, which may return such an answer."""


@dataclass
class Hook:
    pattern: str  # searched for in `VERB /path`
    action: Action
    times: int | None  # None: until cancelled
    skip: int = 0
    writes_only: bool = False
    fired: int = 0

    def cancel(self) -> None:
        self.times = self.fired

    def claim(self, call: Call) -> bool:
        if self.fired == self.times or (self.writes_only and not call.wrote):
            return False
        if not re.search(self.pattern, str(call)):
            return False
        if self.skip:
            self.skip -= 1
            return False
        self.fired += 1
        return True

    def run(self, call: Call) -> Response | None:
        result = self.action(call) if callable(self.action) else self.action
        return result if isinstance(result, Response) else None


def anonymous_git_throttle(status: int = 403) -> Callable:
    """For git's requests. GitHub says so in words or, with 401, only asks for a login."""
    said = b"GitHub is temporarily limiting some unauthenticated downloads.\n" if status != 401 else b""
    headers = {"Content-Type": "text/plain", "WWW-Authenticate": 'Basic realm="GitHub"'}
    return lambda call: None if "authorization" in call.headers else Response(status, said, headers)
