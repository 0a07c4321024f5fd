"""Decides how far back to look, and how fast to follow up."""

from collections.abc import Callable, Iterable, Sequence
from datetime import UTC, datetime, timedelta
from functools import partial
from threading import Lock
from typing import Protocol

from bot.context import Context, Services
from bot.core.model import CommandComment, Event, Job, Outcome, Request, Status, combined, thread_lane
from bot.dispatch import run_job
from bot.dispatch.boundary import guarded, log
from bot.features import listener_registry
from bot.forge.records import PullRequest
from bot.intake.comments import comment_job
from bot.intake.sweep import comments, tags

OLDEST = timedelta(days=1)
OVERLAP = timedelta(minutes=2)  # GitHub's lists lag, and its clock is not ours
# Following up one PR costs a few requests, so a backlog is spread out: 30 at once, then 360 an hour.
SPACING = timedelta(seconds=10)
BURST = 30

_MOST_REMEMBERED = 10_000
_NOTHING = Outcome(Status.UNCHANGED, "")


class Marks(Protocol):
    """Moments that all workers share, in seconds since 1970."""

    def mark(self, name: str) -> float:
        """The first to ask sets it to now."""

    def advance(self, name: str, at: float) -> None:
        """Never moves it back."""


class Sweeper:
    """Stands before the dispatcher, and so sees which webhooks this process was sent."""

    def __init__(self, services: Services, marks: Marks) -> None:
        self._services = services
        self._marks = marks
        self._lock = Lock()
        self._heard: dict[tuple[str, int, datetime], None] = {}  # updates of PRs, oldest first

    def run(self, job: Job) -> Outcome:
        """Runs any job, as `run_job` does."""
        event = job.work
        if not isinstance(event, Event):
            return run_job(self._services, job)
        if event.name == "sweep.reviews":
            return self._within(job, partial(_sweep_reviews, event))
        if event.name == "sweep":
            return combined([self._within(job, partial(self._sweep, event)), run_job(self._services, job)])
        outcome = run_job(self._services, job)
        if outcome.status in (Status.DONE, Status.UNCHANGED, Status.WAITING):
            self._remember(job.repo, event)
        return outcome

    def _within(self, job: Job, work: Callable[[Context], Outcome]) -> Outcome:
        with self._services.open(job.repo, Request(job.id, "event")) as ctx:
            outcome = guarded(partial(work, ctx), job.id, may_wait=not job.last_try)
        if outcome.status.exit_code:
            log.warning("sweep: %s", outcome.message)
        return outcome

    def _remember(self, repo: str, event: Event) -> None:
        if event.name.startswith("pull_request.") and event.number and event.data.get("at"):
            with self._lock:
                self._heard[repo, event.number, datetime.fromisoformat(event.data["at"])] = None
                if len(self._heard) > _MOST_REMEMBERED:
                    del self._heard[next(iter(self._heard))]

    def _moment(self, name: str, ctx: Context) -> datetime:
        return datetime.fromtimestamp(self._marks.mark(f"{name} {ctx.name.lower()}"), UTC)

    def _advance(self, name: str, ctx: Context, to: datetime) -> None:
        self._marks.advance(f"{name} {ctx.name.lower()}", to.timestamp())

    def _sweep(self, event: Event, ctx: Context) -> Outcome:
        """Moves its mark last, so the next sweep makes up for one that fails or is paused."""
        now, last = ctx.now(), self._moment("swept", ctx)
        limits = [now - OLDEST, self._moment("first swept", ctx) - OVERLAP]
        if first_start := event.data.get("first_start"):
            limits.append(datetime.fromisoformat(first_start))
        if ctx.operator.is_paused(ctx.name):
            return _NOTHING
        since = max(*limits, last - OVERLAP).replace(microsecond=0)
        found = list(comments.unanswered(ctx, ctx.hub.recent_comments(since), since))
        pulls = ctx.hub.recent_pulls(since)
        if found or pulls:
            if ctx.paused:
                return _NOTHING
            earliest = max(filter(None, [*limits, ctx.hub.access().installed_at]))
            _queue(ctx, (each for each in found if datetime.fromisoformat(each.created_at) >= earliest))
            self._follow_up(ctx, [pull for pull in pulls if _updated(pull) >= earliest], earliest, last)
        self._advance("swept", ctx, now)
        return _NOTHING

    def _follow_up(
        self, ctx: Context, pulls: Sequence[PullRequest], earliest: datetime, last: datetime
    ) -> None:
        """Once for each PR and update time. Whatever the PR's jobs find, they do not come round again."""
        now, out_of_step = ctx.now(), tags.out_of_step(ctx, pulls)
        busy_until = max(now, self._moment("sweep busy until", ctx))
        for pull in pulls:
            updated = _updated(pull)
            if updated >= last:  # the others had their turn in the last sweep, and their ids are taken
                busy_until = min(busy_until + SPACING, now + OLDEST)
            wait = max(timedelta(), busy_until - now - BURST * SPACING)
            is_unheard = (ctx.name, pull.number, updated) not in self._heard
            called_for = {
                "ciflow.missed": pull.number in out_of_step,
                "sweep.pull": is_unheard and "sweep.pull" in listener_registry.wanted(),
                "sweep.reviews": True,
            }
            for name in filter(called_for.get, called_for):
                ctx.later(
                    Event(name, pull.number, sha=pull.head, data={"earliest": earliest.isoformat()}),
                    job_id=f"{name}-{ctx.name.lower()}-{pull.number}-{updated.timestamp():.0f}",
                    lane=thread_lane(ctx.name, pull.number),
                    delay=wait.total_seconds(),
                )
        self._advance("sweep busy until", ctx, busy_until)


def _updated(pull: PullRequest) -> datetime:
    assert pull.updated_at is not None  # only a local branch has none
    return pull.updated_at


def _sweep_reviews(event: Event, ctx: Context) -> Outcome:
    """GitHub lists reviews only by PR."""
    assert event.number is not None
    earliest = max(datetime.fromisoformat(event.data["earliest"]), ctx.now() - OLDEST)
    if _queue(ctx, comments.in_reviews(ctx, event.number, earliest)):
        again, lane = f"{ctx.request.id}-again", thread_lane(ctx.name, event.number)
        ctx.later(event, job_id=again, lane=lane, delay=comments.MERGE_GRACE.total_seconds())
    return _NOTHING


def _queue(ctx: Context, found: Iterable[CommandComment]) -> list[CommandComment]:
    """Returns those that are left for later. A comment that was delivered has taken its job id already."""
    assert ctx.queue is not None
    left = []
    for comment in found:
        if comments.is_too_early(comment, ctx.now()):
            left.append(comment)
        else:
            ctx.queue.put(comment_job(ctx.name, comment))
    return left
