"""What a release on a Python index requires and links to, read without downloading it."""

import re
from collections.abc import Iterable, Iterator
from contextlib import suppress
from typing import TYPE_CHECKING

from packaging.utils import canonicalize_name

from bot.sources import credentials, http
from bot.sources.base import Requirement

if TYPE_CHECKING:
    from packaging.metadata import RawMetadata

_LIMITS = http.HttpLimits(size=16 * 2**20)
_LONGEST_LINE = 1000


def read(connections: http.Connections, page: str, wheel: str) -> "RawMetadata | None":
    """Reads the metadata beside a wheel that a page links to (PEP 658). None if it is not there."""
    from packaging.metadata import parse_email  # slow to import, and most checks read no metadata

    url = http.follow(page, wheel).partition("#")[0] + ".metadata"
    login = credentials.login_for(page if credentials.origin(url) == credentials.origin(page) else url)
    with http.request(connections, url, {}, login, limits=_LIMITS) as answer:
        if answer.status in (404, 410):
            return None
        answer.require_success()
        metadata = parse_email(answer.body())[0]
    metadata.pop("description", None)  # a whole README, which nobody here reads
    return metadata


def declared(metadata: "RawMetadata") -> list[Requirement]:
    return list(_parsed(metadata.get("requires_dist", ())))


def links(metadata: "RawMetadata") -> dict[str, str]:
    older = {"home": metadata.get("home_page", ""), "download": metadata.get("download_url", "")}
    return older | metadata.get("project_urls", {})


def _parsed(lines: Iterable[str]) -> Iterator[Requirement]:
    """Yields the requirements that limit a version, less those of extras."""
    from packaging import requirements  # slow to import

    for line in lines:
        with suppress(requirements.InvalidRequirement, RecursionError):
            if len(line) <= _LONGEST_LINE and not re.search(r";.*\bextra\b", line):
                each = requirements.Requirement(line)
                if each.specifier:
                    yield Requirement(
                        canonicalize_name(each.name), str(each.specifier), str(each.marker or "")
                    )
