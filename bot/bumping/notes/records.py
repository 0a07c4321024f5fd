"""What is known of the changes between two pins."""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import date
from typing import Protocol

from bot.core.frozen import frozen
from bot.versions.values import Value


class HasDiffstat(Protocol):
    @property
    def files(self) -> int: ...
    @property
    def added(self) -> int: ...
    @property
    def removed(self) -> int: ...


@frozen
class ReleaseNotes:
    version: str
    text: str
    url: str | None = None


@dataclass
class UpstreamNotes:
    """It is filled in step by step, so that what was read in time can be shown."""

    name: str
    old: Value
    new: Value
    is_downgrade: bool = False
    released: date | None = None
    pythons: tuple[str, str] | None = None  # what the old and the new release require, if that differs
    web_url: str | None = None
    compare_url: str | None = None
    release_url: str | None = None
    diffstat: HasDiffstat | None = None
    commits: Sequence[tuple[str, str]] = ()  # SHA and subject
    versions: Sequence[str] = ()  # of the releases in the range, newest first
    releases: Sequence[ReleaseNotes] = ()  # those of them that have notes
    failure: str | None = None
