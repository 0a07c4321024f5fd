"""What can be proved of a PR that the bot opened: who asked for it, and that nobody has added to it."""

import re

from bot.context import Context, HostedContext
from bot.core.branch_names import BranchKind, kind_of
from bot.core.regexes import lazy_regex
from bot.forge.records import PullRequest
from bot.git import Commit
from bot.pulls.provenance import is_own, provenance
from bot.pulls.pull_heads import fetch_head

_REQUESTED_BY = lazy_regex(r"^Requested-by: (\S+)$", re.MULTILINE)


def own_commits(ctx: Context, pull: PullRequest) -> list[Commit]:
    """The PR's commits that its base lacks, oldest first."""
    fetch_head(ctx, pull)
    return ctx.git.log("--reverse", f"{ctx.tip(pull.base)}..{pull.head}")


def is_untouched(ctx: HostedContext, pull: PullRequest) -> bool:
    """Whether it is the bot's PR, just as its signed record says that it pushed it."""
    known = provenance(ctx, pull)
    if known is None or known.touched or known.head != pull.head:
        return False
    return all(ctx.made(commit) for commit in own_commits(ctx, pull))


def is_own_revert(ctx: HostedContext, pull: PullRequest) -> bool:
    return kind_of(pull.branch) is BranchKind.REVERT and is_untouched(ctx, pull)


def requesters(ctx: HostedContext, pull: PullRequest) -> tuple[str, ...] | None:
    """Who asked the bot for a PR.

    Nobody for a person's PR, and None where the record does not verify.

    The commits are read too, since an older marker, which names fewer people, can be pasted back.
    """
    if not is_own(ctx, pull):
        return ()
    if (known := provenance(ctx, pull)) is None:
        return None
    commits = own_commits(ctx, pull)
    named = [login for commit in commits for login in _REQUESTED_BY.findall(commit.message)[-1:]]
    return (*known.requesters, *named)
