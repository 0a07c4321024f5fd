"""Keeps in the index which PRs have which heads, and whose checks matter to the bot.

Heads and watches are only ever added, so jobs cannot undo each other's. A needless one costs only a look.
"""

import hashlib
from collections.abc import Iterable
from datetime import datetime, timedelta

from bot.context import HostedContext
from bot.core.branch_names import BranchKind, kind_of
from bot.forge.records import PullRequest

OVERLAP = timedelta(minutes=2)  # GitHub's lists lag, and its clock is not ours

_RELIST_AFTER = timedelta(days=1)
_NO_PULL = "none"
_EXAMINED, _WATCHED, _REVERT = "examined", "watched", "revert"


def add_heads(ctx: HostedContext, heads: Iterable[tuple[str, int]]) -> None:
    ctx.index.add(ctx.name, [(f"head {sha}", str(number)) for sha, number in heads])


def add_non_head(ctx: HostedContext, sha: str) -> None:
    """Notes that a commit is no PR's head. The event or the sweep that finds it to be one adds that PR."""
    ctx.index.add(ctx.name, [(f"head {sha}", _NO_PULL)])


def pulls_at(ctx: HostedContext, sha: str) -> list[int] | None:
    """The PRs whose head this commit is or was. None if the index does not know the commit."""
    known = ctx.index.members(ctx.name, f"head {sha}")
    return sorted(map(int, known - {_NO_PULL})) if known else None


def watch(ctx: HostedContext, pull: PullRequest) -> None:
    """Asks for `PullChecksChanged` on a PR. Call it before the write that makes its checks matter."""
    ctx.index.add(ctx.name, [(f"pull {pull.number}", _WATCHED), (f"head {pull.head}", str(pull.number))])
    mark_if_revert(ctx, pull.number, pull.branch, pull.author)


def mark_if_revert(ctx: HostedContext, number: int, branch: str | None, author: str | None) -> None:
    if kind_of(branch or "") is BranchKind.REVERT and ctx.is_bot(author):
        ctx.index.add(ctx.name, [(f"pull {number}", _REVERT)])


def mark_examined(ctx: HostedContext, number: int) -> None:
    """Notes that a PR's checks matter only if somebody watches it."""
    ctx.index.add(ctx.name, [(f"pull {number}", _EXAMINED)])


def may_matter(ctx: HostedContext, number: int) -> bool:
    return ctx.index.members(ctx.name, f"pull {number}") != {_EXAMINED}


def is_revert(ctx: HostedContext, number: int) -> bool:
    return _REVERT in ctx.index.members(ctx.name, f"pull {number}")


def list_if_due(ctx: HostedContext, settled_before: datetime) -> None:
    """Lists all open PRs into the index, once a day. Updates before `settled_before` have been dealt with."""
    now, last = ctx.now(), _moment(ctx, "rebuilt")
    if last and now - last < _RELIST_AFTER:
        return
    pulls = ctx.forge.open_pulls()
    add_heads(ctx, ((pull.head, pull.number) for pull in pulls))
    mark_seen(ctx, (pull for pull in pulls if pull.updated_at and pull.updated_at < settled_before))
    _mark_moment(ctx, "listed", now)
    _mark_moment(ctx, "rebuilt", now)


def catch_up(ctx: HostedContext) -> None:
    """Brings the index's heads up to date, as a rule with one request."""
    now, last = ctx.now(), _moment(ctx, "listed")
    since = last - OVERLAP if last and now - last < _RELIST_AFTER else None
    add_heads(ctx, ((pull.head, pull.number) for pull in ctx.forge.open_pulls(updated_since=since)))
    _mark_moment(ctx, "listed", now)


def mark_seen(ctx: HostedContext, pulls: Iterable[PullRequest]) -> None:
    """Notes that the listeners have had their turn with these PRs as they are now."""
    ctx.index.add(ctx.name, [(f"seen {pull.number}", _digest(pull)) for pull in pulls])


def is_as_seen(ctx: HostedContext, pull: PullRequest) -> bool:
    return ctx.index.members(ctx.name, f"seen {pull.number}") == {_digest(pull)}


def forget_seen(ctx: HostedContext, number: int) -> None:
    ctx.index.clear(ctx.name, f"seen {number}")


def _mark_moment(ctx: HostedContext, name: str, moment: datetime) -> None:
    ctx.index.clear(ctx.name, name)
    ctx.index.add(ctx.name, [(name, moment.isoformat())])


def _moment(ctx: HostedContext, name: str) -> datetime | None:
    return max(map(datetime.fromisoformat, ctx.index.members(ctx.name, name)), default=None)


def _digest(pull: PullRequest) -> str:
    state = (pull.open, pull.draft, pull.head, pull.base, pull.labels, pull.milestone, pull.title, pull.body)
    return hashlib.sha256(ascii(state).encode()).hexdigest()[:32]
