"""Keeps GitHub's answers with their ETags. A 304 to a conditional request counts against no rate limit.

GitHub's ETag is a hash of the caller's headers and the body, so it changes with each new token of an App.
That is not documented, so an ETag is worked out anew only where that rule gave the one that GitHub sent.
"""

import hashlib
import threading
import zlib

from bot.core.frozen import frozen

_MOST_BYTES = 32 * 2**20
_OVERHEAD = 500  # bytes, for an entry's key and headers


@frozen
class KeptAnswer:
    etag: str
    link: str
    packed: bytes
    digest: str | None  # the part of the ETag that the rule explains

    def etag_for(self, caller: str) -> str:
        return self.etag.replace(self.digest, _digest(caller, self.body)) if self.digest else self.etag

    @property
    def body(self) -> str:
        return zlib.decompress(self.packed).decode()

    @property
    def size(self) -> int:
        return len(self.packed) + _OVERHEAD


def _digest(caller: str, body: str) -> str:
    return hashlib.sha256(f"{caller}:{body}".encode()).hexdigest()


class AnswerCache:
    """The answers that a process has used most recently. One is used only after GitHub has confirmed it."""

    def __init__(self, most_bytes: int = _MOST_BYTES) -> None:
        self._lock = threading.Lock()
        self._answers: dict[str, KeptAnswer] = {}  # least recently used first
        self._room = most_bytes

    def get(self, request: str) -> KeptAnswer | None:
        with self._lock:
            if kept := self._answers.pop(request, None):
                self._answers[request] = kept
            return kept

    def put(self, request: str, etag: str, link: str, body: str, caller: str) -> None:
        """Keeps an answer. `caller` is the request's `Accept` and `Authorization`, with a colon between."""
        digest = _digest(caller, body)
        kept = KeptAnswer(etag, link, zlib.compress(body.encode(), 1), digest if digest in etag else None)
        with self._lock:
            if earlier := self._answers.pop(request, None):
                self._room += earlier.size
            self._answers[request] = kept
            self._room -= kept.size
            while self._room < 0:
                self._room += self._answers.pop(next(iter(self._answers))).size
