"""Which checks a merge waits for, and which failures stop it."""

from collections.abc import Iterable, Mapping, Sequence

from bot.core.frozen import frozen
from bot.core.model import OWN_PREFIX
from bot.features.ci.rules.attempts import CiJob
from bot.features.ci.rules.triage import Failure, Triage, is_unstable
from bot.features.merge.rules.facts import ApprovalRule, BlockReason, MergeFacts, UnmetCondition, Waivers

_JUDGED_AFRESH = f"{OWN_PREFIX}release"  # so that a forged or stale status decides nothing


@frozen
class CiVerdict:
    unmet: tuple[UnmetCondition, ...] = ()
    failed: tuple[Failure, ...] = ()
    excused: tuple[Failure, ...] = ()
    ignored: tuple[Failure, ...] = ()
    optional: tuple[CiJob, ...] = ()  # not passed, and not needed


def judge_ci(facts: MergeFacts, rule: ApprovalRule, waivers: Waivers) -> CiVerdict:
    if waivers.force:
        return CiVerdict()
    ci = facts.ci or Triage(facts.pull.head, None)
    required = _required(ci, facts.branch.required_checks, rule.checks or ())
    own = [job for jobs in required.values() for job in jobs if job.is_own]
    needs_all = rule.checks is None and all(name.startswith(OWN_PREFIX) for name in required)
    counted = _counted(ci, required.values(), needs_all, facts.unstable) - set(own)
    pending = [
        *(job for job in ci.pending if job in counted),
        *(job for job in own if job.check.state == "pending"),
    ]
    failures = [each for each in ci.failures if each.job in counted]
    ignored = tuple(each for each in failures if each.job.full_name in waivers.ignored and not each.excused)
    excused = tuple(each for each in failures if each.excused)
    charged = [each.job for each in excused if each.job.full_name not in waivers.ignored]
    new = [each for each in failures if not each.excused and each not in ignored]
    failed = tuple(each for each in new if not each.undecided)
    found = {
        BlockReason.CHECKS_FAILED: _names(each.job for each in failed),
        BlockReason.OWN_STATUS_FAILED: _names(job for job in own if job.check.state == "failed"),
        BlockReason.TOO_MANY_EXCUSED: _names(charged) if len(charged) > waivers.most_excused else (),
        BlockReason.CHECKS_PENDING: _names(pending),
        BlockReason.CHECKS_UNDECIDED: _names(each.job for each in new if each.undecided),
        BlockReason.CHECKS_MISSING: tuple(name for name, jobs in required.items() if not jobs),
        BlockReason.CHECKS_AWAITED: _awaited(facts, rule, needs_all, required),
        BlockReason.LABELS_NEW: facts.new_labels,
        BlockReason.CIFLOW_SILENT: tuple(tag.rpartition("/")[0] for tag in ci.idle_tags),
    }
    unmet = [UnmetCondition(why, names) for why, names in found.items() if names]
    if needs_all and not counted:
        unmet.append(UnmetCondition(BlockReason.NO_CHECKS))
    optional = tuple(job for job in ci.jobs if job.check.state != "passed" and job not in counted)
    return CiVerdict(tuple(unmet), failed, excused, ignored, optional)


def _required(ci: Triage, by_branch: Sequence[str], by_rule: Sequence[str]) -> dict[str, list[CiJob]]:
    """The jobs behind each required check.

    A branch names its checks exactly. A rule may use `*`, or name a whole workflow.

    The bot's own statuses are not CI, so they count only where they are named as such.
    """

    def among(name: str) -> Sequence[CiJob]:
        return ci.own if name.startswith(OWN_PREFIX) else ci.jobs

    found = {name: [job for job in among(name) if job.name == name] for name in by_branch}
    for glob in by_rule:
        found[glob] = [job for job in among(glob) if job.matches(glob) or job.matches(f"{glob} / *")]
    found.pop(_JUDGED_AFRESH, None)
    return found


def _counted(
    ci: Triage, required: Iterable[list[CiJob]], needs_all: bool, unstable: Sequence[str]
) -> set[CiJob]:
    """The jobs whose results count.

    An unfinished job that is on hold or unstable is waited for only where it is required.
    """
    started = ci.jobs if needs_all else [job for jobs in ci.by_ciflow.values() for job in jobs]
    spared = {job for job in ci.pending if job.is_on_hold or is_unstable(job, unstable)}
    return {job for jobs in required for job in jobs} | (set(started) - spared)


def _awaited(
    facts: MergeFacts, rule: ApprovalRule, needs_all: bool, required: Mapping[str, list[CiJob]]
) -> tuple[str, ...]:
    """The names of the old head's jobs that would count, less those reported as required and missing."""
    before = Triage(facts.pull.head, None, pending=facts.awaited)
    named = _required(before, facts.branch.required_checks, rule.checks or ())
    partly_there = (jobs for name, jobs in named.items() if required[name])
    counted = _counted(before, partly_there, needs_all, facts.unstable)
    return _names(job for job in facts.awaited if job in counted)


def _names(jobs: Iterable[CiJob]) -> tuple[str, ...]:
    return tuple(dict.fromkeys(job.full_name for job in jobs))
