"""The types of the events that come from GitHub, the clock and the sweep. A feature declares its own."""

from typing import ClassVar, Self

from bot.core import stored
from bot.core.frozen import frozen
from bot.core.model import Event


class TypedEvent:
    """The base of the dataclasses that listeners take. Jobs store them, so add fields with defaults only.

    The fields `number`, `sender` and `sha` are stored under those names in an `Event`, and the others in its
    `data`. A field that is `stored_as("data")` is the whole of that.
    """

    NAME: ClassVar[str]
    OMITS_DEFAULTS: ClassVar[bool] = False

    @classmethod
    def read(cls, event: Event) -> Self:
        common = {"number": event.number, "sender": event.sender, "sha": event.sha, "data": event.data}
        return stored.read(cls, event.data | common)

    def as_event(self, name: str | None = None) -> Event:
        """The form that a job carries. A family of events, such as `PullEvent`, needs the `name`."""
        data = stored.write(self, omit_defaults=self.OMITS_DEFAULTS)
        number, sender, sha = (data.pop(key, None) for key in ("number", "sender", "sha"))
        return Event(name or self.NAME, number, sender, sha, data.get("data", data))


@frozen
class PullEvent(TypedEvent):
    """What a webhook said of a PR. An issue's payload, which may bring a milestone, names no branches."""

    number: int
    sender: str | None = None
    sha: str | None = None
    label: str | None = None  # that was added or removed
    labels: tuple[str, ...] = ()
    base: str | None = None
    branch: str | None = None
    author: str | None = None
    milestone: str | None = None
    merged: bool = False
    before: str | None = None  # the head before a push
    old_base: str | None = None  # set if an edit changed the base
    at: str | None = None  # when the PR was updated, in ISO 8601
    sender_is_bot: bool = False

    def is_from(self, prefix: str) -> bool:
        """Whether the name of the PR's branch starts with the prefix."""
        return (self.branch or "").startswith(prefix)


class PullOpened(PullEvent):
    NAME = "pull_request.opened"


class PullReopened(PullEvent):
    NAME = "pull_request.reopened"


class PullPushed(PullEvent):
    NAME = "pull_request.synchronize"


class PullEdited(PullEvent):
    NAME = "pull_request.edited"


class PullClosed(PullEvent):
    NAME = "pull_request.closed"


class PullLabeled(PullEvent):
    NAME = "pull_request.labeled"


class PullUnlabeled(PullEvent):
    NAME = "pull_request.unlabeled"


class PullDequeued(PullEvent):
    """The PR left a merge queue, merged or not."""

    NAME = "pull_request.dequeued"


class PullMilestoned(PullEvent):
    NAME = "pull_request.milestoned"


class PullDemilestoned(PullEvent):
    NAME = "pull_request.demilestoned"


class PullConvertedToDraft(PullEvent):
    NAME = "pull_request.converted_to_draft"


class PullReadyForReview(PullEvent):
    NAME = "pull_request.ready_for_review"


@frozen
class ReviewEvent(TypedEvent):
    number: int
    sender: str | None
    sha: str | None  # the commit that was reviewed
    state: str  # in upper case

    @property
    def is_verdict(self) -> bool:
        return self.state != "COMMENTED"


class ReviewSubmitted(ReviewEvent):
    NAME = "pull_request_review.submitted"


class ReviewDismissed(ReviewEvent):
    NAME = "pull_request_review.dismissed"


@frozen
class IssueEvent(TypedEvent):
    number: int
    sender: str | None = None
    label: str | None = None  # that was added or removed
    labels: tuple[str, ...] = ()


class IssueClosed(IssueEvent):
    NAME = "issues.closed"


class IssueUnlabeled(IssueEvent):
    NAME = "issues.unlabeled"


@frozen
class BranchPushed(TypedEvent):
    NAME = "push"
    sender: str | None
    sha: str
    branch: str
    before: str  # all zeros for a new branch


@frozen
class MergeGroupCreated(TypedEvent):
    """A merge queue made a commit with which to test a PR."""

    NAME = "merge_group.checks_requested"
    number: int
    sha: str
    base: str


@frozen
class CommitChecksChanged(TypedEvent):
    NAME = "checks.changed"
    sha: str


@frozen
class PullChecksChanged(TypedEvent):
    """The checks changed on a commit that is this PR's head."""

    NAME = "pull.checks"
    number: int
    sha: str


@frozen
class ScheduleDue(TypedEvent):
    NAME = "schedule"
    tick: str | None = None  # the jobs of one tick share their look-ups


@frozen
class SweepDue(TypedEvent):
    NAME = "sweep"
    first_start: str | None = None  # of the service, in ISO 8601


@frozen
class SweptEvent(TypedEvent):
    """The sweep found that a PR was updated."""

    number: int
    sha: str
    earliest: str  # nothing older is acted on; in ISO 8601


class PullMissed(SweptEvent):
    """No webhook told of the update."""

    NAME = "sweep.pull"


class CiflowMissed(SweptEvent):
    """The PR's ciflow tags do not match its labels."""

    NAME = "ciflow.missed"
