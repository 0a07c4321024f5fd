"""Keeps GitHub's answers with their ETags. A 304 to a conditional request counts against no rate limit."""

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

    @property
    def body(self) -> str:
        return zlib.decompress(self.packed).decode()

    @property
    def size(self) -> int:
        return len(self.packed) + _OVERHEAD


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

    def put(self, request: str, etag: str, link: str, body: str) -> None:
        kept = KeptAnswer(etag, link, zlib.compress(body.encode(), 1))
        with self._lock:
            if earlier := self._answers.pop(request, None):
                self._room += earlier.size
            self._answers[request] = kept
            self._room -= kept.size
            while self._room < 0:
                self._room += self._answers.pop(next(iter(self._answers))).size
