"""What a process knows of GitHub's rate limits. Each quota is a token's or an installation's."""

import threading
import time
from collections.abc import Mapping
from contextlib import suppress

from bot.core.model import Budget
from bot.forge.github.failures import rate_limited

# At most 70 writes in any minute, where GitHub allows 80.
_WRITES_AT_ONCE = 10
_SECONDS_PER_WRITE = 1.0
# The App's own requests only make tokens. Those are no content, so GitHub allows 180 a minute.
APP_QUOTA = "the App"
_SECONDS_PER_TOKEN = 0.36


class RateLimits:
    """Shared by a process's jobs, since GitHub counts them together and bans clients that keep asking."""

    def __init__(self) -> None:
        self._lock = threading.Lock()
        self._closed_until: dict[str, float] = {}
        self._writing_until: dict[str, float] = {}
        self._budgets: dict[str, Budget] = {}

    def check(self, quota: str) -> None:
        if (wait := self._closed_until.get(quota, 0) - time.time()) > 0:
            raise rate_limited(wait)

    def close(self, quota: str, seconds: float) -> None:
        with self._lock:
            self._closed_until[quota] = max(self._closed_until.get(quota, 0), time.time() + seconds)

    def book_write(self, quota: str, now: float) -> float:
        """Takes the next turn to write. Returns how many seconds away it is."""
        seconds = _SECONDS_PER_TOKEN if quota == APP_QUOTA else _SECONDS_PER_WRITE
        with self._lock:
            until = max(self._writing_until.get(quota, now), now) + seconds
            self._writing_until[quota] = until
        return max(0, until - now - _WRITES_AT_ONCE * seconds)

    def observe(self, quota: str, headers: Mapping[str, str]) -> None:
        """Notes what an answer says of the hourly budget. A server may have none."""
        if headers.get("x-ratelimit-resource", "core") == "core":
            with suppress(KeyError, ValueError):
                told = (int(headers[f"x-ratelimit-{name}"]) for name in ("remaining", "limit", "reset"))
                self._budgets[quota] = Budget(quota, *told)

    def budget(self, quota: str) -> Budget | None:
        return self._budgets.get(quota)
