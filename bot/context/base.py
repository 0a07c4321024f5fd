"""What commands and listeners see, whether the repository is on GitHub or on disk."""

import logging
from abc import ABC, abstractmethod
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from datetime import UTC, datetime
from functools import cached_property
from pathlib import Path

from bot.config import REPO_CONFIG, Config, load_repo_config
from bot.core.errors import Failed, Invalid, Outage, Refused, Withheld
from bot.core.markdown import code, suggestion
from bot.core.markers import Signer
from bot.core.model import Event, Job, Person, Queue, Request, Role
from bot.core.once import Once
from bot.forge.protocol import Forge, HostedForge
from bot.forge.records import PullRequest
from bot.git import Mirror, Repository
from bot.sources.catalogue import Catalogue

audit = logging.getLogger("relbot.audit")


def utc_now() -> datetime:
    return datetime.now(UTC)


class Context(ABC):
    """One request in one repository. Everything is fetched on first use. Not to be shared between threads."""

    hosted = False
    name: str  # OWNER/NAME, or the clone's path
    data_dir: Path
    sources: Catalogue
    queue: Queue | None = None  # None: no job can wait or follow
    now: Callable[[], datetime] = staticmethod(utc_now)

    def __init__(self, request: Request, progress: Callable[[str], None]) -> None:
        self.request = request
        self.progress = progress
        self.dry_run_asked = False
        self.writes = 0
        self.acting_for: str | None = None  # for the audit log, where the request has no actor
        self.once = Once()  # for git reads that the threads of a check would repeat
        self.shared = Once()  # for what a process's jobs share, each thing under its class
        self._is_answering = False
        self._policy_failure: Failed | None = None
        self._roles: dict[str, Role] = {}
        self._pulls: dict[int, PullRequest | None] = {}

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
    @abstractmethod
    def operator(self) -> Config: ...

    @property
    @abstractmethod
    def config_file(self) -> tuple[str, bytes | None]:
        """The name and contents of the file that declares the dependencies."""

    @property
    def hub(self) -> HostedForge:
        raise self._needs_github()

    @property
    def mirror(self) -> Mirror:
        """`git`, with what only a mirror can do."""
        raise self._needs_github()

    @property
    def signer(self) -> Signer:
        raise self._needs_github()

    def elsewhere(self, repo: str) -> "Context":
        """The same request in another repository. Use it in a `with` block."""
        raise self._needs_github()

    def _needs_github(self) -> Invalid:
        return Invalid("That needs GitHub, and this is a local clone. Pass `--repo OWNER/NAME`.")

    def __enter__(self) -> "Context":
        return self

    def __exit__(self, *_: object) -> None:
        return None

    # Branches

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

    # People

    @property
    def command_prefix(self) -> str:
        """What a command to paste starts with, where this reply will be read."""
        return "relbot" if self.request.origin == "terminal" else f"@{self.readable_config.mention}"

    @property
    def committer(self) -> Person:
        """The identity that the bot commits as.

        Commits by anyone else are a person's work, which the bot never overwrites.
        """
        return Person("relbot", self.forge.account().email)

    @property
    def author(self) -> Person:
        return self.committer

    def is_bot(self, login: str | None) -> bool:
        return login is not None and login.lower() == self.forge.account().login.lower()

    def role_of(self, login: str) -> Role:
        if login.lower() not in self._roles:
            self._roles[login.lower()] = self.hub.role(login)
        return self._roles[login.lower()]

    def require(self, action: str, login: str | None = None) -> None:
        """Refuse unless this person, by default whoever asked, has the role that `permissions` sets."""
        login, needed = login or self.request.actor, self.config.role_for(action)
        if login is None or (self.request.origin == "terminal" and needed <= Role.READ):
            return
        if (held := self.role_of(login)) < needed:
            has = f"has {held} access" if held else "has no access"
            raise Refused(f"{code(action)} needs {needed} access to {code(self.name)}; {code(login)} {has}.")
        self.acting_for = login

    def pull(self, number: int) -> PullRequest:
        """The PR as first seen in this job. For a new look, ask `hub`."""
        if number not in self._pulls:
            self._pulls[number] = self.hub.pull(number)
        if pull := self._pulls[number]:
            return pull
        raise Invalid(f"There is no pull request #{number} in {code(self.name)}.")

    # Writing

    @cached_property
    def readable_config(self) -> Config:
        """The policy; or the operator's where the repository's cannot be read, so as to say why."""
        try:
            return self.config
        except Failed as failure:
            self._policy_failure = failure
            return self.operator if self.hosted else Config()
        except Invalid:
            return self._config_despite_mistakes()

    def _config_despite_mistakes(self) -> Config:
        return Config()

    @property
    def dry_run(self) -> bool:
        return self.dry_run_asked or self.readable_config.is_dry_run(self.name)

    @property
    def paused(self) -> bool:
        return self.readable_config.is_paused(self.name)

    @contextmanager
    def gate(self, action: str) -> Iterator[None]:
        """Guards one write: withholds it when paused or in a dry run, else logs it for the audit.

        Every write to git or GitHub passes through here.
        """
        if self.paused or (self.dry_run and not self._is_answering):
            raise Withheld(action, self.paused)
        if self._policy_failure and not self._is_answering:  # the repository's own file may say `paused`
            raise self._policy_failure
        asked_by = self.request.actor or self.acting_for or self.request.origin
        facts = {"repo": self.name, "asked_by": asked_by, "request": self.request.id}
        try:
            yield
        except Outage:  # only the answer may have been lost
            audit.info(action, extra={**facts, "unconfirmed": True})
            raise
        self.writes += 1
        audit.info(action, extra=facts)

    @contextmanager
    def answering(self) -> Iterator[None]:
        """Lets the reply be written even in a dry run, which may still say what it would do."""
        self._is_answering = True
        try:
            yield
        finally:
            self._is_answering = False

    def later(
        self, event: Event, *, job_id: str, lane: str, delay: float = 0, repo: str | None = None
    ) -> None:
        """Queue an event for its listeners. Derive `job_id` from the cause, since this job may run twice."""
        if self.queue is None:
            raise Refused("That has to wait, and only the relbot service can wait.")
        self.queue.put(Job(job_id, repo or self.name, lane, event, delay))
