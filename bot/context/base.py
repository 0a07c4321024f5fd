"""What commands and listeners see, whether the repository is on GitHub or on disk."""

import logging
from abc import abstractmethod
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from copy import copy
from dataclasses import dataclass
from functools import cached_property
from typing import Self

from bot.config import Config
from bot.context.project import Project
from bot.core.errors import Failed, Invalid, LostRace, Moved, Outage, Refused, Withheld
from bot.core.events import TypedEvent
from bot.core.markdown import code
from bot.core.model import Job, Person, Queue, Request, Role
from bot.core.once import Once
from bot.forge.records import Comment
from bot.git import Commit
from bot.sources.catalogue import Catalogue

audit = logging.getLogger("relbot.audit")


@dataclass
class WriteLog:
    """What a job has written, and under which context. Derived contexts share it, as they share the forge."""

    innermost: "Context"
    count: int = 0
    acting_for: str | None = None  # for the audit log, where the request has no actor
    is_answering: bool = False
    shared_comment: Comment | None = None  # holds the job's records, and its reply too if the job waits


class Context(Project):
    """One request in one repository. Not to be shared between threads.

    It does not change once made: `derive` and `with_sources` give a copy that differs.
    """

    queue: Queue | None = None  # None: no job can wait or follow

    def __init__(self, request: Request, progress: Callable[[str], None], *, dry_run: bool = False) -> None:
        super().__init__(progress)
        self._request = request
        self._dry_run_asked = dry_run
        self._policy_failure: Failed | None = None
        self.writes = WriteLog(self)
        self.shared = Once()  # for what a process's jobs share, each thing under its class

    @property
    def request(self) -> Request:
        return self._request

    @contextmanager
    def derive(self, request: Request | None = None, *, dry_run: bool = False) -> Iterator[Self]:
        """Gives a copy for another request, or for a dry run. Within the block, it judges every write."""
        derived, outer = copy(self), self.writes.innermost
        derived._request = request or self.request
        derived._dry_run_asked = dry_run or self._dry_run_asked
        self.writes.innermost = derived
        try:
            yield derived
        finally:
            self.writes.innermost = outer

    def with_sources(self, sources: Catalogue) -> Self:
        """A copy that asks another catalogue, so as to share its look-ups."""
        derived = copy(self)
        derived.sources = sources
        return derived

    @property
    @abstractmethod
    def config_file(self) -> tuple[str, bytes | None]:
        """The name and contents of the file that declares the dependencies."""

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        return None

    # People

    @property
    def command_prefix(self) -> str:
        """What a command to paste starts with, where this reply will be read."""
        return "relbot" if self.request.origin == "terminal" else self.readable_config.address

    @property
    def committer(self) -> Person:
        """The identity that the bot commits as.

        Commits by anyone else are a person's work, which the bot never overwrites.
        """
        return Person("relbot", self.forge.account().email)

    @property
    def author(self) -> Person:
        return self.committer

    @property
    def is_app(self) -> bool:
        """Whether the credentials are an App's, as the Actions token is. GitHub signs only their commits."""
        return self.forge.account().login.endswith("[bot]")

    def made(self, commit: Commit) -> bool:
        """Whether a commit is the bot's own.

        GitHub is the committer of those that it signed, as of a person's web edit, so there the author tells.
        """
        own = self.committer
        is_through_api = commit.committer.email.startswith("noreply@") or commit.committer.email == own.email
        return commit.committer == own or (
            self.is_app and is_through_api and commit.author.email == own.email
        )

    def is_bot(self, login: str | None) -> bool:
        return login is not None and login.lower() == self.forge.account().login.lower()

    @abstractmethod
    def role_of(self, login: str) -> Role: ...

    def require(self, action: str, login: str | None = None) -> None:
        """Refuse unless this person, by default whoever asked, has the role that `permissions` sets."""
        login, needed = login or self.request.actor, self.config.role_for(action)
        if login is None or (self.request.origin == "terminal" and needed <= Role.READ):
            return
        if (held := self.role_of(login)) < needed:
            has = f"has {held} access" if held else "has no access"
            raise Refused(f"{code(action)} needs {needed} access to {code(self.name)}; {code(login)} {has}.")
        self.writes.acting_for = login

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
        return self._dry_run_asked or self.readable_config.is_dry_run(self.name)

    @property
    def paused(self) -> bool:
        return self.readable_config.is_paused(self.name)

    @contextmanager
    def gate(self, action: str) -> Iterator[None]:
        """Guards one write: withholds it when paused or in a dry run, else logs it for the audit.

        Every write to git or GitHub passes through here.
        """
        writes, ctx = self.writes, self.writes.innermost
        if ctx.paused or (ctx.dry_run and not writes.is_answering):
            raise Withheld(action, ctx.paused)
        if ctx._policy_failure and not writes.is_answering:  # the repository's own file may say `paused`
            raise ctx._policy_failure
        ctx.require_lease()
        asked_by = ctx.request.actor or writes.acting_for or ctx.request.origin
        facts = {"repo": ctx.name, "asked_by": asked_by, "request": ctx.request.id}
        try:
            yield
        except Outage:  # only the answer may have been lost
            audit.info(action, extra={**facts, "unconfirmed": True})
            raise
        writes.count += 1
        audit.info(action, extra=facts)

    def require_lease(self) -> None:
        """Raises Outage if another worker may have taken this job over. Only the service has others."""

    @contextmanager
    def answering(self) -> Iterator[None]:
        """Lets the reply be written even in a dry run, which may still say what it would do."""
        self.writes.is_answering = True
        try:
            yield
        finally:
            self.writes.is_answering = False

    @contextmanager
    def again_if_moved(self) -> Iterator[None]:
        """Lets a queued job that loses the race for a ref start again, and look anew.

        The winner may be this job's own earlier attempt, whose push the server was slow to carry out.
        """
        try:
            yield
        except Moved as race:
            if self.queue is None:
                raise
            raise LostRace(str(race), retry_after=1) from None

    def later(
        self, event: TypedEvent, *, job_id: str, lane: str, delay: float = 0, repo: str | None = None
    ) -> None:
        """Queue an event for its listeners. Derive `job_id` from the cause, since this job may run twice."""
        if self.queue is None:
            raise Refused("That has to wait, and only the relbot service can wait.")
        self.queue.put(Job(job_id, repo or self.name, lane, event.as_event(), delay))
