"""Looks again at a waiting merge. Whatever woke it, only the PR's present state decides."""

from datetime import datetime

from bot.context import HostedContext
from bot.core.errors import Moved, Outage, RelbotError
from bot.features.merge.gather import gather
from bot.features.merge.land import land, require_role
from bot.features.merge.messages import conditions
from bot.features.merge.messages import progress as say
from bot.features.merge.record import MergeRecord
from bot.features.merge.rules.decision import Decision, decide
from bot.features.merge.rules.facts import Waivers
from bot.features.merge.rules.requests import WaitingMerge
from bot.forge.records import PullRequest
from bot.pulls.rules.timing import Interruption


def advance(ctx: HostedContext, pull: PullRequest, record: MergeRecord) -> None:
    if (wait := record.waiting) is None:
        record.tidy()
        return
    try:
        ending = cut_short(ctx, pull, record, wait) or _conclude(ctx, pull, wait)
    except Outage:
        raise
    except Moved as race:
        ending = say.cancelled(str(race))
    except RelbotError as error:
        ending = say.failed(str(error))
    if ending:
        record.end(wait, ending)


def cut_short(ctx: HostedContext, pull: PullRequest, record: MergeRecord, wait: WaitingMerge) -> str | None:
    """The ending, if the PR is no longer the one that was asked for."""
    if pull.merged:
        return say.has_been_merged(pull)
    is_rebasing = wait.rebasing_onto is not None or pull.head == wait.rebased_from
    signs = {
        Interruption.CLOSED: not pull.open,
        Interruption.NEW_BASE: pull.base != wait.base,
        Interruption.PUSH: pull.head != wait.head and not is_rebasing,
    }
    found = [kind for kind, applies in signs.items() if applies] or record.interruptions[wait.interruptions :]
    return say.interrupted(found[0], wait, pull, ctx.command_prefix) if found else None


def judge(ctx: HostedContext, pull: PullRequest, wait: WaitingMerge) -> Decision:
    is_forced = bool(wait.request.force)
    facts = gather(ctx, pull, with_ci=not is_forced)
    return decide(facts, Waivers(is_forced, wait.ignored, ctx.config.merge.max_excused))


def _conclude(ctx: HostedContext, pull: PullRequest, wait: WaitingMerge) -> str | None:
    is_late = ctx.now() >= datetime.fromisoformat(wait.deadline)
    if wait.rebasing_onto or pull.head != wait.head:  # GitHub shows a push a moment after it takes it
        return say.expired(wait, None, ctx.command_prefix) if is_late else None
    decision = judge(ctx, pull, wait)
    if is_late:
        return say.expired(wait, decision, ctx.command_prefix)
    if decision.is_refused:
        return say.failed(conditions.unmet(decision, ctx.command_prefix))
    if not decision.is_ready:
        return None
    require_role(ctx, wait.request)
    return land(ctx, decision, wait.request)
