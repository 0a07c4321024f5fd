"""The `relbot/pins` status: checks the pins, and the configuration, that a PR changes."""

from collections.abc import Sequence
from dataclasses import replace

from bot.context import HostedContext
from bot.core.events import PullEdited, PullMissed, PullOpened, PullPushed, PullReopened, TypedEvent
from bot.core.frozen import frozen
from bot.core.markdown import paragraphs
from bot.core.model import OWN_PREFIX, Finding, thread_lane
from bot.dependencies.messages import pin_check as say
from bot.features.pin_check.judging import judge, touches_pins
from bot.features.pin_check.messages import advisories_notice, advisories_status, holds_notice
from bot.forge.records import PullRequest
from bot.pulls.pull_heads import fetch_head
from bot.pulls.statuses import set_own_status
from bot.pulls.sticky import Sticky

STATUS = "relbot/pins"
_STALE_FOR = 60
_FIRST_DELAY = 300
_MOST_RETRIES = 8  # each waits twice as long: about a day in all


@frozen
class RetryDue(TypedEvent):
    """It is time to ask again a source that did not answer, or GitHub for a PR's new head."""

    NAME = "pins.retry"
    number: int
    sha: str
    tries: int


Events = PullOpened | PullReopened | PullPushed | PullEdited | PullMissed | RetryDue


def listen(ctx: HostedContext, event: Events) -> None:
    if isinstance(event, PullEdited) and not event.old_base:
        return
    if isinstance(event, PullOpened | PullPushed) and _is_about_other_files(ctx, event):
        return
    if isinstance(event, PullOpened) and (own := _sound_own_pull(ctx, event)):
        set_own_status(ctx, own, STATUS, "success", say.all_sound())
        return
    pull = _pull_at_event(ctx, event)
    if pull is None or not ctx.git.branch(pull.base):
        return
    fetch_head(ctx, pull)
    if isinstance(event, PullMissed) and not _lacks_status(ctx, pull):
        return
    findings = judge(ctx, pull)
    if findings is not None:
        _report(ctx, pull, event, findings)
    elif _may_have_complained(ctx, pull.base, event) and Sticky(ctx, pull.number, "pins").comment:
        _report(ctx, pull, event, [])


def _is_about_other_files(ctx: HostedContext, event: PullOpened | PullPushed) -> bool:
    """Whether git alone shows that neither the new head nor the old one touches a pin, as for most pushes."""
    if not (event.base and event.sha and ctx.git.branch(event.base)):
        return False
    if not ctx.git.resolve(event.sha) and ctx.pull_head(event.number) != event.sha:
        return False
    return not touches_pins(ctx, event.base, event.sha) and not _may_have_complained(ctx, event.base, event)


def _sound_own_pull(ctx: HostedContext, event: PullOpened) -> PullRequest | None:
    """A new PR of the bot's as its event shows it, if its pins pass. That spares asking GitHub for it."""
    if not (event.is_from(OWN_PREFIX) and ctx.is_bot(event.author) and event.base and event.sha):
        return None
    if not (ctx.git.branch(event.base) and ctx.git.branch(str(event.branch)) == event.sha):
        return None
    author, branch = str(event.author), str(event.branch)
    pull = PullRequest(event.number, "", "", None, author, branch, event.sha, event.base, labels=event.labels)
    findings = judge(ctx, pull)
    return pull if findings and all(each.result == "pass" for each in findings) else None


def _pull_at_event(ctx: HostedContext, event: Events) -> PullRequest | None:
    """The open PR, unless a later push, which has an event of its own, has moved its head.

    Just after a push, GitHub's API and the PR's ref may each still show the old head.
    """
    pull = ctx.pull(event.number)
    if not pull.open or not event.sha:
        return None
    if pull.head == event.sha or ctx.pull_head(pull.number) == event.sha:
        return replace(pull, head=event.sha)
    if ctx.queue and isinstance(event, PullPushed) and pull.head == event.before:
        _retry_later(ctx, RetryDue(pull.number, event.sha, 0), _STALE_FOR)
    return None


def _lacks_status(ctx: HostedContext, pull: PullRequest) -> bool:
    return touches_pins(ctx, pull.base, pull.head) and not any(
        check.name == STATUS and ctx.is_bot(check.author) for check in ctx.forge.checks(pull.head)
    )


def _may_have_complained(ctx: HostedContext, base: str, event: Events) -> bool:
    """Whether an earlier check may have left a comment. It spares most pushes a look at the comments."""
    if not isinstance(event, PullPushed):
        return not isinstance(event, PullOpened | PullMissed)
    earlier = event.before and ctx.git.resolve(event.before)
    return not earlier or touches_pins(ctx, base, earlier)


def _report(ctx: HostedContext, pull: PullRequest, event: Events, findings: Sequence[Finding]) -> None:
    failed = [finding for finding in findings if finding.result == "fail"]
    unknown = [finding for finding in findings if finding.result == "unknown"]
    tries = event.tries if isinstance(event, RetryDue) else 0
    notice = Sticky(ctx, pull.number, "pins")
    holds = holds_notice([finding for finding in findings if finding.rule == "hold"], ctx.command_prefix)
    exposures = [finding for finding in findings if finding.rule == "advisory"]
    holds = paragraphs(holds, advisories_notice(exposures))
    if failed:
        notice.show(paragraphs(say.complaint(failed, pull.head), holds))
        set_own_status(ctx, pull, STATUS, "failure", say.status_line(failed))
        return
    if holds:
        notice.show(holds)
    elif not isinstance(event, PullOpened) and notice.comment:
        notice.show(say.mended(unknown, pull.head))
    if not unknown:
        set_own_status(ctx, pull, STATUS, "success", advisories_status(exposures) or say.all_sound())
    elif tries >= _MOST_RETRIES or ctx.queue is None:
        set_own_status(ctx, pull, STATUS, "error", say.status_line(unknown))
    else:  # a job of its own, since waiting here would hold up the PR's commands
        if not tries:
            set_own_status(ctx, pull, STATUS, "pending", say.status_line(unknown))
        _retry_later(ctx, RetryDue(pull.number, pull.head, tries + 1), _FIRST_DELAY * 2**tries)


def _retry_later(ctx: HostedContext, retry: RetryDue, delay: float) -> None:
    job_id = f"{ctx.request.id.partition('+')[0]}+pins-{retry.tries}"
    ctx.later(retry, job_id=job_id, lane=thread_lane(ctx.name, retry.number), delay=delay)
