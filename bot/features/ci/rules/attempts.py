"""Groups what CI reported on one commit into jobs, each with its attempts."""

import math
import re
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import replace
from fnmatch import fnmatchcase

from bot.core.frozen import frozen
from bot.core.model import OWN_PREFIX
from bot.forge.records import Check, WorkflowRun

_CUT_SHORT = ("cancelled", "stale", "action_required")


@frozen
class CiJob:
    """A check's attempts on one commit, oldest first. Two workflows may each have a job of one name."""

    attempts: tuple[Check, ...]
    run: WorkflowRun | None = None  # of the newest attempt; None outside GitHub Actions
    is_whole_run: bool = False  # it stands for a workflow run that its jobs do not account for
    qualifier: str = ""  # what tells it from the commit's other jobs of the same name

    @property
    def check(self) -> Check:
        """The newest attempt, which alone decides the job's state."""
        return self.attempts[-1]

    @property
    def name(self) -> str:
        """The job's name, as branch protection knows it."""
        return self.check.name

    @property
    def title(self) -> str:
        """The job's name after its workflow's. Other jobs may share it."""
        return f"{self.run.name} / {self.name}" if self.run and not self.is_whole_run else self.name

    @property
    def full_name(self) -> str:
        return f"{self.title} ({self.qualifier})" if self.qualifier else self.title

    @property
    def identity(self) -> tuple[object, ...]:
        """A key that is equal for the job's counterparts on another commit, whatever started them."""
        author = self.check.author if self.check.kind == "run" else None
        return self.check.kind, _workflow(self.run) if self.run else author, self.name

    @property
    def is_on_hold(self) -> bool:
        """Whether it waits for a person. CircleCI says so only in its status's description."""
        is_said = self.check.kind == "status" and "on hold" in self.check.summary.lower()
        return self.check.state == "pending" and (self.check.detail == "waiting" or is_said)

    @property
    def is_own(self) -> bool:
        """Whether it is one of the bot's verdicts, rather than CI."""
        return self.check.kind == "status" and self.name.startswith(OWN_PREFIX)

    def matches(self, glob: str) -> bool:
        """Whether the job's name fits a glob. Only `*` is special: job names are full of brackets."""
        pattern = re.sub(r"[?\[]", r"[\g<0>]", glob.lower())
        return any(fnmatchcase(name.lower(), pattern) for name in (self.name, self.title))


def truly_failed(check: Check) -> bool:
    """Whether it ran and failed, as opposed to being stopped."""
    return check.state == "failed" and check.detail not in _CUT_SHORT


def truly_passed(check: Check) -> bool:
    return check.state == "passed" and check.detail != "skipped"


def jobs_of(checks: Sequence[Check], runs: Sequence[WorkflowRun]) -> list[CiJob]:
    """Groups checks into jobs. A job of Actions is known by its name, workflow, event and ref."""
    replaced = [run for run in runs if _gave_way(run, runs, checks)]
    newest_runs = {_trigger(run): run for run in sorted(runs, key=lambda run: run.id) if run not in replaced}
    by_suite = {run.suite: run for run in runs if run.suite is not None}
    namesakes: dict[tuple[object, ...], list[Check]] = defaultdict(list)
    for check in sorted(checks, key=lambda check: check.id):
        run = by_suite.get(check.suite or -1)
        if not (run and check.detail == "cancelled" and newest_runs.get(_trigger(run)) is not run):
            namesakes[check.kind, check.suite, check.name].append(check)
    grouped: dict[object, list[Check]] = defaultdict(list)
    for (kind, suite, name), group in namesakes.items():
        run = by_suite.get(group[0].suite or -1)
        for place, attempts in enumerate(_twins(group, run) if run else [group]):
            grouped[kind, _trigger(run) if run else suite, name, place] += attempts
    jobs = [CiJob(each, by_suite.get(each[-1].suite or -1)) for each in map(_attempts, grouped.values())]
    of_run: dict[WorkflowRun | None, list[CiJob]] = defaultdict(list)
    for job in jobs:
        of_run[job.run].append(job)
    for run in newest_runs.values():
        jobs += filter(None, [_hidden_failure(run, of_run[run]) or _whole_run(run, of_run[run])])
    return sorted(_qualified(jobs), key=lambda job: job.full_name.lower())


def _workflow(run: WorkflowRun) -> int | str:
    return run.workflow_id or run.name


