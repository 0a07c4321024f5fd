"""A `merge` command, and what is remembered of it while it waits. Times are ISO 8601."""

from dataclasses import field
from datetime import datetime

from bot.core.frozen import frozen
from bot.core.stored import ADDED, stored_as

AUTOMERGE = "automerge-"  # starts the id of a request that nobody made


@frozen
class MergeRequest:
    id: str
    by: str | None  # None: an App's credentials in a terminal
    at: str
    comment_id: int = 0  # 0 in a terminal
    head: str | None = None  # what the PR was when it was written, where that is known
    base: str | None = None
    force: str | None = None  # the reason
    ignore: bool = False
    rebase: str | None = None  # a branch; empty for the usual one
    cancel: bool = False
    swept: bool = False

    @property
    def is_plain(self) -> bool:
        return not (self.force or self.ignore or self.rebase is not None)

    @property
    def is_automerge(self) -> bool:
        return self.id.startswith(AUTOMERGE)

    @property
    def place(self) -> tuple[datetime, int]:
        """Sorts requests as they were written, which need not be how they arrive."""
        return datetime.fromisoformat(self.at), self.comment_id


@frozen
class WaitingMerge:
    """An accepted request. It is stored in a signed marker, so its fields are a promise."""

    request: MergeRequest = field(metadata=stored_as("order"))
    head: str
    base: str
    deadline: str
    interruptions: int  # how many the PR's timeline held by then
    ignored: tuple[str, ...] = ()
    rebasing_onto: str | None = None  # set until that rebase is pushed
    rebased_from: str | None = None
    ending: str | None = None  # how it ended, as Markdown
    ended_by: MergeRequest | None = None  # the command whose reply tells the ending, so no comment need
    # Set just before the PR is added to a merge queue: its `last_removal` then, so a later one is an ending.
    enqueued_after: str | None = field(default=None, metadata=ADDED)
    ended_in_queue: bool | None = field(default=None, metadata=ADDED)  # so the PR must be taken out
    deferred_at: str | None = field(default=None, metadata=ADDED)  # when GitHub first said "not yet"

    @property
    def is_enqueued(self) -> bool:
        return self.enqueued_after is not None

    @property
    def last_request(self) -> MergeRequest:
        return self.ended_by or self.request
