"""What every source of versions offers."""

from abc import ABC, abstractmethod
from dataclasses import dataclass
from datetime import datetime

from bot.versions import ordering


@dataclass(frozen=True)
class Release:
    version: str
    tag: str | None = None
    sha: str | None = None
    prerelease: bool = False
    yanked: str | None = None  # the reason, which may be empty
    date: datetime | None = None
    hashes: tuple[str, ...] = ()  # of its files, as ALGORITHM:HEX


class Source(ABC):
    """Lists releases; choosing among them happens elsewhere. Safe to share between threads.

    Methods raise Outage when the source cannot be reached, and Failed when it says no.
    """

    name: str  # as shown to people, without credentials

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
            lambda release: ordering.same(release.version, version),
        ):
            if found := next(filter(matches, releases), None):
                return found
        return None

    def candidates(self, pinned: str | None) -> list[Release]:
        """The releases that a pin at this version could move to unasked."""
        return self.releases()

    def date(self, release: Release) -> datetime | None:
        return release.date

    def digest(self, release: Release) -> str | None:
        """An image's `sha256:...`."""
        return None

    def link(self, release: Release) -> str | None:
        """A page about the release."""
        return None
