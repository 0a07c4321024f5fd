"""OSV's records, and the advisory that several of them describe. All their text is a stranger's."""

from collections.abc import Iterable
from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property
from typing import Any, NamedTuple

from packaging.utils import canonicalize_name
from pydantic import BaseModel, ValidationError, model_validator

from bot.core.errors import Failed
from bot.core.markdown import code

GIT, ACTIONS, PYPI = "GIT", "GitHub Actions", "PyPI"
ECOSYSTEMS = {"pypi": PYPI, "npm": "npm", "go": "Go", "cargo": "crates.io"}
"""OSV's name for each kind of source that it covers."""

LEVELS = ("malware", "critical", "high", "medium", "low", "none", "unknown")
_BY_PURL_TYPE = ECOSYSTEMS | {"golang": "Go", "githubactions": ACTIONS}


class Package(NamedTuple):
    """A package, or in the ecosystem `GIT` a repository."""

    ecosystem: str
    name: str

    @property
    def key(self) -> str:
        """The same text for every spelling of one package."""
        name = self.name
        if self.ecosystem == PYPI:
            name = canonicalize_name(name)
        elif self.ecosystem == GIT:
            name = (
                name.rpartition("://")[2]
                .rpartition("@")[2]
                .replace(":", "/")
                .rstrip("/")
                .removesuffix(".git")
            )
        return f"{self.ecosystem} {name if self.ecosystem in ('npm', 'Go') else name.lower()}"


class _Part(BaseModel):
    @model_validator(mode="before")
    @classmethod
    def _without_nulls(cls, given: Any) -> Any:
        return (
            {key: each for key, each in given.items() if each is not None} if type(given) is dict else given
        )


class Range(_Part):
    type: str
    repo: str = ""
    events: list[dict[str, str]] = []

    def at(self, kind: str) -> list[str]:
        return [event[kind] for event in self.events if kind in event]


class Score(_Part):
    type: str = ""
    score: str = ""


class _Named(_Part):
    ecosystem: str = ""
    name: str = ""
    purl: str = ""


class Affected(_Part):
    package: _Named = _Named()
    ranges: list[Range] = []
    versions: list[str] = []
    severity: list[Score] = []

    @cached_property
    def keys(self) -> set[str]:
        """The keys of its package and of its repositories."""
        named = Package(self.package.ecosystem, self.package.name)
        if not all(named) and self.package.purl:
            from packageurl import PackageURL  # nearly every record spells its package out

            with suppress(ValueError):
                url = PackageURL.from_string(self.package.purl)
                name = "/".join(filter(None, [url.namespace, url.name]))
                named = Package(_BY_PURL_TYPE.get(url.type, url.type), name)
        repositories = (Package(GIT, each.repo) for each in self.ranges if each.type == GIT)
        return {each.key for each in (named, *repositories) if all(each)}


class Record(_Part):
    id: str
    modified: str = ""
    withdrawn: str = ""
    aliases: list[str] = []
    summary: str = ""
    details: str = ""
    severity: list[Score] = []
    affected: list[Affected] = []
    database_specific: dict[str, Any] = {}

    @classmethod
    def read(cls, data: bytes, origin: str) -> "Record":
        """Parses a record. `origin` is Markdown that says where it is from."""
        try:
            return cls.model_validate_json(data.decode("utf-8-sig", errors="replace"))
        except ValidationError as invalid:
            first = invalid.errors()[0]
            where = f" at {code('.'.join(map(str, first['loc'])))}" if first["loc"] else ""
            raise Failed(f"{origin} is not an OSV record{where}: {code(first['msg'])}.") from None

    @property
    def ids(self) -> set[str]:
        return {each.upper() for each in (self.id, *self.aliases)}


class Severity(NamedTuple):
    level: str
    score: float = 0

    def __str__(self) -> str:
        return f"{self.level} ({self.score:.1f})" if self.score else self.level

    @property
    def rank(self) -> tuple[int, float]:
        """A sort key, with the worst first."""
        return LEVELS.index(self.level), -self.score


@dataclass(frozen=True, eq=False)
class Advisory:
    """One flaw, with every record of it."""

    records: tuple[Record, ...]

    @property
    def id(self) -> str:
        return self.records[0].id

    @cached_property
    def ids(self) -> set[str]:
        """All that it is known by, in upper case."""
        return {each for record in self.records for each in record.ids}

    @property
    def is_malware(self) -> bool:
        return any(each.startswith("MAL-") for each in self.ids)

    @property
    def summary(self) -> str:
        texts = [*(each.summary for each in self.records), *(each.details for each in self.records)]
        return next(filter(None, texts), "")

    @cached_property
    def severity(self) -> Severity:
        """The worst CVSS score; else the level that a database gives in words."""
        if self.is_malware:
            return Severity("malware")
        scores = [each for one in self.records for each in one.severity]
        scores += [each for one in self.records for part in one.affected for each in part.severity]
        words = (str(each.database_specific.get("severity", "")).lower() for each in self.records)
        stated = [Severity(word) for each in words if (word := each.replace("moderate", "medium")) in LEVELS]
        found = list(filter(None, map(_scored, scores))) or stated
        return min(found, key=lambda each: each.rank, default=Severity("unknown"))

    def is_among(self, others: Iterable["Advisory"]) -> bool:
        return any(self.ids & other.ids for other in others)


def _scored(score: Score) -> Severity | None:
    import cvss  # only a report needs it

    reader = {"CVSS_V2": cvss.CVSS2, "CVSS_V3": cvss.CVSS3, "CVSS_V4": cvss.CVSS4}.get(score.type)
    try:
        vector = reader and reader(score.score)
    except cvss.CVSSError:
        return None
    return Severity(vector.severities()[0].lower(), float(vector.base_score)) if vector else None


def joined(records: Iterable[Record]) -> dict[str, Advisory]:
    """Joins the records that share an id or an alias. Gives each record's advisory, by the record's id."""
    by_id = {record.id: record for record in records}
    sharing: dict[str, list[Record]] = {}
    for record in by_id.values():
        for alias in record.ids:
            sharing.setdefault(alias, []).append(record)
    advisories: dict[str, Advisory] = {}
    for first in by_id.values():
        group: dict[str, Record] = {}
        waiting = [] if first.id in advisories else [first]
        while waiting:
            record = waiting.pop()
            group[record.id] = record
            waiting += [other for alias in record.ids for other in sharing.pop(alias, ())]
        ordered = sorted(
            group.values(), key=lambda each: (not each.id.startswith(("MAL-", "GHSA-")), each.id)
        )
        advisories |= dict.fromkeys(group, Advisory(tuple(ordered)))
    return advisories
