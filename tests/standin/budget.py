"""The hourly rate limit, and the conditional requests that are free of it."""

import hashlib
from dataclasses import replace
from datetime import timedelta

from tests.standin.server import Call, Response


class Budget:
    """All callers share one. Until a test calls `leave`, it refills when half is used, and so never binds."""

    def __init__(self, now) -> None:
        self.limit = self.remaining = 5000
        self.hashed_headers = ("accept", "authorization", "cookie")
        self._now = now
        self._binds = False
        self._resets_at = None

    def leave(self, remaining: int) -> None:
        """Starts an hour in which only so many requests are left."""
        self._binds, self.remaining, self._resets_at = True, remaining, self._now() + timedelta(hours=1)

    def refusal(self) -> Response | None:
        is_over = self._resets_at is None or self._resets_at <= self._now()
        if is_over or (not self._binds and self.remaining < self.limit / 2):
            self.remaining, self._resets_at = self.limit, self._now() + timedelta(hours=1)
        if self.remaining > 0:
            return None
        return Response.of(403, {"message": "API rate limit exceeded for user ID 1."}, self._headers())

    def charge(self, call: Call, response: Response) -> Response:
        """As on GitHub, an ETag covers the caller and the body, and a 304 need not repeat the page links."""
        if call.method == "GET" and response.status == 200:
            caller = [call.headers[name].encode() for name in self.hashed_headers if name in call.headers]
            digest = hashlib.sha256(b":".join([*caller, response.body])).hexdigest()
            etag = {"ETag": f'W/"{digest}"'}
            headers = response.headers | etag
            if call.headers.get("if-none-match") == etag["ETag"]:
                headers.pop("Link", None)
                return Response(304, headers=headers | self._headers())
            response = replace(response, headers=headers)
        self.remaining -= 1
        return replace(response, headers=response.headers | self._headers())

    def _headers(self) -> dict[str, str]:
        return {
            "X-RateLimit-Limit": str(self.limit),
            "X-RateLimit-Remaining": str(max(0, self.remaining)),
            "X-RateLimit-Reset": str(int(self._resets_at.timestamp())),
            "X-RateLimit-Resource": "core",
        }
