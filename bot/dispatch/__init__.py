"""Parse, authorise, run, reply: every way in ends here."""

from bot.context import Services
from bot.core.model import CommandComment, Job, Outcome, Request
from bot.dispatch.comments import answer
from bot.dispatch.events import notify


def run_job(services: Services, job: Job) -> Outcome:
    """Raises only Outage, so that the job is tried again; and not even that on its last try."""
    work = job.work
    if isinstance(work, CommandComment):
        with services.open(job.repo, Request(job.id, "comment", work.author, work)) as ctx:
            return answer(ctx, work, services.flood, may_wait=not job.last_try)
    with services.open(job.repo, Request(job.id, "event")) as ctx:
        return notify(ctx, work, services.review_flood, may_wait=not job.last_try)