def _trigger(run: WorkflowRun) -> tuple[object, ...]:
    """A key that is equal for runs of which the newer takes the older's place."""
    return _workflow(run), run.event, run.ref


def _gave_way(run: WorkflowRun, runs: Sequence[WorkflowRun], checks: Sequence[Check]) -> bool:
    """Whether a `push` run was cancelled for the PR's own run, as a shared `concurrency` group does.

    Never the other way round: only the PR's run tests the merge with the base.
    """
    if (run.event, run.detail) != ("push", "cancelled"):
        return False
    cancelled = {each.name for each in checks if each.suite == run.suite and each.detail == "cancelled"}
    return any(
        not any(each.suite == other.suite and each.name in cancelled for each in checks if _is_skipped(each))
        for other in runs
        if _trigger(other) == (_workflow(run), "pull_request", run.ref)
        if other.id > run.id and not _is_skipped(other)
    )


def _is_skipped(check_or_run: Check | WorkflowRun) -> bool:
    return check_or_run.detail == "skipped"


def _twins(checks: Sequence[Check], run: WorkflowRun) -> list[list[Check]]:
    """Splits a run's checks of one name into jobs. GitHub does not say which attempt a check is of.

    Checks are separate jobs if they ran side by side, or if they outnumber the run's attempts.
    """
    first, *later = checks
    side_by_side = 1 + sum(_overlaps(first, other) for other in later)
    width = max(side_by_side, 1 if run.state == "passed" else math.ceil(len(checks) / run.attempt))
    if len(checks) == width * run.attempt:
        return [list(checks[place::width]) for place in range(width)]
    jobs = [[check] for check in checks[:width]]
    for check in checks[width:]:  # only some were run again, and those will be the failures
        min(jobs, key=lambda job: (job[-1].state != "failed", len(job))).append(check)
    return jobs


def _overlaps(first: Check, other: Check) -> bool:
    if first.state == "pending":
        return True
    is_copy = (first.at, first.ended) == (other.at, other.ended)  # a new attempt copies what it keeps
    return bool(first.ended and other.at and other.at < first.ended) and not is_copy


def _attempts(checks: Sequence[Check]) -> tuple[Check, ...]:
    """Orders a job's attempts. A later run that skipped the job, as on a new label, changes no result."""
    ordered = sorted(checks, key=lambda check: check.id)
    ran = [check for check in ordered if check.detail != "skipped"]
    return tuple(ran if ran and ran[-1].suite != ordered[-1].suite else ordered)


def _qualified(jobs: Sequence[CiJob]) -> list[CiJob]:
    """Gives each job of Actions that shares its title what sets it apart, as in `CI / test (push)`."""
    by_title: dict[str, list[CiJob]] = defaultdict(list)
    for job in jobs:
        by_title[job.title].append(job)
    named = []
    for group in by_title.values():
        traits = [(run.path.rpartition("/")[2], run.event, run.ref) for job in group if (run := job.run)]
        if len(traits) < len(group) or len(group) == 1:
            named += group
            continue
        differing = [at for at, column in enumerate(zip(*traits, strict=True)) if len(set(column)) > 1]
        for place, (job, own) in enumerate(zip(group, traits, strict=True)):
            twin = f"job {traits[: place + 1].count(own)}" if traits.count(own) > 1 else None
            words = filter(None, [*(own[at] for at in differing), twin])
            named.append(replace(job, qualifier=", ".join(words)))
    return named


def _hidden_failure(run: WorkflowRun, jobs: Sequence[CiJob]) -> CiJob | None:
    """The failed twin that was taken for an earlier attempt, where nothing else explains a failed run."""
    if run.state != "failed" or any(job.check.state != "passed" for job in jobs):
        return None
    failed = [each for job in jobs for each in job.attempts if each.suite == run.suite and truly_failed(each)]
    return CiJob((max(failed, key=lambda check: check.id),), run) if failed else None


def _whole_run(run: WorkflowRun, jobs: Sequence[CiJob]) -> CiJob | None:
    """A job that stands for a workflow run, where its own jobs do not show its state.

    A run has no checks while it awaits approval or if it cannot start, and none pending between stages.
    """
    states = {job.check.state for job in jobs}
    state = "pending" if run.detail == "action_required" else run.state
    if state == "passed" or state in states or (state == "failed" and "pending" in states):
        return None
    check = Check("run", run.id, run.name, state, run.detail, run.url, "", run.created_at, run.suite)
    return CiJob((check,), run, is_whole_run=True)
