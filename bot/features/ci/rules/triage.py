"""Sorts a PR's failed jobs into those that it caused and those that it did not."""

import re
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import field
from datetime import datetime
from enum import Enum, StrEnum, auto
from itertools import chain

from bot.core import patterns
from bot.core.frozen import frozen
from bot.core.regexes import lazy_regex
from bot.features.ci.rules.attempts import CiJob, truly_failed, truly_passed

OUTPUT_SECONDS = 0.5  # for one `ci.flaky` pattern on one job's summary

_UNSTABLE = lazy_regex(r"(?<![a-z])unstable(?![a-z])", re.IGNORECASE)
_LINT_OR_BUILD = lazy_regex(r"lint|(?<![a-z])build(s|ing)?(?![a-z])", re.IGNORECASE)


class FailureClass(StrEnum):
    NEW = "new failure"
    BROKEN_TRUNK = "broken trunk"
    FLAKY = "flaky"
    UNSTABLE = "unstable"


class Evidence(Enum):
    FAILS_ON_MERGE_BASE = auto()
    FLIPPED_ON_BASE = auto()
    MATCHES_FLAKY_RULE = auto()
    CONFIGURED_UNSTABLE = auto()
    NAMED_UNSTABLE = auto()
    PASSES_ON_MERGE_BASE = auto()
    RUNNING_ON_MERGE_BASE = auto()
    NO_RESULT_ON_MERGE_BASE = auto()
    NEVER_RAN_ON_BASE = auto()
    NEVER_FLAKY = auto()
    FLAKY_RULE_STOPPED = auto()
    CUT_SHORT = auto()


_EXCUSES = {
    Evidence.FAILS_ON_MERGE_BASE: FailureClass.BROKEN_TRUNK,
    Evidence.FLIPPED_ON_BASE: FailureClass.FLAKY,
    Evidence.MATCHES_FLAKY_RULE: FailureClass.FLAKY,
    Evidence.CONFIGURED_UNSTABLE: FailureClass.UNSTABLE,
    Evidence.NAMED_UNSTABLE: FailureClass.UNSTABLE,
}


@frozen
class TriagePolicy:
    lately: datetime  # older attempts say nothing about flakiness
    flaky: Sequence[tuple[str, str | None]] = ()  # a job glob, and a pattern for its output
    never_flaky: Sequence[str] = ()
    unstable: Sequence[str] = ()


@frozen
class JobOnBase:
    """The same job on a commit of the base branch."""

    commit: str
    job: CiJob


@frozen
class Failure:
    job: CiJob
    evidence: Evidence
    seen: JobOnBase | None = None  # what the evidence points at
    rule: str | None = None  # the configured glob or pattern that matched

    @property
    def kind(self) -> FailureClass:
        return _EXCUSES.get(self.evidence, FailureClass.NEW)

    @property
    def excused(self) -> bool:
        return self.kind is not FailureClass.NEW

    @property
    def undecided(self) -> bool:
        """Whether it may yet turn out to be broken trunk."""
        return self.evidence is Evidence.RUNNING_ON_MERGE_BASE


@frozen
class Triage:
    head: str
    merge_base: str | None  # None: the PR shares no history with its base
    passed: tuple[CiJob, ...] = ()
    pending: tuple[CiJob, ...] = ()
    failures: tuple[Failure, ...] = ()
    own: tuple[CiJob, ...] = ()  # the `relbot/*` statuses, which are not CI and are in none of the above
    by_ciflow: Mapping[str, tuple[CiJob, ...]] = field(default_factory=dict)  # by tag
    idle_tags: tuple[str, ...] = ()  # called for by the PR's labels, and have started nothing at this head

    @property
    def jobs(self) -> tuple[CiJob, ...]:
        return (*self.passed, *self.pending, *(failure.job for failure in self.failures))

    def of_class(self, kind: FailureClass) -> list[Failure]:
        return [failure for failure in self.failures if failure.kind is kind]


