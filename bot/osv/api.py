"""OSV's API: batches of queries, then each record that the cache on disk lacks."""

import hashlib
import json
from collections import Counter
from collections.abc import Collection, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import AbstractContextManager, suppress
from pathlib import Path
from typing import Any
from urllib.parse import quote

from pydantic import BaseModel, ValidationError

from bot.core.errors import Failed
from bot.core.once import Once
from bot.osv.database import Answer, Database
from bot.osv.files import write_whole
from bot.osv.matching import Subject
from bot.osv.records import ACTIONS, GIT, Record
from bot.sources import credentials, http

_BATCH = 1000
_MOST_PAGES = 100
_THREADS = 16
_LIMITS = http.HttpLimits(silence=60, size=32 * 2**20)  # the server may think for 20 seconds


class _Listed(BaseModel, frozen=True):
    id: str
    modified: str = ""


class _Page(BaseModel):
    vulns: list[_Listed] | None = None
    next_page_token: str | None = None


class _Batch(BaseModel):
    results: list[_Page]


def cache_folder(data_dir: Path, url: str) -> Path:
    return data_dir / "advisories" / _digest(url)


def _digest(text: str) -> str:
    return hashlib.sha256(ascii(text).encode()).hexdigest()[:32]


class Api(Database):
    is_remote = True

    def __init__(self, url: str, data_dir: Path, connections: http.Connections) -> None:
        self.name = http.shown(url)
        self._url = url.rstrip("/").removesuffix("/v1") + "/v1"
        self._cache = cache_folder(data_dir, url)
        self._connections = connections
        self._listed: dict[str, list[_Listed]] = {}  # by query
        self._once = Once()

    def ask(self, subjects: Collection[Subject]) -> dict[Subject, Answer]:
        # Where a query for each version would overfill a batch, one for the package stands for them all.
        is_full = sum(len(_queries(each, whole=False)) for each in subjects) > _BATCH
        versions = Counter(each.package for each in subjects)
        whole = {
            each
            for each in subjects
            if each.package.ecosystem != GIT
            # The server has no order for the versions of actions.
            if each.series or each.package.ecosystem == ACTIONS or (is_full and versions[each.package] > 1)
        }
        queries = {each: _queries(each, whole=each in whole) for each in subjects}
        new = sorted({query for own in queries.values() for query in own} - self._listed.keys())
        for start in range(0, len(new), _BATCH):
            self._listed |= self._batch(new[start : start + _BATCH])
        listed = {
            each: {row for query in own for row in self._listed[query]} for each, own in queries.items()
        }
        rows = list({row for own in listed.values() for row in own})
        pool = ThreadPoolExecutor(_THREADS)
        try:
            records = dict(zip(rows, pool.map(self._record, rows), strict=True))
        finally:
            pool.shutdown(cancel_futures=True)
        return {
            each: Answer([records[row] for row in own if not records[row].withdrawn], each not in whole)
            for each, own in listed.items()
        }

    def has_id(self, name: str) -> bool:
        with self._request(f"vulns/{quote(name, safe='')}") as answer:
            if answer.status != 404:
                answer.require_success()
            return answer.status != 404

    def _batch(self, queries: Sequence[str]) -> dict[str, list[_Listed]]:
        found: dict[str, list[_Listed]] = {query: [] for query in queries}
        waiting = {query: json.loads(query) for query in queries}
        for _ in range(_MOST_PAGES):
            with self._request("querybatch", {"queries": list(waiting.values())}) as answer:
                answer.require_success()
                try:
                    pages = dict(zip(waiting, _Batch.model_validate_json(answer.body()).results, strict=True))
                except (ValidationError, ValueError):
                    raise Failed(f"{self.name} did not answer as OSV's API does.") from None
            for query, page in pages.items():
                found[query] += page.vulns or []
            waiting = {
                query: waiting[query] | {"page_token": page.next_page_token}
                for query, page in pages.items()
                if page.next_page_token
            }
            if not waiting:
                return found
        raise Failed(f"{self.name} still had more to say after {_MOST_PAGES} pages.")

    def _record(self, row: _Listed) -> Record:
        return self._once(row, lambda: self._cached(row) or self._fetched(row))

    def _cached(self, row: _Listed) -> Record | None:
        with suppress(OSError, Failed):
            record = Record.read(self._path(row).read_bytes(), self.name)
            return record if row.modified and record.modified == row.modified else None
        return None

    def _fetched(self, row: _Listed) -> Record:
        with self._request(f"vulns/{quote(row.id, safe='')}") as answer:
            answer.require_success()
            record = Record.read(answer.body(), http.shown(answer.url))
        record.modified = row.modified  # a batch may round the time otherwise
        write_whole(self._path(row), record.model_dump_json())
        return record

    def _path(self, row: _Listed) -> Path:
        return self._cache / f"{_digest(row.id)}.json"

    def _request(self, path: str, sent: object = None) -> AbstractContextManager[http.OpenResponse]:
        url, login = f"{self._url}/{path}", credentials.login_for(self._url)
        if sent is None:
            return http.request(self._connections, url, {}, login, limits=_LIMITS)
        headers = {"Content-Type": "application/json"}
        return http.request(
            self._connections, url, headers, login, "POST", _LIMITS, json.dumps(sent).encode()
        )


def _queries(subject: Subject, *, whole: bool) -> list[str]:
    """A subject's queries, as JSON. A repository that has no web address is asked about by commit alone."""
    named = {"package": subject.package._asdict()}
    queries: list[dict[str, Any]] = []
    if subject.package.ecosystem != GIT:
        queries.append(named if whole else {**named, "version": subject.version})
    if subject.commit:
        queries.append({"commit": subject.commit})
    if subject.tag and credentials.origin(subject.package.name):
        queries.append({**named, "version": subject.tag})
    return [json.dumps(query) for query in queries]
