"""The bot's bump PRs: those that are open, and the versions that people declined by closing one."""

import re
from collections.abc import Iterator, Mapping, Sequence
from threading import Lock

from bot.context import Context
from bot.core import markers
from bot.core.model import BUMP_BRANCHES, OWN_PREFIX
from bot.dependencies.rules.moves import Move, moves_in
from bot.features.check.messages.check import declined
from bot.features.check.rules.upkeep import OpenChange
from bot.forge.records import PullRequest
from bot.pulls import propose
from bot.pulls.provenance import unverified_provenance
from bot.versions.values import Value

_REVERTS = f"{OWN_PREFIX}revert-"
_REVERTED_NAME = re.compile(r"^Relbot-Revert: (\S+)", re.MULTILINE)

RETIRED = markers.tag("closed", "by-check")
"""In the body of a PR that the bot closed. Who closed it would not tell: a token may be a person's."""


def own_branches(ctx: Context, base: str, prefix: str) -> list[str]:
    suffix, named = propose.base_suffix(ctx, base), ctx.git.branches(prefix)
    if suffix:
        return [branch for branch in named if branch.endswith(suffix)]
    topics = {*ctx.config.dependencies, *ctx.config.groups}
    return [branch for branch in named if "--" not in branch or branch.removeprefix(prefix) in topics]


def home_branches(ctx: Context, base: str) -> dict[str, str]:
    """By dependency, the branch that a new PR of it would use."""
    group_of = {name: group for group, names in ctx.config.groups.items() for name in names}
    return {name: _branch_for(ctx, base, group_of.get(name, name)) for name in ctx.config.dependencies}


def _branch_for(ctx: Context, base: str, topic: str) -> str:
    return f"{BUMP_BRANCHES}{topic}{propose.base_suffix(ctx, base)}"


def open_changes(ctx: Context, base: str) -> list[OpenChange]:
    """The open bumps, and the open reverts that move pins."""
    changes = []
    for branch in (*own_branches(ctx, base, BUMP_BRANCHES), *own_branches(ctx, base, _REVERTS)):
        if change := open_change(ctx, propose.look_at(ctx, branch, base)):
            changes.append(change)
    return changes


def open_change(ctx: Context, slot: propose.Slot) -> OpenChange | None:
    if slot.pull is None:
        return None
    messages = [commit.message for commit in slot.commits]
    if slot.branch.startswith(_REVERTS):
        reverted = dict.fromkeys(name for message in messages for name in _REVERTED_NAME.findall(message))
        return OpenChange(slot.pull, tuple(reverted)) if reverted else None
    moves = next(filter(None, map(moves_in, messages)), [])
    record = unverified_provenance(slot.pull)
    is_finished = not ctx.hosted or bool(record and record.head == slot.tip)
    return OpenChange(
        slot.pull,
        tuple(dict.fromkeys(move.name for move in moves)),
        tuple(moves),
        touched=slot.touched or not moves,
        retargeted=slot.pull.base != slot.base,
        fresh=is_finished and slot.own_commit is not None and ctx.tip(slot.base) in slot.own_commit.parents,
    )


class Declined:
    """Asks GitHub only about dependencies that have somewhere to go, one at a time from any thread."""

    def __init__(
        self, ctx: Context, base: str, homes: Mapping[str, str], changes: Sequence[OpenChange]
    ) -> None:
        self._ctx = ctx
        self._base = base
        self._homes = homes
        self._open = [move for change in changes for move in change.moves]
        self._closed: dict[str, list[tuple[PullRequest, Move]]] = {}
        self._lock = Lock()

    def objection(self, name: str, variants: Sequence[str], value: Value) -> str | None:
        def is_it(move: Move) -> bool:
            return move.name == name and move.variant in variants and move.target.agrees_with(value)

        if not self._ctx.hosted or any(map(is_it, self._open)):  # someone has asked for it again
            return None
        with self._lock:
            for branch in dict.fromkeys([self._homes[name], _branch_for(self._ctx, self._base, name)]):
                if branch not in self._closed:
                    self._closed[branch] = list(self._closed_by_people(branch))
                if pull := next((pull for pull, move in self._closed[branch] if is_it(move)), None):
                    return declined(pull)
        return None

    def _closed_by_people(self, branch: str) -> Iterator[tuple[PullRequest, Move]]:
        for pull in self._ctx.hub.closed_pulls_from(branch):
            if not pull.merged and RETIRED not in pull.body:
                yield from ((pull, move) for move in self._moves_of(pull))

    def _moves_of(self, pull: PullRequest) -> list[Move]:
        git = self._ctx.mirror
        head = git.resolve(pull.head) or git.pull_head(pull.number)
        commits = git.log(f"{self._ctx.tip(self._base)}..{head}") if head else []
        return next(filter(None, (moves_in(commit.message) for commit in commits)), [])