def counterpart(candidates: Iterable[JobOnBase]) -> JobOnBase | None:
    """The one to go by, of a commit's jobs of one name. Trunk is broken only if none of them passes."""

    def rank(each: JobOnBase) -> tuple[bool, ...]:
        check = each.job.check
        return truly_passed(check), check.state == "pending", truly_failed(check)

    return max(candidates, key=rank, default=None)


def is_unstable(job: CiJob, globs: Sequence[str]) -> bool:
    return bool(_UNSTABLE.search(job.title)) or any(map(job.matches, globs))


def classify(
    job: CiJob, on_merge_base: JobOnBase | None, recent: Iterable[JobOnBase], policy: TriagePolicy
) -> Failure:
    """Decides whether a failure is new, broken trunk, flaky or unstable.

    `recent` is read only as far as needed, since each of its jobs costs requests.
    """
    if not truly_failed(job.check):
        return Failure(job, Evidence.CUT_SHORT)
    there = on_merge_base.job.check if on_merge_base else None
    unstable = _as_unstable(job, policy)
    if there and truly_failed(there) and not unstable:
        return Failure(job, Evidence.FAILS_ON_MERGE_BASE, on_merge_base)
    results = filter(_has_result, chain([on_merge_base] if on_merge_base else [], recent))
    nearest = next(results, None)
    never_flaky = _is_never_flaky(job, policy)
    flaky = None
    if nearest:
        if unstable:
            return unstable
        flaky = _as_flaky(job, [nearest] if never_flaky else chain([nearest], results), policy)
    if flaky and flaky.excused and not never_flaky:
        return flaky
    if there and there.state == "pending":
        return Failure(job, Evidence.RUNNING_ON_MERGE_BASE, on_merge_base)
    if flaky and not flaky.excused:
        return flaky
    if not nearest or flaky:
        return Failure(job, Evidence.NEVER_FLAKY if flaky else Evidence.NEVER_RAN_ON_BASE)
    if there and truly_passed(there):
        return Failure(job, Evidence.PASSES_ON_MERGE_BASE, on_merge_base)
    return Failure(job, Evidence.NO_RESULT_ON_MERGE_BASE)


def _has_result(base_job: JobOnBase) -> bool:
    return any(truly_failed(attempt) or truly_passed(attempt) for attempt in base_job.job.attempts)


def _as_unstable(job: CiJob, policy: TriagePolicy) -> Failure | None:
    for glob in filter(job.matches, policy.unstable):
        return Failure(job, Evidence.CONFIGURED_UNSTABLE, rule=glob)
    return Failure(job, Evidence.NAMED_UNSTABLE) if _UNSTABLE.search(job.title) else None


def _as_flaky(job: CiJob, base_jobs: Iterable[JobOnBase], policy: TriagePolicy) -> Failure | None:
    stopped = None
    for glob, output in (rule for rule in policy.flaky if job.matches(rule[0])):
        try:
            if output is None or patterns.is_found(output, job.check.summary, OUTPUT_SECONDS):
                return Failure(job, Evidence.MATCHES_FLAKY_RULE, rule=output or glob)
        except patterns.PatternStopped:
            stopped = Failure(job, Evidence.FLAKY_RULE_STOPPED, rule=output)
    flip = next((base_job for base_job in base_jobs if _flipped(base_job.job, policy.lately)), None)
    return Failure(job, Evidence.FLIPPED_ON_BASE, flip) if flip else stopped


def _is_never_flaky(job: CiJob, policy: TriagePolicy) -> bool:
    """Whether flakiness may never excuse the job, as for lint and builds.

    Only the last part of `linux-build / test (1, 2)` says what the job does.
    """
    step = re.sub(r"\(.*\)", "", job.name[:1000]).rpartition(" / ")[2]
    in_lint_workflow = job.run is not None and job.run.name.lower() in ("lint", "linter", "linting")
    return bool(_LINT_OR_BUILD.search(step)) or in_lint_workflow or any(map(job.matches, policy.never_flaky))


def _flipped(job: CiJob, since: datetime) -> bool:
    attempts = [each for each in job.attempts if each.at is None or each.at >= since]
    return any(map(truly_failed, attempts)) and any(map(truly_passed, attempts))
