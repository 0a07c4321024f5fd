"""Gathers what CI says about a PR's head and, where something failed, about its base."""

from collections.abc import Iterator, Sequence
from datetime import timedelta

from bot.context import Context
from bot.errors import Outage, Rejected
from bot.forge.records import PullRequest, WorkflowRun
from bot.rules.attempts import OWN_STATUSES, CiJob, jobs_of
from bot.rules.triage import Failure, Policy, Sighting, Triage, classify
from bot.workflows import ciflow


def fetch_head(ctx: Context, pull: PullRequest) -> None:
    if not ctx.git.resolve(pull.head):
        ctx.mirror.pull_head(pull.number)
        if not ctx.git.resolve(pull.head):
            raise Outage(f"GitHub does not serve the head of #{pull.number} yet.", retry_after=5)


def triage(ctx: Context, pull: PullRequest) -> Triage:
    fetch_head(ctx, pull)
    merge_base = ctx.git.merge_base(ctx.tip(pull.base), pull.head)
    runs = _workflow_runs(ctx, pull.head)
    reported = jobs_of(ctx.hub.checks(pull.head), runs or [])
    own = [job for job in reported if job.check.kind == "status" and job.name.startswith(OWN_STATUSES)]
    jobs = [job for job in reported if job not in own]
    failed = [job for job in jobs if job.check.state == "failed"]
    by_ciflow = {}
    tags = ciflow.wanted_tags(ctx, pull.number, pull.labels) if runs is not None else []
    for tag in tags:
        if workflows := {run.name for run in runs or [] if run.ref == tag}:
            by_ciflow[tag] = tuple(job for job in jobs if job.run and job.run.name in workflows)
    return Triage(
        pull.head,
        merge_base,
        passed=tuple(job for job in jobs if job.check.state == "passed"),
        pending=tuple(job for job in jobs if job.check.state == "pending"),
        failures=_classified(ctx, pull.base, merge_base, failed) if failed else (),
        own=tuple(own),
        by_ciflow=by_ciflow,
        idle_tags=tuple(tag for tag in tags if tag not in by_ciflow),
    )


def _workflow_runs(ctx: Context, commit: str) -> list[WorkflowRun] | None:
    """None where Actions is off, or closed to the bot."""
    try:
        return ctx.hub.workflow_runs(commit)
    except Rejected as refusal:
        if refusal.status not in (403, 404):
            raise
        return None


def _classified(
    ctx: Context, base: str, merge_base: str | None, failed: Sequence[CiJob]
) -> tuple[Failure, ...]:
    config = ctx.config.ci
    policy = Policy(
        lately=ctx.now() - timedelta(days=config.history_days),
        flaky=[(rule.job, rule.output) for rule in config.flaky],
        never_flaky=config.never_flaky,
        unstable=config.unstable,
    )
    newest = ctx.git.log("--first-parent", f"--max-count={config.history_commits}", ctx.tip(base))
    recent = [commit.sha for commit in newest if commit.sha != merge_base]
    history = _BaseHistory(ctx)
    return tuple(
        classify(
            job,
            next(history.sightings(job, [merge_base] if merge_base else []), None),
            history.sightings(job, recent),
            policy,
        )
        for job in failed
    )


class _BaseHistory:
    """Each commit is asked about once, and only when a decision needs it."""

    def __init__(self, ctx: Context) -> None:
        self._ctx = ctx
        self._jobs: dict[str, list[CiJob]] = {}

    def sightings(self, job: CiJob, commits: Sequence[str]) -> Iterator[Sighting]:
        for commit in commits:
            yield from (Sighting(commit, same) for same in self._on(commit) if same.identity == job.identity)

    def _on(self, commit: str) -> list[CiJob]:
        if commit not in self._jobs:
            checks = self._ctx.hub.checks(commit)
            has_runs = any(check.kind == "run" for check in checks)
            runs = _workflow_runs(self._ctx, commit) if has_runs else None
            self._jobs[commit] = jobs_of(checks, runs or [])
        return self._jobs[commit]
