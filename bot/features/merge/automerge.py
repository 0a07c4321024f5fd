"""Merges the scheduled PRs of dependencies with `automerge: true`, once they are approved and green."""

from bot.context import HostedContext
from bot.core.branch_names import BranchKind, kind_of
from bot.core.errors import Moved, Refused
from bot.dependencies.rules.moves import moves_in
from bot.features.merge.ci_labels import add_labels, as_labelled
from bot.features.merge.gather import gather
from bot.features.merge.land import land
from bot.features.merge.messages import progress as say
from bot.features.merge.record import MergeRecord, wake_later
from bot.features.merge.refusals import NotYet, QueueRequired
from bot.features.merge.rules.decision import decide
from bot.features.merge.rules.facts import Waivers
from bot.features.merge.waiting import enqueue_unasked
from bot.forge.records import PullRequest
from bot.pulls.own_pulls import is_untouched, own_commits
from bot.pulls.provenance import provenance
from bot.pulls.sticky import Sticky


def is_in_use(ctx: HostedContext) -> bool:
    return any(each.automerge for each in (*ctx.config.declared.values(), *ctx.config.defaults))


def candidates(ctx: HostedContext) -> list[PullRequest]:
    """Lists the open PRs that may merge unasked.

    They are found from the mirror, so that only a likely branch costs a request.
    """
    if not is_in_use(ctx):
        return []
    tips = ctx.git.branches(BranchKind.BUMP.prefix)
    likely = (
        branch for branch, tip in tips.items() if _moves_only_opted_in(ctx, ctx.git.commit(tip).message)
    )
    return list(filter(None, map(ctx.forge.open_pull_from, likely)))


def automerge(ctx: HostedContext, pull: PullRequest) -> None:
    """Merges an eligible PR if it is approved and green.

    Silent until the PR is ready. Nobody is watching, so no failure is excused.
    """
    if not _is_eligible(ctx, pull) or not any(
        each.state == "APPROVED" for each in ctx.forge.reviews(pull.number)
    ):
        return
    stored = MergeRecord(ctx, pull).stored
    # A head that was cancelled, or that a merge queue has had once, needs a person to ask.
    if stored and stored.head == pull.head and (stored.last_request.cancel or stored.is_enqueued):
        return
    decision = decide(gather(ctx, as_labelled(ctx, pull)), Waivers())
    if not decision.is_refused:
        add_labels(ctx, pull)
    if not decision.is_ready:
        return
    if decision.facts.branch.merge_queue:
        enqueue_unasked(ctx, pull)
        return
    notice = Sticky(ctx, pull.number, "automerge")
    if notice.comment is None:  # said first, since no job returns to a merged PR
        notice.show(say.automerging(pull))
    try:
        notice.show(land(ctx, decision, None))
    except Moved:
        return  # the push brings an event of its own
    except QueueRequired:  # classic branch protection does not show its queue
        enqueue_unasked(ctx, pull)
    except NotYet:  # after one more try, the next check or sweep brings another
        if ctx.queue:
            wake_later(ctx, pull.number, f"automerge-{pull.head}", delay=30)
    except Refused as refusal:
        notice.show(say.automerge_refused(str(refusal)))


def _is_eligible(ctx: HostedContext, pull: PullRequest) -> bool:
    if not pull.open or kind_of(pull.branch) is not BranchKind.BUMP or not is_in_use(ctx):
        return False
    known = provenance(ctx, pull)
    if known is None or known.requesters or pull.base != ctx.default_branch or not is_untouched(ctx, pull):
        return False
    return all(_moves_only_opted_in(ctx, commit.message) for commit in own_commits(ctx, pull))


def _moves_only_opted_in(ctx: HostedContext, message: str) -> bool:
    moved = [ctx.config.dependencies.get(move.name) for move in moves_in(message)]
    return bool(moved) and all(dependency and dependency.automerge for dependency in moved)
