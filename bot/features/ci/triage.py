"""Gathers what CI says about a PR's head and, where something failed, about its base."""

from collections.abc import Sequence
from datetime import timedelta

from bot.context import HostedContext
from bot.features.ci.ci_history import BaseHistory, read_jobs, workflow_runs
from bot.features.ci.rules.attempts import CiJob
from bot.features.ci.rules.triage import Failure, Triage, TriagePolicy, classify, counterpart
from bot.forge.records import PullRequest
from bot.pulls import ciflow
from bot.pulls.pull_heads import fetch_head


def triage(ctx: HostedContext, pull: PullRequest) -> Triage:
    found = _done_in_job(ctx)[pull] = _read(ctx, pull)
    return found


def earlier_triage(ctx: HostedContext, pull: PullRequest) -> Triage | None:
    """What this job last found for the PR, if it has looked."""
    return _done_in_job(ctx).get(pull)


def _done_in_job(ctx: HostedContext) -> dict[PullRequest, Triage]:
    return ctx.once(Triage, dict)


def _read(ctx: HostedContext, pull: PullRequest) -> Triage:
    fetch_head(ctx, pull)
    merge_base = ctx.git.merge_base(ctx.tip(pull.base), pull.head)
    runs = workflow_runs(ctx, pull.head)
    reported = read_jobs(ctx, ctx.forge.checks(pull.head), runs)
    jobs = [job for job in reported if not job.is_own]
    failed = [job for job in jobs if job.check.state == "failed"]
    by_ciflow = {}
    tags = ciflow.wanted_tags(ctx, pull.number, pull.labels) if runs is not None else []
    for tag in tags:
        # A fork's branch may be named like the tag.
        if started := {run for run in runs or [] if run.ref == tag and not run.event.startswith("pull_")}:
            by_ciflow[tag] = tuple(job for job in jobs if job.run in started)
    return Triage(
        pull.head,
        merge_base,
        passed=tuple(job for job in jobs if job.check.state == "passed"),
        pending=tuple(job for job in jobs if job.check.state == "pending"),
        failures=classified(ctx, pull.base, merge_base, failed) if failed else (),
        own=tuple(job for job in reported if job.is_own),
        by_ciflow=by_ciflow,
        idle_tags=tuple(tag for tag in tags if tag not in by_ciflow),
    )


def classified(
    ctx: HostedContext, base: str, merge_base: str | None, failed: Sequence[CiJob]
) -> tuple[Failure, ...]:
    config = ctx.config.ci
    policy = TriagePolicy(
        lately=ctx.now() - timedelta(days=config.history_days),
        flaky=[(rule.job, rule.output) for rule in config.flaky],
        never_flaky=config.never_flaky,
        unstable=config.unstable,
    )
    newest = ctx.git.log("--first-parent", f"--max-count={config.history_commits}", ctx.tip(base))
    recent = [commit.sha for commit in newest if commit.sha != merge_base]
    history = BaseHistory(ctx, always_fresh=merge_base)
    return tuple(
        classify(
            job,
            counterpart(history.base_jobs(job, [merge_base] if merge_base else [])),
            history.base_jobs(job, recent),
            policy,
        )
        for job in failed
    )
