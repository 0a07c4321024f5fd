"""Keeps what an index's page listed, so that the next request for it can be conditional.

It is only a cache: what cannot be read or written counts as absent. Nothing is used without asking the index.
"""

import hashlib
from contextlib import suppress
from datetime import datetime
from email.utils import parsedate_to_datetime
from pathlib import Path

from pydantic_core import PydanticSerializationError, from_json, to_json

from bot.core.cache_files import write_cache
from bot.core.frozen import frozen
from bot.sources.base import Release
from bot.sources.http import OpenResponse

FOLDER = "indexes"
_FORMAT = 2  # raise it too when a page is read differently


@frozen
class KeptPage:
    conditions: dict[str, str]  # the headers that ask whether it has changed
    place: str  # a digest of the URL that answered, after any redirect
    releases: list[Release]

    def is_confirmed_by(self, answer: OpenResponse) -> bool:
        return answer.status == 304 and self.place == _place(answer)


class PageCache:
    """One page, as one login sees it."""

    def __init__(self, data_dir: Path, url: str, login: str | None) -> None:
        self._path = data_dir / FOLDER / f"{_digest(_FORMAT, url, login)}.json"

    def load(self) -> KeptPage | None:
        try:
            conditions, place, rows = from_json(self._path.read_bytes())
            releases = [
                Release(
                    version,
                    prerelease=prerelease,
                    yanked=yanked,
                    date=date and datetime.fromisoformat(date),
                    hashes=tuple(hashes),
                    requires_python=tuple(pythons),
                    wheel=wheel,
                )
                for version, prerelease, yanked, date, hashes, pythons, wheel in rows
            ]
            return KeptPage(dict(conditions), place, releases)
        except (OSError, ValueError, TypeError):
            return None

    def save(self, answer: OpenResponse, releases: list[Release]) -> None:
        conditions = _conditions(answer)
        if not conditions or "no-store" in answer.header("Cache-Control").lower():
            with suppress(OSError):
                self._path.unlink()
            return
        rows = [
            (
                each.version,
                each.prerelease,
                each.yanked,
                each.date,
                each.hashes,
                each.requires_python,
                each.wheel,
            )
            for each in releases
        ]
        with suppress(PydanticSerializationError):  # a lone surrogate
            write_cache(self._path, to_json([conditions, _place(answer), rows], ensure_ascii=True).decode())


def _conditions(answer: OpenResponse) -> dict[str, str]:
    if etag := answer.header("ETag"):
        return {"If-None-Match": etag}
    modified = answer.header("Last-Modified")
    with suppress(ValueError, TypeError):
        # A page that changed in the second that it was sent could change again under the same date.
        if parsedate_to_datetime(modified) < parsedate_to_datetime(answer.header("Date")):
            return {"If-Modified-Since": modified}
    return {}


def _place(answer: OpenResponse) -> str:
    return _digest(answer.url.partition("?")[0])  # a query may be a signature, new each time


def _digest(*parts: object) -> str:
    return hashlib.sha256(ascii(parts).encode()).hexdigest()[:32]
