"""The text of a PR's CI comment, and the later looks that no event would prompt."""

from datetime import datetime, timedelta

from bot.context import HostedContext
from bot.core.events import TypedEvent
from bot.core.frozen import frozen
from bot.core.model import thread_lane
from bot.features.ci.messages import ci as say
from bot.features.ci.rules.triage import Triage
from bot.forge.records import PullRequest
from bot.pulls import ciflow, watching
from bot.pulls.sticky import Sticky

_MERGE_BASE_POLL = timedelta(minutes=10)
_LONGEST_POLL = timedelta(hours=12)


@frozen
class CiLookDue(TypedEvent):
    """It is time for a look at a PR's CI that no webhook would prompt."""

    NAME = "ci.look"
    number: int


@frozen
class Report:
    text: str
    is_news: bool  # worth a comment that nobody asked for
    next_look: datetime | None


def ci_comment(ctx: HostedContext, number: int) -> Sticky:
    return Sticky(ctx, number, "ci")


def report(ctx: HostedContext, pull: PullRequest, found: Triage) -> Report:
    now, minutes = ctx.now(), ctx.config.ci.ciflow_wait_minutes
    due = {tag: since + timedelta(minutes=minutes) for tag, since in _idle_since(ctx, pull, found).items()}
    overdue = [tag for tag in due if due[tag] <= now]
    pushed = ciflow.existing_tags(ctx, pull.number) if overdue else {}
    warnings = [
        say.started_nothing(tag, minutes) if pushed.get(tag) == pull.head else say.not_tagged(tag)
        for tag in overdue
    ]
    looks = [moment for moment in due.values() if moment > now]
    if _awaits_merge_base(found, now):
        poll = _MERGE_BASE_POLL.total_seconds()
        looks.append(now + timedelta(seconds=poll - now.timestamp() % poll))  # so that looks coincide
    awaited = [tag for tag in due if tag not in overdue]
    text = say.report(found, pull, awaited, warnings, ctx.command_prefix)
    return Report(text, bool(found.jobs or warnings), min(looks, default=None))


def publish(ctx: HostedContext, pull: PullRequest, comment: Sticky, news: Report) -> None:
    if news.is_news or comment.comment or ctx.request.comment:
        watching.watch(ctx, pull)
        comment.show(news.text)
    if news.next_look and pull.open:
        look_at(ctx, pull.number, news.next_look)


def look_at(ctx: HostedContext, number: int, moment: datetime) -> None:
    """Queues a later look at a PR's CI.

    Looks that fall due in the same ten seconds are one job, at the end of them.
    """
    if ctx.queue is not None:
        due = int(moment.timestamp()) // 10 * 10 + 10
        ctx.later(
            CiLookDue(number),
            job_id=f"{CiLookDue.NAME}-{thread_lane(ctx.name, number)}-{due}",
            lane=thread_lane(ctx.name, number),
            delay=max(0.0, due - ctx.now().timestamp()),
        )


def _awaits_merge_base(found: Triage, now: datetime) -> bool:
    """Whether a failure waits on a job of the merge base.

    That is polled, since the base's own check events name no PR.
    """
    return any(
        failure.undecided and now - (failure.job.check.at or now) < _LONGEST_POLL
        for failure in found.failures
    )


def _idle_since(ctx: HostedContext, pull: PullRequest, found: Triage) -> dict[str, datetime]:
    """Estimates since when each idle ciflow tag has been there.

    Git does not record when a tag was pushed: it follows the later of the label and the head.
    """
    if not found.idle_tags or not pull.open:
        return {}
    events = ctx.forge.timeline(pull.number)
    committed = ctx.git.commit(pull.head).committed
    first_check = min(filter(None, (job.attempts[0].at for job in found.jobs)), default=None)
    head_times = [
        pull.created_at,
        first_check,
        committed if committed <= ctx.now() + timedelta(minutes=1) else None,  # its author chose that date
        *(event.at for event in events if event.name in ("head_ref_force_pushed", "reopened")),
    ]
    labeled = {
        f"{event.label}/{pull.number}".lower(): event.at for event in events if event.name == "labeled"
    }
    return {
        tag: max(filter(None, [*head_times, labeled.get(tag.lower())]), default=ctx.now())
        for tag in found.idle_tags
    }
