"""Keeps a PR's CI comment current, and gives flaky jobs on the bot's own PRs a second chance."""

from datetime import timedelta

from bot.context import HostedContext
from bot.core.branch_names import BranchKind, kind_of
from bot.core.events import (
    PullChecksChanged,
    PullEdited,
    PullLabeled,
    PullMissed,
    PullPushed,
    PullReopened,
    PullUnlabeled,
)
from bot.core.model import OWN_PREFIX
from bot.features.ci import ci_report
from bot.features.ci.rerun import rerun_flaky_once
from bot.features.ci.triage import triage
from bot.pulls import watching
from bot.pulls.ciflow import ciflow_labels
from bot.pulls.provenance import is_own
from bot.pulls.rules.timing import LABEL
from bot.pulls.sticky import Sticky

Events = (
    PullPushed
    | PullReopened
    | PullEdited
    | PullLabeled
    | PullUnlabeled
    | PullChecksChanged
    | PullMissed
    | ci_report.CiLookDue
)


def listen(ctx: HostedContext, event: Events) -> None:
    if not _may_matter(event):
        return
    if isinstance(event, PullLabeled) and _is_echo(ctx, event):
        # The tag has only just been pushed, so there is nothing to see yet.
        wait = timedelta(minutes=ctx.operator.ci.ciflow_wait_minutes)
        ci_report.look_at(ctx, event.number, ctx.now() + wait)
        return
    comment = ci_report.ci_comment(ctx, event.number)
    if isinstance(event, PullPushed) and _is_nobodys_concern(ctx, event, comment):
        watching.mark_examined(ctx, event.number)
        return
    pull = ctx.pull(event.number)
    if pull.open and kind_of(pull.branch) is BranchKind.BISECT:
        return  # a bisection looks after its own probes
    if not pull.open:
        watching.mark_examined(ctx, pull.number)
        return
    config, own = ctx.config.ci, is_own(ctx, pull)
    is_shown = config.comment == "all" or (own and config.comment == "own") or comment.comment is not None
    may_retry = own and config.retry_flaky
    if own or comment.comment or LABEL in map(str.lower, pull.labels):
        watching.watch(ctx, pull)
    watching.mark_examined(ctx, pull.number)
    if not (is_shown or may_retry) or (isinstance(event, PullChecksChanged) and event.sha != pull.head):
        return
    found = triage(ctx, pull)
    if may_retry and rerun_flaky_once(ctx, found):
        found = triage(ctx, pull)
    if is_shown:
        ci_report.publish(ctx, pull, comment, ci_report.report(ctx, pull, found))


def _is_nobodys_concern(ctx: HostedContext, event: PullPushed, comment: Sticky) -> bool:
    """Whether a push is to a person's PR that has no CI comment, gets none, and awaits no merge."""
    if event.is_from(OWN_PREFIX) or LABEL in map(str.lower, event.labels) or ctx.config.ci.comment == "all":
        return False
    return not watching.may_matter(ctx, event.number) or comment.comment is None


def _may_matter(event: Events) -> bool:
    if isinstance(event, PullEdited):
        return bool(event.old_base)
    return not isinstance(event, PullLabeled | PullUnlabeled) or bool(ciflow_labels([event.label or ""]))


def _is_echo(ctx: HostedContext, event: PullLabeled) -> bool:
    return event.is_from(OWN_PREFIX) and ctx.is_bot(event.sender)
