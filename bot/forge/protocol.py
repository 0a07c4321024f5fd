"""What the bot asks of a forge.

Methods raise Outage (5xx, network, rate limits) or Rejected (other 4xx), and never repeat a write.
"""

from collections.abc import Collection, Sequence
from datetime import datetime
from typing import Literal, Protocol

from bot.core.model import CommentKind, Role
from bot.forge.records import (
    Access,
    Account,
    BranchRules,
    Check,
    Comment,
    Issue,
    Milestone,
    PullRequest,
    Push,
    QueueState,
    RepoInfo,
    Review,
    TimelineEvent,
    TreeEdit,
    WorkflowRun,
)
from bot.forge.releases import Releases


class Forge(Protocol):
    """What GitHub and a local clone can both do."""

    def account(self) -> Account: ...

    def info(self) -> RepoInfo: ...

    def open_pull_from(self, branch: str) -> PullRequest | None:
        """The open PR whose head is this branch of the repository itself."""


class Pulls(Protocol):
    def pull(self, number: int) -> PullRequest | None:
        """Fetches a PR. None if there is no such PR."""

    def closed_pulls_from(self, branch: str) -> list[PullRequest]:
        """Lists the closed PRs from a branch, newest first, merged or not."""

    def pulls_by_branch(
        self, branches: Collection[str], state: Literal["open", "closed"]
    ) -> dict[str, list[PullRequest]]:
        """The open, or the closed and unmerged, PRs from many branches, newest first.

        It leaves out the branches for which it has no cheaper way than asking about each.
        """

    def open_pulls(self, updated_since: datetime | None = None) -> list[PullRequest]:
        """Lists the open PRs, most recently updated first."""

    def recent_pulls(self, since: datetime) -> list[PullRequest]:
        """Lists the PRs updated since then, open or closed, most recently updated first."""

    def review_texts(self, numbers: Sequence[int]) -> dict[int, list[str]]:
        """The texts of each PR's newest 100 reviews, for one request in 50 PRs."""

    def unedited_reviews(self, number: int) -> set[str]:
        """The URLs of those of its newest 100 reviews whose text is as it was submitted."""

    def pulls_with_commit(self, sha: str) -> list[PullRequest]: ...

    def create_pull(
        self, branch: str, base: str, title: str, body: str, *, draft: bool = False
    ) -> PullRequest: ...

    def edit_pull(self, number: int, title: str, body: str) -> PullRequest: ...

    def close_pull(self, number: int) -> None: ...

    def request_reviews(self, number: int, reviewers: Sequence[str]) -> list[str]:
        """Ask logins and ORG/TEAM names. Returns those that GitHub would not take."""

    def reviews(self, number: int) -> list[Review]:
        """Lists a PR's reviews, oldest first."""

    def merge(self, number: int, sha: str, method: str, title: str, message: str) -> str:
        """Merges a PR. Returns the landed commit. Raises Moved if the head is no longer `sha`."""

    def queue_state(self, number: int) -> QueueState: ...

    def enqueue(self, state: QueueState, sha: str) -> None:
        """Adds a PR to its base's merge queue, if its head is still `sha`."""

    def dequeue(self, state: QueueState) -> None: ...


class Issues(Protocol):
    def issue(self, number: int) -> Issue | None: ...

    def issues(
        self,
        *,
        state: Literal["open", "closed", "all"] = "open",
        label: str | None = None,
        author: str | None = None,
        milestone: int | None = None,
    ) -> list[Issue]:
        """Issues and PRs, newest first."""

    def search_issues(self, title: str) -> list[Issue]:
        """Issues, open or closed, whose title holds these words. The index can lag."""

    def create_issue(self, title: str, body: str) -> Issue: ...

    def edit_issue(self, number: int, body: str) -> None: ...

    def timeline(self, number: int) -> list[TimelineEvent]:
        """Lists a PR's or issue's events, oldest first."""

    def labels(self) -> list[str]: ...

    def add_labels(self, number: int, labels: Sequence[str]) -> None: ...

    def remove_label(self, number: int, label: str) -> None:
        """Takes a label off. An absent label is no error."""

    def milestones(self) -> list[Milestone]: ...

    def set_milestone(self, number: int, milestone: int) -> None: ...


class Comments(Protocol):
    def comments(self, number: int, since: datetime | None = None) -> list[Comment]:
        """A PR's or issue's conversation, oldest first."""

    def recent_comments(self, since: datetime) -> list[Comment]:
        """Issue and review comments of the whole repository, made or edited since then."""

    def comment(self, comment_id: int, *, on_diff: bool = False) -> Comment | None: ...

    def post_comment(self, number: int, body: str) -> Comment: ...

    def edit_comment(self, comment_id: int, body: str) -> None: ...

    def react(self, kind: CommentKind, comment_id: int, reaction: str) -> None:
        """Adds a reaction to a comment. Does nothing for a review, which REST cannot react to."""


class Checks(Protocol):
    def checks(self, sha: str) -> list[Check]:
        """Every attempt of every check run, and every commit status, oldest first."""

    def workflow_runs(self, sha: str) -> list[WorkflowRun]: ...

    def set_status(
        self, sha: str, context: str, state: Literal["success", "failure", "pending", "error"], text: str
    ) -> None: ...

    def rerun_failed_jobs(self, run_id: int) -> None: ...

    def rerun_job(self, job_id: int) -> None:
        """Re-runs one job. An Actions job's id is its check run's."""


class HostedForge(Forge, Pulls, Issues, Comments, Checks, Releases, Protocol):
    """One repository on GitHub. Not to be shared between threads."""

    def role(self, login: str) -> Role:
        """A person's role in the repository. NONE for an unknown user. A failed look-up raises."""

    def in_team(self, team: str, login: str) -> bool:
        """Whether a person is in a team. `team` is ORG/TEAM."""

    def team_exists(self, team: str) -> bool: ...

    def branch_rules(self, branch: str, repo: str | None = None) -> BranchRules:
        """The rules for a branch of this repository, or of the fork `repo`."""

    def pushes(self, repo: str, branch: str) -> list[Push]:
        """The latest pushes to a branch of this repository or a fork, newest first. Empty if hidden."""

    def requires_signatures(self, branch: str, *, classic: bool = True) -> bool:
        """Whether a ruleset or, for up to two more requests, classic protection requires signed commits."""

    def create_tree(self, base: str | None, edits: Sequence[TreeEdit]) -> str | None:
        """Makes a tree on GitHub from another one, or (None) from nothing."""

    def create_signed_commit(self, tree: str, parents: Sequence[str], message: str) -> str:
        """Makes a commit that GitHub signs, on no branch. Only an installation's token can."""

    def is_public(self, repo: str) -> bool:
        """Whether anybody may read that repository of this server. False if there is none."""

    def release_notes(self, repo: str, tag: str) -> str | None:
        """The notes of any repository's release on the same server."""

    def notes_of_releases(self, repo: str, tags: Sequence[str]) -> dict[str, str]:
        """The notes by tag, of the first tag's release and of those among the repository's newest 100."""

    def pull_elsewhere(self, repo: str, number: int) -> PullRequest | None:
        """A PR of another repository on the same server."""

    def close(self) -> None: ...

    def access(self) -> Access: ...

    def git_token(self) -> str:
        """A token for git over HTTP that will last at least ten minutes."""
