"""Pull requests: their heads, their reviews and their landing."""

from dataclasses import dataclass, field
from datetime import datetime, timedelta

from tests.standin import merges, pushes, shapes
from tests.standin.accounts import at_least
from tests.standin.gitrepo import Date, Files
from tests.standin.issues import Comment, Issue
from tests.standin.server import ApiError, invalid

_REVIEW_STATES = {"approve": "APPROVED", "request_changes": "CHANGES_REQUESTED", "comment": "COMMENTED"}


@dataclass(eq=False)
class Review:
    pull: "Pull" = field(repr=False)
    id: int
    author: str
    state: str
    body: str
    commit: str
    submitted_at: datetime

    @property
    def url(self) -> str:
        return f"{self.pull.url}#pullrequestreview-{self.id}"

    def dismiss(self, by: str = "alice") -> None:
        self.state = "DISMISSED"
        self.pull.record("review_dismissed", by)
        self.announce("dismissed", by)

    def announce(self, action: str, by: str) -> None:
        review = shapes.review(self) | {"state": self.state.lower(), "body": self.body or None}
        payload = {"action": action, "review": review, "pull_request": shapes.pull_summary(self.pull)}
        self.pull.github.emit(self.pull.repo, "pull_request_review", by, **payload)


class Pull(Issue):
    is_pull = True

    def __init__(self, repo, author, title, body, number, head_repo, branch: str, base: str) -> None:
        super().__init__(repo, author, title, body, number)
        self.head_repo = head_repo  # None once a fork is deleted
        self.head_owner = head_repo.owner
        self.branch = branch
        self.base = base
        self.head = head_repo.tip(branch)
        self.base_sha = repo.tip(base)  # as on GitHub, it does not follow the branch
        self.draft = False
        self.stacked = False
        self.maintainer_can_modify = False
        self.mergeable_unknown_for = 0  # how many more reads are told "being computed"
        self.queue_entry = None  # while it is in a merge queue
        self.queue_removals: list[str] = []  # the reason for each time that it left
        self.merged_by: str | None = None
        self.merge_commit: str | None = None
        self.landed: list[str] = []  # the commits that merging put on the base
        self.reviewers: list[str] = []  # still requested: logins and ORG/TEAM
        self.reviews: list[Review] = []
        self.review_comments: list[Comment] = []

    @property
    def merged(self) -> bool:
        return self.merge_commit is not None

    def publish(self, labels=()) -> None:
        if not self.head or not self.base_sha:
            raise invalid("PullRequest", field="base" if self.head else "head")
        same = (self.head_repo, self.branch, self.base)
        if any((other.head_repo, other.branch, other.base) == same for other in self.repo.open_pulls):
            raise invalid(
                "PullRequest", f"A pull request already exists for {self.head_owner}:{self.branch}."
            )
        if not self.commits():
            raise invalid("PullRequest", f"No commits between {self.base} and {self.branch}")
        self.write_head_ref()
        super().publish(labels)

    def commits(self) -> list[str]:
        """Its own commits, oldest first."""
        return self.repo.git("rev-list", "--reverse", f"{self.base_sha}..{self.head}").split()

    def read(self, path: str) -> str:
        return self.repo.read(path, self.head)

    def changed_files(self) -> list[str]:
        return self.repo.changed_files(self.head, self.repo.git("merge-base", self.base_sha, self.head))

    def push(self, files: Files, message: str = "Change more", *, by: str | None = None, force=False) -> str:
        """Add a commit or, with `force`, replace the last one."""
        parents = [f"{self.head}^"] if force else None
        return self.head_repo.commit(
            files, message, branch=self.branch, author=by or self.author, parents=parents
        )

    def review(
        self, author: str, verdict: str = "approve", body: str = "", *, commit: str | None = None
    ) -> Review:
        """`verdict` is approve, request_changes or comment, or a state as REST writes it."""
        state = _REVIEW_STATES.get(verdict.lower(), verdict.upper())
        with self.github.lock:
            author = self.github.user(author)
            review = Review(
                self, self.github.next_id(), author, state, body, commit or self.head, self.touch()
            )
            self.reviews.append(review)
            self.reviewers = [name for name in self.reviewers if name != author]
            review.announce("submitted", author)
        return review

    def review_comment(self, author: str, text: str, path: str = "README.md") -> Comment:
        return self._add_comment(self.review_comments, author, text, path)

    def drafted_comment(self, author: str, text: str, *, minutes_ago: int = 10) -> Comment:
        """An inline comment that was written a while ago, and is submitted with its review now."""
        comment = self.review_comment(author, text)
        comment.created_at -= timedelta(minutes=minutes_ago)
        return comment

    def request_reviews(self, logins: list[str], team_slugs: list[str]) -> None:
        """One bad name fails the whole call."""
        if self.author.lower() in map(str.lower, logins):
            raise ApiError(422, "Review cannot be requested from pull request author.")
        teams = [f"{self.repo.owner}/{slug}".lower() for slug in team_slugs]
        strangers = [login for login in logins if self.repo.roles.get(login.lower(), ("none",))[0] == "none"]
        if strangers or any(team not in self.github.teams for team in teams):
            raise ApiError(422, "Reviews may only be requested from collaborators.")
        self.reviewers = list(dict.fromkeys([*self.reviewers, *map(self.github.user, logins), *teams]))

    def change_base(self, base: str, by: str | None = None) -> None:
        changes = {"base": {"ref": {"from": self.base}, "sha": {"from": self.base_sha}}}
        self.base, self.base_sha = base, self.repo.sha(f"refs/heads/{base}")
        self.record("base_ref_changed", by)
        self.announce("edited", by, changes=changes)

    def land(
        self, how: str = "squash", *, by: str = "alice", title=None, message=None, date: Date = None
    ) -> str:
        """Merge, whatever the branch's rules, and return the base's new tip.

        `how` is squash, merge, rebase, or push: a commit with PyTorch's trailer, and the PR closed unmerged.
        """
        with self.github.lock:
            commits = merges.land(self, how, title, message, date)
            self.repo.git("update-ref", f"refs/heads/{self.base}", commits[-1])
            if how == "push":
                self.close(by, commit=commits[-1])
            else:
                self.landed = commits
                self.mark_merged(commits[-1], by)
            self.repo.refs_changed(by)
        return commits[-1]

    def mark_merged(self, commit: str, by: str) -> None:
        self.merge_commit, self.merged_by = commit, by
        self.record("merged", by, commit=commit)
        self.close(by)
        if self.base == self.repo.default_branch:
            pushes.close_mentioned(self.repo, self.body, by, None)

    def obstacle(self, *, queueing: bool = False) -> str | None:
        """Why the base's protection forbids a merge through the API."""
        verdicts = {review.author: review.state for review in self.reviews if review.state != "COMMENTED"}
        approvals = [
            login
            for login, state in verdicts.items()
            if state == "APPROVED" and at_least(self.repo.role(login), "write")
        ]
        for rule in self.repo.protections_of(self.base):
            if rule.merge_queue and not queueing:
                return "Changes must be made through the merge queue"
            if len(approvals) < rule.approvals:
                return (
                    f"At least {rule.approvals} approving review is required by reviewers with write access."
                )
            for name in rule.checks:
                if not self.repo.passed(self.head, name):
                    return f'Required status check "{name}" is expected.'
        needs_signatures = {"type": "required_signatures"} in self.repo.other_rules_of(self.base)
        needs_signatures |= any(rule.signatures for rule in self.repo.protections_of(self.base))
        if needs_signatures and not all(map(self.repo.is_signed, self.commits())):
            return "Repository rule violations found\n\nCommits must have verified signatures."
        return None

    def close(self, by: str | None = None, *, commit: str | None = None) -> None:
        if self.queue_entry:
            self.queue_entry.remove()
        super().close(by, commit=commit)

    def reopen(self, by: str | None = None) -> None:
        if self.merged or not (self.head_repo and self.head_repo.tip(self.branch)):
            raise invalid("PullRequest", "state cannot be changed.", "state")
        self.head = self.head_repo.tip(self.branch)
        self.write_head_ref()
        super().reopen(by)

    def head_moved(self, sha: str | None, by: str, forced: bool) -> None:
        if sha is None:
            self.record("head_ref_deleted", by)
            self.close(by)
            return
        if self.queue_entry:
            self.queue_entry.remove()
        before, self.head, self.base_sha = self.head, sha, self.repo.tip(self.base)
        self.write_head_ref()
        self.touch()
        if forced:
            self.record("head_ref_force_pushed", by, commit=sha)
        self.announce("synchronize", by, before=before, after=sha)

    def announce(self, action: str, by: str | None, **more) -> None:
        payload = {"action": action, "number": self.number, "pull_request": shapes.pull(self)}
        self.github.emit(self.repo, "pull_request", by or self.author, **payload, **more)

    def write_head_ref(self) -> None:
        draft = self.repo.git_dir / "refs" / "pull" / str(self.number) / "head.lock"
        draft.parent.mkdir(parents=True, exist_ok=True)
        draft.write_text(f"{self.head}\n")
        draft.replace(draft.with_suffix(""))
