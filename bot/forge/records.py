"""What a forge says, as plain values. Times are aware, in UTC."""

from datetime import datetime
from typing import Literal

from bot.core.frozen import frozen
from bot.core.model import CommentKind


@frozen
class Account:
    """Whom the bot's credentials stand for."""

    login: str
    email: str


@frozen
class RepoInfo:
    name: str
    default_branch: str
    url: str
    clone_url: str
    private: bool = False


@frozen
class PullRequest:
    number: int  # 0 for a local branch
    title: str
    body: str
    url: str | None
    author: str
    branch: str
    head: str
    base: str
    open: bool = True
    merged: bool = False
    merge_commit: str | None = None  # only once merged
    head_repo: RepoInfo | None = None  # None once a fork is deleted
    labels: tuple[str, ...] = ()
    reviewers: tuple[str, ...] = ()  # still requested: logins and ORG/TEAM
    milestone: str | None = None
    draft: bool = False
    stacked: bool = False
    created_at: datetime | None = None
    updated_at: datetime | None = None
    # Lists of PRs leave these out.
    mergeable: bool | None = None
    maintainer_can_modify: bool | None = None


@frozen
class Issue:
    number: int
    title: str
    body: str
    url: str
    author: str
    open: bool
    is_pull: bool
    labels: tuple[str, ...]
    milestone: str | None


@frozen
class Comment:
    kind: CommentKind
    id: int
    number: int
    on_pull: bool
    author: str
    body: str
    url: str
    created_at: datetime
    edited: bool  # or, on a diff, drafted some time before its review was submitted
    updated_at: datetime | None = None


@frozen
class Review:
    id: int
    author: str
    by_bot: bool  # the author is an App, ours or not
    state: str  # APPROVED, CHANGES_REQUESTED, COMMENTED, DISMISSED or PENDING
    commit: str | None
    body: str
    url: str
    submitted_at: datetime | None


@frozen
class TimelineEvent:
    """An issue event: `labeled`, `closed`, `head_ref_force_pushed`, `base_ref_changed` and so on."""

    name: str
    actor: str | None
    at: datetime
    label: str | None = None
    commit: str | None = None


@frozen
class Check:
    """One attempt of a check run, or one commit status."""

    kind: Literal["run", "status"]
    id: int
    name: str
    state: Literal["pending", "passed", "failed"]
    detail: str  # GitHub's own word: queued, waiting, skipped, timed_out, error...
    url: str | None
    summary: str  # a run's output title and summary, or a status's description
    at: datetime | None  # when it started
    suite: int | None = None
    author: str | None = None  # the App's slug, or the login that set the status
    ended: datetime | None = None  # of a run


@frozen
class WorkflowRun:
    id: int
    name: str
    ref: str | None  # the branch or tag that started it
    suite: int | None
    attempt: int
    state: Literal["pending", "passed", "failed"]
    detail: str
    url: str
    created_at: datetime
    workflow_id: int | None = None
    path: str = ""  # of the workflow's file
    event: str = ""  # that started it


@frozen
class Push:
    """A push to a branch, as GitHub logged it."""

    by: str | None
    commit: str  # the branch's new tip
    at: datetime
    kind: Literal["push", "force_push", "branch_creation"]


@frozen
class BranchRules:
    """Classic protection and rulesets together."""

    protected: bool = False
    required_checks: tuple[str, ...] = ()
    merge_queue: bool = False


@frozen
class QueueState:
    """Where a PR stands with its base's merge queue."""

    number: int
    node: str  # the PR's id in GraphQL
    is_queued: bool
    is_merged: bool
    last_removal: str  # an id for the last time that it left the queue; empty if it never has
    reason: str  # for that removal, in lower case


@frozen
class TreeEdit:
    """One path of a new tree. A file has `content`, a submodule only `oid`, and a deletion neither."""

    path: str
    mode: str
    kind: str
    oid: str | None = None
    content: bytes | None = None


@frozen
class Milestone:
    number: int
    title: str
    open: bool


@frozen
class Release:
    id: int
    url: str
    notes: str
    is_draft: bool


@frozen
class PullSummary:
    """What release notes say of a PR."""

    number: int
    title: str
    author: str | None  # None once the account is deleted
    labels: tuple[str, ...]


@frozen
class Access:
    """What the credentials may do in a repository. None: GitHub does not say for this kind of token."""

    can_push: bool | None
    permissions: dict[str, str] | None  # an App installation's
    scopes: tuple[str, ...] | None  # a classic token's
    events: tuple[str, ...] | None  # that the App, or the repository's active hooks, subscribe to
    installed_at: datetime | None
