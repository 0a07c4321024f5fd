"""Replays a PR's own commits on another commit, with no checkout."""

from bot.context import HostedContext
from bot.core.errors import Refused
from bot.core.frozen import frozen
from bot.features.rebase import messages as say
from bot.features.rebase.rebuilding import how_to_rebuild
from bot.forge.records import PullRequest
from bot.git import Commit

MOST_COMMITS = 250


@frozen
class Replay:
    head: str
    originals: tuple[Commit, ...] = ()  # the PR's own, oldest first
    dropped: tuple[Commit, ...] = ()  # merges, and commits whose change is there already


def replay(ctx: HostedContext, pull: PullRequest, onto: str, *, keep_committers: bool) -> Replay:
    """Replays a PR's own commits on `onto`. The head stays if it is on `onto` already. Nothing is pushed."""
    base, target = ctx.tip(pull.base), ctx.tip(onto)
    # Given three commits, git finds where the first left a merge of the other two.
    fork_point = ctx.git.git("merge-base", pull.head, base, target, accept=(0, 1)).text
    if not fork_point or not ctx.git.merge_base(pull.head, target):
        raise Refused(say.unrelated(onto))
    if fork_point == target:
        return Replay(pull.head)
    own = ctx.git.log("--topo-order", f"--max-count={MOST_COMMITS + 1}", pull.head, f"^{base}", f"^{target}")
    if len(own) > MOST_COMMITS:
        raise Refused(say.too_many_commits(MOST_COMMITS))
    own.reverse()
    head, tree, dropped = target, ctx.git.commit(target).tree, []
    for commit in own:
        new_tree = _applied(ctx, pull, onto, commit, tree) if len(commit.parents) < 2 else None
        if new_tree is None:
            dropped.append(commit)
            continue
        committer = commit.committer if keep_committers else ctx.committer
        head = ctx.git.write_commit(
            new_tree, [head], commit.message, committer, commit.author, commit.authored
        )
        tree = new_tree
    if merges := [commit for commit in own if len(commit.parents) > 1]:
        whole = ctx.git.merge(fork_point, target, pull.head)
        if whole.conflicts or whole.tree != tree:
            raise Refused(say.merges_hold_changes(pull, onto, merges))
    if head == target:
        raise Refused(say.nothing_left(onto))
    return Replay(head, tuple(own), tuple(dropped))


def _applied(ctx: HostedContext, pull: PullRequest, onto: str, commit: Commit, tree: str) -> str | None:
    """Applies one commit to a tree.

    None if `tree` has the change already. A commit that was empty on purpose is kept.
    """
    before = ctx.git.commit(commit.parents[0]).tree if commit.parents else ctx.git.empty_tree()
    if before in (tree, commit.tree):
        return commit.tree if before == tree else tree
    merge = ctx.git.merge(before, tree, commit.tree)
    if merge.conflicts:
        rebuild = how_to_rebuild(ctx, pull)
        raise Refused(say.conflict(pull, onto, commit, merge.conflicts, rebuild))
    return None if merge.tree == tree else merge.tree
