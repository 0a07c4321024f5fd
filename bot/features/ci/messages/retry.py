"""What `retry` says."""

from collections.abc import Sequence

from bot.core.markdown import bullets, code, count, link, paragraphs
from bot.features.ci.messages.ci import job_link
from bot.features.ci.rules.attempts import CiJob
from bot.forge.records import WorkflowRun

_MOST_LISTED = 30


def _listed(jobs: Sequence[CiJob]) -> str:
    return bullets(map(job_link, jobs), _MOST_LISTED)


def retried(head: str, started: Sequence[CiJob], notes: Sequence[str], dry_run: bool) -> str:
    verb = "Dry run: I would re-run" if dry_run else "Re-running"
    opening = f"{verb} {count(len(started), 'failed job')} of {code(head[:7])}:\n{_listed(started)}"
    return paragraphs(opening if started else "I re-ran nothing.", *notes)


def nothing_failed(head: str, pending: int) -> str:
    running = f", and {count(pending, 'job is', 'jobs are')} pending" if pending else ""
    return f"There is nothing to retry: no job of {code(head[:7])} has failed{running}."


def still_running(run: WorkflowRun, jobs: Sequence[CiJob]) -> str:
    return (
        f"{link(code(run.name), run.url)} is still running, and GitHub re-runs only a finished workflow. "
        f"Ask again when it ends, for:\n{_listed(jobs)}"
    )


def refused(run: WorkflowRun, reason: str) -> str:
    return f"I could not re-run {link(code(run.name), run.url)}. {reason}"


def out_of_reach(jobs: Sequence[CiJob], sees_actions: bool) -> str:
    cause = "These are not GitHub Actions jobs" if sees_actions else "I have no access to GitHub Actions here"
    return f"{cause}, so re-run them from their own pages:\n{_listed(jobs)}"


def closed(number: int) -> str:
    return f"#{number} is no longer open, so I re-ran nothing."
