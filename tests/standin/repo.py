"""A repository on the stand-in: its git history, its people, its threads and its CI."""

from dataclasses import dataclass
from datetime import datetime
from fnmatch import fnmatchcase

from tests.standin import pushes
from tests.standin.accounts import EVENTS
from tests.standin.ci import Ci
from tests.standin.gitrepo import Files, GitRepo
from tests.standin.issues import Issue
from tests.standin.pulls import Pull
from tests.standin.releases import Release
from tests.standin.server import invalid


@dataclass(frozen=True)
class Protection:
    pattern: str
    checks: tuple[str, ...]
    approvals: int
    ruleset: bool
    merge_queue: bool
    signatures: bool = False


@dataclass
class Milestone:
    number: int
    title: str
    open: bool


class Repo(GitRepo, Ci):
    def __init__(self, github, name: str, *, private=False, default_branch="main", parent=None) -> None:
        GitRepo.__init__(self, github.root / f"{name}.git", default_branch=default_branch)
        Ci.__init__(self)
        self.github = github
        self.id = github.next_id()
        self.name = name
        self.owner = name.partition("/")[0]
        self.url = f"{github.url}/{name}"
        self.clone_url = f"{self.url}.git"
        self.api_url = f"{github.api_url}/repos/{name}"
        self.private = private
        self.parent: Repo | None = parent
        self.created_at = github.now()
        self.webhooks = False  # whether changes are delivered
        self.hook_events = list(EVENTS)  # what the repository's hook says it subscribes to
        self.merge_methods = {"merge", "squash", "rebase"}
        self.roles: dict[str, tuple[str, str]] = {}  # the role, and its name
        self.labels: list[str] = []
        self.milestones: list[Milestone] = []
        self.releases: list[Release] = []
        self.latest_release: Release | None = None
        self.protections: list[Protection] = []
        self.other_rules: list[tuple[str, dict]] = []  # a pattern, and a rule that stops no push
        self.threads: list[Issue] = []
        self.ci_tags: list[tuple[str, str]] = []  # the tag pushes that would have started CI
        self.activity: list[dict] = []  # every move of a branch, oldest first
        self.seen_refs: dict[str, str] = {}
        github.repos[name.lower()] = self

    def __repr__(self) -> str:
        return f"<Repo {self.name}>"

    def now(self) -> datetime:
        return self.github.now()

    def refs_changed(self, by: str = "alice") -> None:
        """React as GitHub does to a push. Call it yourself after moving refs with `git`."""
        with self.github.lock:
            pushes.react(self, by.partition(" <")[0])

    def rename(self, name: str) -> None:
        """Renames or transfers it. The old name still leads here, and every answer carries the new one."""
        self.name, self.owner, self.url = name, name.partition("/")[0], f"{self.github.url}/{name}"
        self.clone_url, self.api_url = f"{self.url}.git", f"{self.github.api_url}/repos/{name}"
        self.github.repos[name.lower()] = self

    def tip(self, branch: str) -> str | None:
        return self.find(f"refs/heads/{branch}")

    def grant(self, login: str, role: str, *, custom_name: str | None = None) -> None:
        """`role` is none, read, triage, write, maintain or admin; a custom role is based on it."""
        self.roles[self.github.user(login).lower()] = (role, custom_name or role)

    def role(self, login: str) -> str:
        role = self.roles.get(login.lower(), ("none",))[0]
        return "read" if role == "none" and not self.private and not login.endswith("[bot]") else role

    def protect(
        self, pattern: str, *, checks=(), approvals=0, ruleset=False, merge_queue=False, signatures=False
    ) -> None:
        """Refuse pushes over HTTP, and merges through the API that lack the checks or approvals."""
        self.protections.append(
            Protection(pattern, tuple(checks), approvals, ruleset or merge_queue, merge_queue, signatures)
        )

    def add_rule(self, pattern: str, kind: str, /, **parameters) -> None:
        """Adds a ruleset with one rule, such as `required_signatures` or `commit_message_pattern`."""
        self.other_rules.append(
            (pattern, {"type": kind} | ({"parameters": parameters} if parameters else {}))
        )

    def other_rules_of(self, branch: str) -> list[dict]:
        return [rule for pattern, rule in self.other_rules if fnmatchcase(branch, pattern)]

    def is_signed(self, sha: str) -> bool:
        return "\ngpgsig " in self.git("cat-file", "commit", sha).partition("\n\n")[0]

    def protections_of(self, branch: str) -> list[Protection]:
        return [rule for rule in self.protections if fnmatchcase(branch, rule.pattern)]

    def create_labels(self, *names: str) -> list[str]:
        """Returns them as the repository spells them: label names ignore case."""
        for name in names:
            if len(name) > 50:
                raise invalid("Label", field="name")
            if name.lower() not in map(str.lower, self.labels):
                self.labels.append(name)
        spelling = {label.lower(): label for label in self.labels}
        return [spelling[name.lower()] for name in names]

    def create_milestone(self, title: str, *, open: bool = True) -> Milestone:
        self.milestones.append(milestone := Milestone(len(self.milestones) + 1, title, open))
        return milestone

    def release(self, tag: str, notes: str, *, draft: bool = False) -> Release:
        made = Release(self, self.github.next_id(), tag, self.owner, self.default_branch, tag, notes, draft)
        self.releases.append(made)
        return made

    def published(self, tag: str) -> Release | None:
        return next((each for each in self.releases if each.tag == tag and not each.draft), None)

    def fork(self, owner: str) -> "Repo":
        """The owner's fork, made if need be. As on GitHub, a fork shares its parent's objects."""
        name = f"{owner}/{self.name.partition('/')[2]}"
        if name.lower() in self.github.repos:
            return self.github.repos[name.lower()]
        fork = Repo(self.github, name, private=self.private, default_branch=self.default_branch, parent=self)
        for folder in ("objects/pack", "objects/info", "objects"):
            (fork.path / folder).rmdir()
        (fork.path / "objects").symlink_to((self.path / "objects").resolve())
        fork.grant(owner, "admin")
        fork.create_branch(self.default_branch, self.sha())
        return fork

    def delete(self) -> None:
        """Delete a fork, which closes its pull requests."""
        del self.github.repos[self.name.lower()]
        for pull in self.parent.pulls:
            if pull.head_repo is self:
                pull.head_repo = None
                pull.close(self.owner)

    @property
    def pulls(self) -> list[Pull]:
        """Open and closed, oldest first."""
        return [thread for thread in self.threads if isinstance(thread, Pull)]

    @property
    def open_pulls(self) -> list[Pull]:
        return [pull for pull in self.pulls if pull.open]

    @property
    def issues(self) -> list[Issue]:
        return [thread for thread in self.threads if not isinstance(thread, Pull)]

    def thread(self, number: int) -> Issue | None:
        """The issue or pull request with this number."""
        return next((thread for thread in self.threads if thread.number == number), None)

    def open_issue(
        self, author: str, title: str = "An issue", body: str = "", *, labels=(), number=None
    ) -> Issue:
        with self.github.lock:
            issue = Issue(self, author, title, body, number)
            issue.publish(labels)
        return issue

    def open_pull(
        self,
        author: str,
        files: Files | None = None,
        title: str = "Change files",
        body: str = "",
        *,
        base: str | None = None,
        branch: str | None = None,
        fork: bool = False,
        maintainer_can_modify: bool = True,
        draft: bool = False,
        labels=(),
        number: int | None = None,
    ) -> Pull:
        """Commit `files` to a branch off `base` and open a PR. With no files, `branch` must exist."""
        with self.github.lock:
            base = base or self.default_branch
            source = self.fork(author) if fork else self
            branch = branch or f"{author}/change-{number or self.next_number()}"
            if files is not None:
                start = source.tip(branch) or self.sha(f"refs/heads/{base}")
                source.commit(files, title, branch=branch, author=author, parents=[start])
            pull = Pull(self, author, title, body, number, source, branch, base)
            pull.draft = draft
            pull.maintainer_can_modify = fork and maintainer_can_modify
            pull.publish(labels)
        return pull

    def next_number(self) -> int:
        return max((thread.number for thread in self.threads), default=0) + 1
