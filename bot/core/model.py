"""Plain values that every layer shares."""

from collections.abc import Callable, Sequence
from contextlib import AbstractContextManager
from dataclasses import field
from enum import IntEnum, StrEnum
from typing import Any, ClassVar, Literal, Protocol

from bot.core.frozen import frozen

OWN_PREFIX = "relbot/"  # starts the names of the bot's own branches and commit statuses


class Status(StrEnum):
    DONE = "done"
    PLANNED = "planned"
    UNCHANGED = "unchanged"
    WAITING = "waiting"
    REFUSED = "refused"
    INVALID = "invalid"
    FAILED = "failed"

    @property
    def exit_code(self) -> int:
        return {"refused": 1, "invalid": 2, "failed": 3}.get(self.value, 0)


class Role(IntEnum):
    NONE = 0
    READ = 1
    TRIAGE = 2
    WRITE = 3
    MAINTAIN = 4
    ADMIN = 5

    def __str__(self) -> str:
        return self.name.lower()


@frozen
class Person:
    """A git author or committer."""

    name: str
    email: str


@frozen
class Change:
    """A branch and its pull request, opened or planned."""

    branch: str
    base: str
    commit: str | None
    title: str
    body: str
    labels: tuple[str, ...] = ()
    url: str | None = None
    number: int | None = None


@frozen
class Finding:
    rule: str
    result: Literal["pass", "fail", "unknown", "review"]
    reason: str


@frozen
class Outcome:
    """How a request ended. `message` is the reply, as Markdown."""

    status: Status
    message: str
    changes: tuple[Change, ...] = ()
    verdict: str | None = None
    findings: tuple[Finding, ...] = ()
    extra: dict[str, Any] = field(default_factory=dict)  # a command's own keys in the JSON


def combined(outcomes: Sequence[Outcome]) -> Outcome:
    """Several outcomes as one, with the weightiest status."""
    weight = ["unchanged", "planned", "done", "waiting", "refused", "invalid", "failed"]
    return Outcome(
        max((outcome.status for outcome in outcomes), key=weight.index),
        "\n\n".join(outcome.message for outcome in outcomes if outcome.message),
        tuple(change for outcome in outcomes for change in outcome.changes),
        next((outcome.verdict for outcome in outcomes if outcome.verdict), None),
        tuple(finding for outcome in outcomes for finding in outcome.findings),
    )


CommentKind = Literal["issue_comment", "review_comment", "review"]


@frozen
class CommandLine:
    """A line that may be a command: `@mention text`, or `/text` with no mention."""

    mention: str | None
    text: str

    @property
    def typed_word(self) -> str:
        return "".join(self.text.split(maxsplit=1)[:1])

    @property
    def word(self) -> str:
        """The name of the command: the first word, in lower case and without closing punctuation."""
        return self.typed_word.lower().rstrip(".!,:")

    @property
    def arguments(self) -> str:
        return "".join(self.text.split(maxsplit=1)[1:])


@frozen
class CommandComment:
    """A new comment that holds command lines. Times are ISO 8601."""

    kind: CommentKind
    id: int
    number: int
    on_pull: bool
    author: str
    url: str
    created_at: str
    lines: tuple[CommandLine, ...]
    head: str | None = None  # the PR's head and base when it was written; only reviews say
    base: str | None = None
    swept: bool = False  # found by the sweep, not delivered

    @property
    def job_id(self) -> str:
        return f"{self.kind}-{self.id}"


@frozen
class Request:
    """Who asks, and from where. `actor` is None on a local clone and when the bot acts by itself."""

    id: str
    origin: Literal["comment", "terminal", "event"]
    actor: str | None = None
    comment: CommandComment | None = None

    @property
    def pull_number(self) -> int | None:
        """The PR that the command was written on."""
        return self.comment.number if self.comment and self.comment.on_pull else None


@frozen
class Event:
    """An event as a job stores it. Code reads and makes it through a type of `bot.core.events`.

    `number` is the PR's, `sha` its head at the time, and `data` holds JSON values only.
    """

    name: str
    number: int | None = None
    sender: str | None = None
    sha: str | None = None
    data: dict[str, Any] = field(default_factory=dict)


@frozen
class Job:
    """A unit of queued work. One id runs once; jobs of one lane run one at a time, in order."""

    id: str
    repo: str
    lane: str
    work: CommandComment | Event
    delay: float = 0
    last_try: bool = False  # an outage has lasted too long: fail visibly instead of waiting


def branch_lane(repo: str) -> str:
    """The lane of jobs that make branches."""
    return repo.lower()


def thread_lane(repo: str, number: int) -> str:
    """The lane of jobs about one PR or issue."""
    return f"{repo.lower()}#{number}"


@frozen
class Budget:
    """What is left of GitHub's hourly requests for a token, or for an owner's installation."""

    LOW: ClassVar[float] = 0.2  # of the limit

    quota: str
    remaining: int
    limit: int
    resets_at: int  # in seconds since 1970

    @property
    def is_low(self) -> bool:
        return self.remaining < self.limit * self.LOW


class Queue(Protocol):
    def put(self, job: Job) -> None:
        """Store the job durably, unless its id is taken. Raises Outage when the store is down."""


WriteGate = Callable[[str], AbstractContextManager[None]]
"""Wraps each write to git or GitHub, named by a phrase ("open a PR from x"), to withhold or audit it."""
