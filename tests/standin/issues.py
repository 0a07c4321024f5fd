"""Issues, and all that a pull request shares with them."""

from dataclasses import dataclass, field
from datetime import datetime, timedelta

from tests.standin import shapes
from tests.standin.server import invalid

LONGEST_BODY = 65_536
LONGEST_TITLE = 256


def check_text(resource: str, *, body: str | None = None, title: str | None = None) -> None:
    if body and len(body) > LONGEST_BODY:
        raise invalid(resource, f"Body is too long (maximum is {LONGEST_BODY} characters)", "body")
    if title and len(title) > LONGEST_TITLE:
        raise invalid(resource, f"title is too long (maximum is {LONGEST_TITLE} characters)", "title")


@dataclass(eq=False)
class Comment:
    """A comment in the conversation or, with a `path`, on the diff."""

    thread: "Issue" = field(repr=False)
    id: int
    author: str
    body: str
    created_at: datetime = field(repr=False)
    updated_at: datetime = field(repr=False)
    path: str | None = None
    reacted: list[tuple[str, str]] = field(default_factory=list)  # login and reaction
    edited_at: datetime | None = field(default=None, repr=False)  # only GraphQL tells it

    @property
    def url(self) -> str:
        return f"{self.thread.url}#{'discussion_r' if self.path else 'issuecomment-'}{self.id}"

    @property
    def reactions(self) -> list[str]:
        return [reaction for _, reaction in self.reacted]

    def edit(self, body: str, by: str | None = None) -> None:
        check_text("IssueComment", body=body)
        changes = {"body": {"from": self.body}}
        self.body = body
        self.updated_at = max(self.thread.touch(), self.created_at + timedelta(seconds=1))
        self.edited_at = self.updated_at
        self.announce("edited", by or self.author, changes=changes)

    def delete(self) -> None:
        (self.thread.review_comments if self.path else self.thread.comments).remove(self)
        self.announce("deleted", self.author)

    def announce(self, action: str, by: str, **more) -> None:
        if self.path:
            event = "pull_request_review_comment"
            more |= {"comment": shapes.review_comment(self), "pull_request": shapes.pull_summary(self.thread)}
        else:
            event = "issue_comment"
            more |= {"comment": shapes.comment(self), "issue": shapes.issue(self.thread)}
        self.thread.github.emit(self.thread.repo, event, by, action=action, **more)


@dataclass(frozen=True)
class IssueEvent:
    id: int
    name: str
    actor: str
    at: datetime
    label: str | None = None
    commit: str | None = None


class Issue:
    """Methods take the acting login as `by`; it defaults to the author."""

    is_pull = False

    def __init__(self, repo, author: str, title: str, body: str, number: int | None) -> None:
        check_text("Issue", body=body, title=title)
        self.repo = repo
        self.github = repo.github
        self.id = self.github.next_id()
        self.number = number or repo.next_number()
        self.url = f"{repo.url}/{'pull' if self.is_pull else 'issues'}/{self.number}"
        self.author = self.github.user(author)
        self.title = title
        self.body = body
        self.open = True
        self.labels: list[str] = []
        self.milestone: str | None = None
        self.comments: list[Comment] = []
        self.events: list[IssueEvent] = []
        self.created_at = self.updated_at = self.github.now()
        self.closed_at: datetime | None = None

    def __repr__(self) -> str:
        return f"<{type(self).__name__} #{self.number} {self.title!r}>"

    def publish(self, labels=()) -> None:
        self.repo.threads.append(self)
        self.announce("opened", self.author)
        self.label(*labels)

    def comment(self, author: str, text: str) -> Comment:
        return self._add_comment(self.comments, author, text)

    def comments_by(self, login: str) -> list[Comment]:
        return [comment for comment in self.comments if comment.author == login]

    @property
    def replies(self) -> list[str]:
        """What the bot has said here."""
        return [comment.body for comment in self.comments_by(self.github.bot_login)]

    def label(self, *names: str, by: str | None = None) -> None:
        for name in self.repo.create_labels(*names):
            if name not in self.labels:
                self.labels.append(name)
                self._label_changed("labeled", name, by)

    def unlabel(self, *names: str, by: str | None = None) -> None:
        for name in names:
            self.labels.remove(name)
            self._label_changed("unlabeled", name, by)

    def set_milestone(self, title: str, by: str | None = None) -> None:
        if title == self.milestone:
            return
        if not any(milestone.title == title for milestone in self.repo.milestones):
            self.repo.create_milestone(title)
        self.milestone = title
        self.record("milestoned", by)
        self.announce("milestoned", by, milestone=shapes.milestone_of(self))

    def edit(self, *, title: str | None = None, body: str | None = None, by: str | None = None) -> None:
        check_text("Issue", body=body, title=title)
        changes = {}
        for name, value in {"title": title, "body": body}.items():
            if value not in (None, getattr(self, name)):
                changes[name] = {"from": getattr(self, name)}
                setattr(self, name, value)
        if "title" in changes:
            self.record("renamed", by)
        if changes:
            self.touch()
            self.announce("edited", by, changes=changes)

    def close(self, by: str | None = None, *, commit: str | None = None) -> None:
        if self.open:
            self.open, self.closed_at = False, self.github.now()
            self.record("closed", by, commit=commit)
            self.announce("closed", by)

    def reopen(self, by: str | None = None) -> None:
        if not self.open:
            self.open, self.closed_at = True, None
            self.record("reopened", by)
            self.announce("reopened", by)

    def touch(self) -> datetime:
        self.updated_at = self.github.now()
        return self.updated_at

    def record(self, name: str, by: str | None, **details) -> None:
        actor = self.github.user(by or self.author)
        self.events.append(IssueEvent(self.github.next_id(), name, actor, self.touch(), **details))

    def announce(self, action: str, by: str | None, **more) -> None:
        self.github.emit(
            self.repo, "issues", by or self.author, action=action, issue=shapes.issue(self), **more
        )

    def _label_changed(self, action: str, name: str, by: str | None) -> None:
        self.record(action, by, label=name)
        self.announce(action, by, label=shapes.label(self.repo, name))

    def _add_comment(
        self, comments: list[Comment], author: str, text: str, path: str | None = None
    ) -> Comment:
        check_text("IssueComment", body=text)
        if not text.strip():
            raise invalid("IssueComment", "Body cannot be blank", "body")
        with self.github.lock:
            now = self.touch()
            comment = Comment(self, self.github.next_id(), self.github.user(author), text, now, now, path)
            comments.append(comment)
            comment.announce("created", author)
        return comment
