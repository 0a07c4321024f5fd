"""Reads a probe's verdict from its jobs, and works out which labels start a check."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace

from bot.config.schema import CIFLOW
from bot.core.markdown import clip, code, link
from bot.features.bisect.rules.search import Point, Result, Verdict
from bot.features.bisect.rules.state import Bisection
from bot.features.ci.rules.attempts import CiJob, truly_failed, truly_passed


def named(jobs: Iterable[CiJob], check: str) -> list[CiJob]:
    return [job for job in jobs if job.matches(check) or job.full_name == check]


def labels_for(
    check: str, seen: Iterable[CiJob], allowed: Sequence[str], on_pull: Sequence[str]
) -> list[str]:
    """The ciflow labels that start a check. `seen` is the jobs of the PR that is bisected.

    Those that started it there are known to. Else its workflow's name may be one; else all of the PR's go on.
    """
    by_lower = {label.lower(): label for label in allowed}
    jobs = named(seen, check)
    tags = [job.run.ref for job in jobs if job.run and job.run.ref and job.run.ref.startswith(CIFLOW)]
    if tags or (jobs and all(job.run for job in jobs)):
        wanted = [tag.rpartition("/")[0] for tag in tags]
    else:
        workflow = CIFLOW + check.partition(" / ")[0].lower()
        wanted = [workflow] if workflow in by_lower else list(on_pull)
    return [by_lower[label.lower()] for label in wanted if label.lower() in by_lower]


def with_result(
    state: Bisection, point: Point, jobs: Mapping[str, Sequence[CiJob]], excused: Sequence[CiJob]
) -> Bisection:
    """Adds a finished probe's result. `jobs` is by check, and the failures of the `excused` prove nothing.

    The ends choose the checks that count from then on: those that pass at the good end and fail at the bad.
    """
    verdicts = {check: _verdict(jobs[check], excused) for check in state.checks}
    is_first = all(result.point != point for result in state.results)
    passing, failing = (
        [check for check, said in verdicts.items() if said == each] for each in ("good", "bad")
    )
    if is_first and passing and point == Point(0, state.spans[0].good):
        state = replace(state, checks=tuple(passing), broken=tuple(c for c in verdicts if c not in passing))
    elif is_first and failing and point == Point(len(state.spans) - 1, state.spans[-1].bad):
        state = replace(state, checks=tuple(failing))
    unclear = [check for check in state.checks if verdicts[check] == "skip"]
    if failed := [job for check in state.checks for job in _failed(jobs[check], excused)]:
        result = Result(point, "bad", f"{_linked(failed[0])} fails.")
    elif unclear:
        result = Result(point, "skip", _why_unclear(unclear[0], jobs[unclear[0]], excused))
    else:
        result = Result(point, "good")
    return replace(state, results=(*state.results, result))


def _failed(jobs: Sequence[CiJob], excused: Sequence[CiJob]) -> list[CiJob]:
    return [job for job in jobs if truly_failed(job.check) and job not in excused]


def _verdict(jobs: Sequence[CiJob], excused: Sequence[CiJob]) -> Verdict:
    if _failed(jobs, excused):
        return "bad"
    has_passed = any(truly_passed(job.check) for job in jobs)
    return "good" if has_passed and all(job.check.state == "passed" for job in jobs) else "skip"


def _why_unclear(check: str, jobs: Sequence[CiJob], excused: Sequence[CiJob]) -> str:
    job = next((job for job in jobs if not truly_passed(job.check)), None)
    if job is None:
        return f"{code(clip(check, 120))} never ran."
    return f"{_linked(job)} {'is flaky' if job in excused else f'ended as {code(job.check.detail)}'}."


def _linked(job: CiJob) -> str:
    url = job.check.url
    return link(code(clip(job.title, 120)), url if url and len(url) <= 200 else None)
