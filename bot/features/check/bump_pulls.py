"""The bot's bump PRs: those that are open, and the versions that people declined by closing one."""

import re
from collections.abc import Iterator, Mapping, Sequence
from functools import cached_property
from threading import Lock

from bot.config.selection import group_of
from bot.context import Context, HostedContext
from bot.core import markers
from bot.core.branch_names import BranchKind, branch_name, kind_of, step_topic
from bot.core.regexes import lazy_regex
from bot.dependencies.rules.moves import Move, moves_in
from bot.features.check.messages.check import declined
from bot.features.check.rules.tasks import OpenChange
from bot.forge.records import PullRequest
from bot.pulls import propose
from bot.pulls.provenance import unverified_provenance
from bot.versions.values import Value

_REVERTED_NAME = lazy_regex(r"^Relbot-Revert: (\S+)", re.MULTILINE)

RETIRED = markers.tag("closed", "by-check")
"""In the body of a PR that the bot closed. Who closed it would not tell: a token may be a person's."""


def branches_by_dependency(ctx: Context, base: str) -> dict[str, str]:
    """By dependency, the branch that a new PR of it would use."""
    return {
        name: branch_for(ctx, base, group_of(ctx.config.groups, name, dependency) or name)
        for name, dependency in ctx.config.dependencies.items()
    }


def branch_for(ctx: Context, base: str, topic: str) -> str:
    return branch_name(BranchKind.BUMP, topic, base, ctx.default_branch)


def open_changes(ctx: Context, base: str) -> list[OpenChange]:
    """The open bumps, and the open reverts that move pins."""
    changes = []
    kinds = (BranchKind.BUMP, BranchKind.REVERT)
    branches = [each for kind in kinds for each in propose.own_branches(ctx, base, kind)]
    listed = ctx.forge.pulls_by_branch(branches, "open") if isinstance(ctx, HostedContext) else {}
    for branch in branches:
        if change := open_change(ctx, propose.read_bot_branch(ctx, branch, base, listed.get(branch))):
            changes.append(change)
    return changes


def open_change(ctx: Context, bot_branch: propose.BotBranch) -> OpenChange | None:
    if bot_branch.pull is None:
        return None
    messages = [commit.message for commit in bot_branch.commits]
    if kind_of(bot_branch.branch) is BranchKind.REVERT:
        reverted = dict.fromkeys(name for message in messages for name in _REVERTED_NAME.findall(message))
        return OpenChange(bot_branch.pull, tuple(reverted)) if reverted else None
    moves = next(filter(None, map(moves_in, messages)), [])
    record = unverified_provenance(bot_branch.pull)
    is_finished = not ctx.hosted or bool(record and record.head == bot_branch.tip)
    return OpenChange(
        bot_branch.pull,
        tuple(dict.fromkeys(move.name for move in moves)),
        tuple(moves),
        touched=bot_branch.touched or not moves,
        retargeted=bot_branch.pull.base != bot_branch.base,
        fresh=is_finished
        and bot_branch.own_commit is not None
        and ctx.tip(bot_branch.base) in bot_branch.own_commit.parents,
    )


class Declined:
    """Finds the versions that people declined by closing a PR.

    It asks GitHub only once a dependency has somewhere to go, one request at a time from any thread.
    """

    def __init__(
        self, ctx: Context, base: str, branch_by_dependency: Mapping[str, str], changes: Sequence[OpenChange]
    ) -> None:
        self._ctx = ctx
        self._base = base
        self._branch_by_dependency = branch_by_dependency
        self._open = [move for change in changes for move in change.moves]
        self._closed: dict[str, list[tuple[PullRequest, Move]]] = {}
        self._lock = Lock()

    def objection(self, name: str, variants: Sequence[str], value: Value) -> str | None:
        def is_it(move: Move) -> bool:
            return move.name == name and move.variant in variants and move.target.agrees_with(value)

        if not isinstance(self._ctx, HostedContext) or any(
            map(is_it, self._open)
        ):  # someone has asked for it again
            return None
        with self._lock:
            for branch in self._branches_of(name):
                if branch not in self._closed:
                    self._closed[branch] = list(self._closed_by_people(branch))
                if pull := next((pull for pull, move in self._closed[branch] if is_it(move)), None):
                    return declined(pull)
        return None

    def _branches_of(self, name: str) -> list[str]:
        known = self._ctx.config.dependencies.get(name)  # only a release branch may have it
        steps = known.separate_steps if known else ()
        topics = [name, *(step_topic(name, step) for step in steps)]
        own = (branch_for(self._ctx, self._base, topic) for topic in topics)
        return list(dict.fromkeys([self._branch_by_dependency[name], *own]))

    @cached_property
    def _listed(self) -> dict[str, list[PullRequest]]:
        assert isinstance(self._ctx, HostedContext)
        branches = {branch for name in self._branch_by_dependency for branch in self._branches_of(name)}
        return self._ctx.forge.pulls_by_branch(sorted(branches), "closed")

    def _closed_by_people(self, branch: str) -> Iterator[tuple[PullRequest, Move]]:
        ctx = self._ctx
        assert isinstance(ctx, HostedContext)
        for pull in self._listed[branch] if branch in self._listed else ctx.forge.closed_pulls_from(branch):
            if not pull.merged and RETIRED not in pull.body:
                yield from ((pull, move) for move in self._moves_of(pull))

    def _moves_of(self, pull: PullRequest) -> list[Move]:
        git = self._ctx.git
        head = git.resolve(pull.head) or self._ctx.pull_head(pull.number)
        commits = git.log(f"{self._ctx.tip(self._base)}..{head}") if head else []
        return next(filter(None, (moves_in(commit.message) for commit in commits)), [])
