"""Turns GitHub's refusals into our errors."""

import json
import time
from collections.abc import Iterator, Mapping
from contextlib import contextmanager, suppress

from bot.core.errors import Outage, Rejected
from bot.core.markdown import clip, code, plain
from bot.core.redact import redact

_LONGEST_REASON = 400
_WAIT_UNLESS_TOLD = 60.0
_WRONG_CREDENTIALS = "Check GITHUB_TOKEN, or GITHUB_APP_ID and GITHUB_APP_PRIVATE_KEY."
_NOT_VISIBLE = "GitHub says the same of what the credentials may not see."


class Lag(Outage):
    """GitHub does not yet know a PR or issue that was just created. It did nothing."""


def failure(request: str, status: int, headers: Mapping[str, str], body: str) -> Outage | Rejected:
    """The error for an answer that is no success. Header names are in lower case."""
    reason = _reason(body)
    if status >= 500:
        return Outage(f"GitHub answered {status} to {code(request)}.", _seconds(headers.get("retry-after")))
    exhausted = headers.get("x-ratelimit-remaining") == "0"
    limited = exhausted or "retry-after" in headers or "rate limit" in reason.lower()
    if status == 429 or (status == 403 and limited):
        wait = _seconds(headers.get("retry-after"))
        if wait is None and exhausted and (reset := _seconds(headers.get("x-ratelimit-reset"))):
            wait = reset - time.time() + 1
        return rate_limited(_WAIT_UNLESS_TOLD if wait is None else max(wait, 1.0))
    if status == 422 and "submitted too quickly" in reason.lower():
        return Outage(f"GitHub limits how fast content is created, and put off {code(request)}.")
    if status == 422 and _is_lag(request, reason):
        return Lag(f"GitHub does not yet know the PR or issue of {code(request)}.")
    if status < 400:
        moved = f"GitHub redirected {code(request)}. If the repository was renamed, use its new name."
        return Rejected(moved, status)
    said = f": {plain(clip(redact(reason), _LONGEST_REASON)).rstrip('.')}" if reason else ""
    return Rejected(
        f"GitHub refused {code(request)} ({status}){said}. {_advice(status, headers)}".strip(), status
    )


def rate_limited(wait: float) -> Outage:
    return Outage(f"GitHub's rate limit is used up for about {wait:.0f} more seconds.", wait)


@contextmanager
def ignoring(*statuses: int) -> Iterator[None]:
    """Like `suppress`, for GitHub's refusals with these statuses."""
    try:
        yield
    except Rejected as refusal:
        if refusal.status not in statuses:
            raise


def _is_lag(request: str, reason: str) -> bool:
    if "could not resolve to a node" in reason.lower():
        # GitHub says the same of a reviewing team that the credentials may not see.
        return not request.endswith("/requested_reviewers") or "'PR_" in reason
    return "issue not found" in reason.lower()


def _seconds(header: str | None) -> float | None:
    return float(header) if header and header.replace(".", "", 1).isdecimal() else None


def _reason(body: str) -> str:
    """GitHub's message and its details, each of which may be a string or lack a message."""
    data = None
    with suppress(ValueError):
        data = json.loads(body)
    if not isinstance(data, dict):
        return ""
    errors = data.get("errors") or []
    details = [
        error.get("message") or f"{error.get('field', '')} {error.get('code', '')}"
        if isinstance(error, dict)
        else error
        for error in (errors if isinstance(errors, list) else [errors])
    ]
    return ": ".join(str(part).strip() for part in (data.get("message"), *details) if part)


def _advice(status: int, headers: Mapping[str, str]) -> str:
    if status == 401:
        return _WRONG_CREDENTIALS
    if status == 403 and (needed := headers.get("x-accepted-github-permissions")):
        choices = " or ".join(code(choice) for choice in needed.split(";"))
        return f"It needs the permission {choices}."
    return _NOT_VISIBLE if status == 404 else ""
