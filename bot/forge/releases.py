"""What making a release asks of a forge."""

from collections.abc import Collection
from typing import Protocol

from bot.forge.records import Milestone, PullSummary, Release


class Releases(Protocol):
    def release(self, tag: str) -> Release | None:
        """A tag's published release, or else its newest draft."""

    def publish_release(self, tag: str, notes: str, *, is_latest: bool, draft: Release | None) -> Release:
        """Publishes a tag that exists, as a new release or as this draft."""

    def create_milestone(self, title: str) -> Milestone: ...

    def close_milestone(self, milestone: Milestone) -> None: ...

    def close_issue(self, number: int) -> None: ...

    def pull_summaries(self, changes: Collection[int | str]) -> dict[int | str, PullSummary]:
        """The PRs of these numbers, and those that merged these commits. One request serves a hundred."""
