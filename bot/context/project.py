"""A repository as pin and history code sees it: no requester, no queue and no writes to GitHub."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable, Mapping
from datetime import UTC, datetime
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING

from bot.config import REPO_CONFIG, Config, Dependency, load_repo_config
from bot.config.names import LazyDependencies
from bot.config.selection import with_policy
from bot.core.errors import Invalid
from bot.core.markdown import code, suggestion
from bot.core.once import Once
from bot.discovery.learnt import LearntPins
from bot.forge.protocol import Forge
from bot.forge.records import PullRequest
from bot.git import Repository, TreeEntry
from bot.pins import Pin
from bot.sources.catalogue import Catalogue

if TYPE_CHECKING:
    from bot.discovery.inventory import Inventory
    from bot.locks.tool import Lock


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
        self._learnt = LearntPins()
        self._locked: set[str] = set()

    @property
    @abstractmethod
    def forge(self) -> Forge: ...

    @property
    @abstractmethod
    def git(self) -> Repository: ...

    @property
    @abstractmethod
    def operator(self) -> Config: ...

    @property
    @abstractmethod
    def declared_config(self) -> Config:
        """The policy for this repository, as its files have it."""

    @cached_property
    def config(self) -> Config:
        """The policy, with the current branch's dependencies. Those are found when they are first needed."""
        learnt = self._learnt.dependencies
        return self._discovering(self.declared_config, lambda: self.tip(self.current_branch), learnt)

    def learn_pins(self, name: str, pins: Iterable[Pin]) -> None:
        """Adds pins that a search found. From now on, `config_on` and `config_at` have those that match."""
        self._learnt.add(name, pins, self.declared_config)

    def locks(self, tree: str) -> "list[Lock]":
        """The lock files of a commit or tree."""
        from bot.discovery.locked import locks_in  # most events need none of it

        return self.once(("locks", tree), lambda: locks_in(self.git, tree, self.declared_config))

    def learn_locked(self, name: str, tree: str, version: str | None = None) -> None:
        """Follows a dependency in the locks from now on, if one in this tree holds it (at this version).

        `config_on` and `config_at` then give it one more variant for each lock, named by the lock's path.
        """
        from bot.discovery.locked import holders

        held = holders(self.locks(tree), name, self.config_at(tree).dependencies.get(name))
        if any(version in (None, *lock.versions(each.name)) for lock, each in held):
            self._locked.add(name)
            self._learnt.add(name, (), self.declared_config)
            vars(self).pop("config", None)  # it may have listed the dependencies already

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
        """The policy, with a branch's dependencies."""
        declared = self._declared_on(branch)
        return self._discovering(declared, lambda: self.tip(branch), self.config.dependencies)

    def config_at(self, tree: str) -> Config:
        """The policy, with the dependencies of any commit or tree."""
        return self._discovering(self.declared_config, lambda: tree, self.config.dependencies)

    def entries(self, tree: str) -> Mapping[str, TreeEntry]:
        """Every file of a commit or tree, listed once for the request."""
        return self.once(("entries", tree), lambda: self.git.entries(tree, [""]))

    def discovered(self, tree: str, declared: Config | None = None) -> "Inventory":
        """Finds a tree's dependencies, and joins them with the declared ones. Asks no source."""
        from bot.discovery.inventory import take_inventory  # most events need none of it
        from bot.discovery.scanning import scan_tree

        config = declared or self.declared_config

        def take() -> "Inventory":
            found = self.once(("scan", tree), lambda: scan_tree(self.git, self.entries(tree), self.data_dir))
            return take_inventory(found, config, trusted=not self.hosted)

        return self.once(("inventory", tree, repr(config.declared)), take)

    def _discovering(
        self, config: Config, tree: Callable[[], str], elsewhere: Mapping[str, Dependency]
    ) -> Config:
        if not config.discover:
            declared = with_policy(config.declared, config.defaults, config.ignore)
            return config.model_copy(update={"dependencies": declared})
        every = LazyDependencies(config.declared, lambda: self._found(config, tree()), elsewhere)
        return config.model_copy(update={"dependencies": every})

    def _found(self, config: Config, tree: str) -> Mapping[str, Dependency]:
        found = self._learnt.added_to(self.discovered(tree, config).dependencies, self.git, tree)
        if not self._locked:
            return found
        from bot.discovery.locked import with_locked

        return with_locked(found, self._locked, self.locks(tree), config, trusted=not self.hosted)

    def _declared_on(self, branch: str) -> Config:
        """The policy, with a release branch's own pins where it declares them."""
        own = self.git.read(self.tip(branch), REPO_CONFIG) if self.is_release_branch(branch) else None
        if own is None:
            return self.declared_config
        try:
            return self.declared_config.with_pins_of(load_repo_config(own, trusted=not self.hosted))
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
