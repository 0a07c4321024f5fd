"""Runs a job: a comment's commands, an event's listeners, or the sweep."""

from contextlib import nullcontext
from functools import partial
from typing import Protocol

from bot.context import HostedContext, Services
from bot.core.errors import Outage
from bot.core.events import SweepDue
from bot.core.model import CommandComment, Event, Job, Outcome, Request, Status, combined
from bot.dispatch import priority
from bot.dispatch.boundary import guarded, log
from bot.dispatch.comments import answer
from bot.dispatch.events import notify
from bot.pulls import watching

_MERGED = Outcome(Status.UNCHANGED, "Merged with a delayed job that will take the same look.")


class Sweep(Protocol):
    """Makes up for webhooks that were lost."""

    def takes(self, event: Event) -> bool:
        """Whether the event is one of the sweep's own."""

    def run(self, ctx: HostedContext, event: Event) -> Outcome:
        """Queues jobs for whatever was missed."""

    def remember(self, repo: str, event: Event) -> None:
        """Notes that the listeners have dealt with an event, so that the sweep does not repeat it."""


class Dispatcher:
    """The way in for every job. Only the service has a sweep."""

    def __init__(self, services: Services, sweep: Sweep | None = None) -> None:
        self._services = services
        self._sweep = sweep

    def run(self, job: Job) -> Outcome:
        """Runs the job. Raises only Outage, so that it is tried again; and not even that on its last try."""
        if self._services.queue is None:
            return self._run(job)
        with self._services.open(job.repo, Request(job.id, "event")) as ctx:
            is_sweep = isinstance(job.work, Event) and job.work.name == SweepDue.NAME
            try:
                priority.begin(ctx, job)
                if isinstance(job.work, Event):
                    _index(ctx, job.work)
                if is_sweep or not job.last_try:
                    priority.yield_if_low(ctx, job)
                return self._run(job)
            except Outage as outage:
                if job.last_try:  # the next sweep covers the same ground
                    return Outcome(Status.UNCHANGED if is_sweep else Status.FAILED, str(outage))
                if priority.merge_with_delayed(ctx, job):
                    return _MERGED
                raise

    def _run(self, job: Job) -> Outcome:
        work, sweep = job.work, self._sweep
        if isinstance(work, CommandComment):
            with self._services.open(job.repo, Request(job.id, "comment", work.author, work)) as ctx:
                return answer(ctx, work, self._services.flood, may_wait=not job.last_try)
        if sweep and sweep.takes(work):
            return combined([self._run_sweep(sweep, job, work), self._notify(job, work)])
        outcome = self._notify(job, work)
        if sweep and outcome.status in (Status.DONE, Status.UNCHANGED, Status.WAITING):
            sweep.remember(job.repo, work)
        return outcome

    def _notify(self, job: Job, event: Event) -> Outcome:
        # The fix of an invalid configuration needs its statuses, tags and merge like any other PR.
        with (
            self._services.open(job.repo, Request(job.id, "event")) as opened,
            opened.mending() if event.number else nullcontext(opened) as ctx,
        ):
            return notify(ctx, event, self._services.review_flood, may_wait=not job.last_try)

    def _run_sweep(self, sweep: Sweep, job: Job, event: Event) -> Outcome:
        with self._services.open(job.repo, Request(job.id, "event")) as ctx:
            outcome = guarded(partial(sweep.run, ctx, event), job.id, may_wait=not job.last_try)
        if outcome.status.exit_code:
            log.warning("sweep: %s", outcome.message)
        return outcome


def _index(ctx: HostedContext, event: Event) -> None:
    """Notes what a PR's event says. It comes before the listeners look, so no check falls in between."""
    if event.name.startswith("pull_request.") and event.number:
        watching.forget_seen(ctx, event.number)
        if event.sha:
            watching.add_heads(ctx, [(event.sha, event.number)])
        watching.mark_if_revert(ctx, event.number, event.data.get("branch"), event.data.get("author"))
