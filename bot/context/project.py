"""A repository as pin and history code sees it: no requester, no queue and no writes to GitHub."""

from abc import ABC, abstractmethod
from collections.abc import Callable
from datetime import UTC, datetime
from pathlib import Path

from bot.config import REPO_CONFIG, Config, load_repo_config
from bot.core.errors import Invalid
from bot.core.markdown import code, suggestion
from bot.core.once import Once
from bot.forge.protocol import Forge
from bot.forge.records import PullRequest
from bot.git import Repository
from bot.sources.catalogue import Catalogue


def utc_now() -> datetime:
    return datetime.now(UTC)


class Project(ABC):
    """One repository with its configuration and its sources. Everything is fetched on first use."""

    hosted = False
    name: str  # OWNER/NAME, or the clone's path
    data_dir: Path
    sources: Catalogue
    now: Callable[[], datetime] = staticmethod(utc_now)

    def __init__(self, progress: Callable[[str], None]) -> None:
        self.progress = progress
        self.once = Once()  # for git reads that the threads of a check would repeat

    @property
    @abstractmethod
    def forge(self) -> Forge: ...

    @property
    @abstractmethod
    def git(self) -> Repository: ...

    @property
    @abstractmethod
    def config(self) -> Config:
        """The policy for this repository."""

    @property
    def default_branch(self) -> str:
        return self.forge.info().default_branch

    @property
    def current_branch(self) -> str:
        """Where a command works when it names no branch."""
        return self.default_branch

    def tip(self, branch: str) -> str:
        if tip := self.git.branch(branch):
            return tip
        raise Invalid(f"There is no branch {code(branch)}.{suggestion(branch, self.git.branch_names())}")

    def is_release_branch(self, branch: str) -> bool:
        return self.config.release.series_of(branch) is not None

    def config_on(self, branch: str) -> Config:
        """The policy, with a release branch's own pins where it declares them."""
        own = self.git.read(self.tip(branch), REPO_CONFIG) if self.is_release_branch(branch) else None
        if own is None:
            return self.config
        try:
            return self.config.with_pins_of(load_repo_config(own, trusted=not self.hosted))
        except Invalid as mistakes:
            raise Invalid(f"On {code(branch)}: {mistakes}") from None

    def known_pull(self, number: int) -> PullRequest | None:
        """GitHub's record of a PR, or None on a clone. Raises Invalid if GitHub has no such PR."""
        return None

    def pulls_with_commit(self, sha: str) -> list[PullRequest]:
        """The PRs that GitHub links to a commit. A clone knows of none."""
        return []

    def pull_head(self, number: int) -> str | None:
        """A PR's last commit, if it can be had."""
        return self.git.resolve(f"refs/pull/{number}/head")
