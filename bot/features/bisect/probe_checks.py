"""Collects the results of a round of probes from CI, and gives jobs that say nothing a second run."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from datetime import timedelta

from bot.context import HostedContext
from bot.core.frozen import frozen
from bot.features.bisect.rules.checks import named, with_result
from bot.features.bisect.rules.state import Bisection, Probe
from bot.features.ci.ci_history import read_jobs, workflow_runs
from bot.features.ci.rerun import by_run, rerun
from bot.features.ci.rules.attempts import CiJob, truly_failed
from bot.features.ci.rules.triage import Evidence, FailureClass
from bot.features.ci.triage import classified

START_WITHIN = timedelta(hours=1)  # for a check to appear, once nothing else runs


@frozen
class _Finished:
    jobs: Mapping[str, Sequence[CiJob]]  # by check
    excused: Sequence[CiJob] = ()
    is_superseded: bool = False  # CI cancelled it when the round's next probe was pushed


def jobs_on(ctx: HostedContext, sha: str) -> list[CiJob]:
    return [job for job in read_jobs(ctx, ctx.forge.checks(sha), workflow_runs(ctx, sha)) if not job.is_own]


def collect(ctx: HostedContext, state: Bisection) -> Bisection | None:
    """The state with the round's results, or None while CI is at work.

    CI that cancels a PR's older runs cannot take several probes a round, so the search goes on with one.
    """
    finished = {probe: found for probe in state.probes if (found := _finished(ctx, state, probe))}
    if len(finished) < len(state.probes):
        return None
    for probe, found in finished.items():
        if found.is_superseded:
            return replace(state, probes=(), width=1)
        state = with_result(state, probe.point, found.jobs, found.excused)
    return replace(state, probes=())


def _finished(ctx: HostedContext, state: Bisection, probe: Probe) -> _Finished | None:
    assert probe.sha
    assert probe.pushed_at
    every = jobs_on(ctx, probe.sha)
    jobs = {check: named(every, check) for check in state.checks}
    if not all(jobs.values()):
        if any(job.check.state == "pending" for job in every) or ctx.now() < probe.pushed_at + START_WITHIN:
            return None
        if probe.sha == state.tip and not ctx.git.changes(state.base, probe.sha):
            on_base = jobs_on(ctx, state.base)  # a filter on paths starts nothing for an empty change
            return _Finished({check: found or named(on_base, check) for check, found in jobs.items()})
    ours = list(dict.fromkeys(job for found in jobs.values() for job in found))
    if any(job.check.state == "pending" for job in ours):
        return None
    stopped = [job for job in ours if job.check.state == "failed" and not truly_failed(job.check)]
    if stopped and probe.sha != state.tip:
        return _Finished(jobs, is_superseded=True)
    failed = [job for job in ours if truly_failed(job.check)]
    # No merge base is given: after a bump has landed, the base fails just as a bad probe does.
    failures = classified(ctx, state.branch, None, failed) if failed else ()
    flaky = [failure for failure in failures if failure.kind is FailureClass.FLAKY]
    if _is_retried(ctx, [*stopped, *(failure.job for failure in flaky)]):
        return None
    # A rule on a job's output says that this very failure is noise, which a flaky job's need not be.
    outputs = {rule.output for rule in ctx.config.ci.flaky if rule.output}
    noise = [
        each.job for each in flaky if each.evidence is Evidence.MATCHES_FLAKY_RULE and each.rule in outputs
    ]
    return _Finished(jobs, noise)


def _is_retried(ctx: HostedContext, doubtful: Sequence[CiJob]) -> bool:
    """Re-runs the jobs that have run only once. True if one has started, or must wait for its workflow."""
    waiting = [
        run.state == "pending" or rerun(ctx, run, jobs[0] if len(jobs) == 1 else None) is None
        for run, jobs in by_run(job for job in doubtful if len(job.attempts) == 1).items()
    ]
    return any(waiting)
