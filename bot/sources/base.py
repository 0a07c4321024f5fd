"""What every source of versions offers."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable, Sequence
from datetime import datetime
from pathlib import Path
from typing import TYPE_CHECKING, Protocol, Self

from bot.config import SourceConfig
from bot.core.errors import Failed
from bot.core.frozen import frozen
from bot.core.markdown import code
from bot.core.once import Once
from bot.git.remote import Remote
from bot.pins import Match, Pin
from bot.versions.scheme import Scheme
from bot.versions.values import Value, highest

if TYPE_CHECKING:
    from bot.sources.http import Connections


@frozen
class Release:
    version: str
    tag: str | None = None
    sha: str | None = None
    prerelease: bool = False
    yanked: str | None = None  # the reason, which may be empty
    date: datetime | None = None
    hashes: tuple[str, ...] = ()  # of its files, as ALGORITHM:HEX
    requires_python: tuple[str, ...] = ()  # each range that one of its files states
    wheel: str | None = None  # the link to one whose metadata the index serves beside it
    builds: tuple[str, ...] = ()  # conda's build strings


@frozen
class Requirement:
    """A range that a release puts on a package which is installed beside it."""

    package: str  # in its canonical spelling
    range: str
    marker: str = ""


class Resources(Protocol):
    """What a run lends to the sources that it builds."""

    data_dir: Path
    once: Once  # for what several sources share
    progress: Callable[[str], None]

    def connections(self) -> "Connections": ...

    def remote(self, address: str) -> Remote:
        """The git repository at a URL or a path."""


class Source(ABC):
    """Lists releases; choosing among them happens elsewhere. Safe to share between threads.

    Methods raise Outage when the source cannot be reached, and Failed when it says no.
    """

    name: str  # as shown to people, without credentials
    scheme: Scheme
    withdrawn = "yanked"  # its word for a release that should no longer be used
    advice_if_empty = "Check its name."

    @classmethod
    @abstractmethod
    def build(cls, config: SourceConfig, resources: Resources) -> Self:
        """Makes the source that a configuration names. Asks nobody yet."""

    @abstractmethod
    def releases(self) -> list[Release]:
        """Lists the releases, lowest first, yanked ones included."""

    def find(self, wanted: str) -> Release | None:
        """The release that a person means by a tag, or by a version with or without its `v`."""
        releases = self.releases()[::-1]
        version = wanted[1:] if wanted[:1] in "vV" and wanted[1:2].isdigit() else wanted
        for matches in (
            lambda release: release.version == version,
            lambda release: release.tag in (wanted, f"v{version}"),
            lambda release: self.scheme.same(release.version, version),
        ):
            if found := next(filter(matches, releases), None):
                return found
        return None

    def names(self) -> Iterable[str]:
        """Every tag, branch or version, as the source spells it."""
        return (release.version for release in self.releases())

    def named(self, name: str) -> Release | None:
        """What an installer gets for this very text. Its `version` is as the source spells it."""
        return self.find(name)

    def candidates(self, pinned: str | None) -> list[Release]:
        """The releases that a pin at this version could move to unasked."""
        return self.releases()

    def ahead_of(self, current: Sequence[Value]) -> list[Release]:
        """Lists the releases that are ahead of the pinned values, newest first. None of those moves back."""
        if not self.releases():  # which is not "up to date"
            raise Failed(f"{code(self.name)} has no releases that I can recognise. {self.advice_if_empty}")
        floor = highest(current, self.scheme)
        on_prerelease = all(self.scheme.is_prerelease(value.version or "") for value in current)
        return [
            release
            for release in reversed(self.candidates(floor))
            if not (floor and self.scheme.is_lower(release.version, floor))
            and (on_prerelease or not release.prerelease)
            and not all(
                value.agrees_with(Value(release.version, release.tag, release.sha)) for value in current
            )
            and not self.is_floating(release)
        ]

    def is_floating(self, release: Release) -> bool:
        """Whether a release only stands for a series of others, and moves along with it."""
        return False

    def could_be_version(self, text: str) -> bool:
        """Whether a word that is no range of the scheme could still name a release. Asks nobody."""
        return False

    def has_checksums_for(self, config: SourceConfig, pin: Pin, match: Match) -> bool:
        """Whether it can supply the hashes or the digest that stand beside a match's version."""
        return match.hashed and config.is_named_by(pin)

    def date(self, release: Release) -> datetime | None:
        return release.date

    def requirements(self, release: Release) -> list[Requirement] | None:
        """What a release declares. None if the source does not tell."""
        return None

    def project_links(self, release: Release) -> dict[str, str]:
        """The links in a release's metadata, by label. Its author wrote them, so they are not trusted."""
        return {}

    def digest(self, release: Release) -> str | None:
        """An image's `sha256:...`."""
        return None

    def link(self, release: Release) -> str | None:
        """A page about the release."""
        return None
