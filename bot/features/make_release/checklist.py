"""What must hold before a commit is tagged. Each check gives the findings of one row."""

from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor

from bot.context import Context, HostedContext
from bot.core.errors import Refused
from bot.core.markdown import code, count
from bot.core.model import Finding
from bot.dependencies.pin_check import check_pins
from bot.dependencies.pinned import read_pins
from bot.features.ci.ci_history import read_jobs, workflow_runs
from bot.features.ci.rules.attempts import truly_passed
from bot.features.make_release.edits import version_places
from bot.features.make_release.messages.checklist import listed, pull
from bot.features.make_release.plan import ReleasePlan
from bot.features.release.release_audit import audit_release
from bot.features.release.tracking import find_milestone

_THREADS = 8


def checklist(ctx: Context, plan: ReleasePlan, commit: str) -> tuple[Finding, ...]:
    return tuple(finding for check in _CHECKS for finding in check(ctx, plan, commit))


def blocking(ctx: Context, findings: tuple[Finding, ...]) -> list[Finding]:
    """The findings that stop a tag. What is unknown stops it on GitHub, but not on a clone."""
    return [each for each in findings if each.result == "fail" or (each.result == "unknown" and ctx.hosted)]


def _ci(ctx: Context, plan: ReleasePlan, commit: str) -> Iterator[Finding]:
    if not isinstance(ctx, HostedContext):
        yield Finding("ci", "unknown", "A clone cannot see CI.")
        return
    reported = read_jobs(ctx, ctx.forge.checks(commit), workflow_runs(ctx, commit))
    jobs = [job for job in reported if not job.is_own and not any(map(job.matches, ctx.config.ci.unstable))]
    failed, pending = (
        [code(job.full_name) for job in jobs if job.check.state == state] for state in ("failed", "pending")
    )
    if failed:
        yield Finding("ci", "fail", f"Failed on {commit[:12]}: {listed(failed)}.")
    elif pending:
        yield Finding("ci", "unknown", f"Still running on {commit[:12]}: {listed(pending)}.")
    elif passed := sum(truly_passed(job.check) for job in jobs):
        yield Finding("ci", "pass", f"{count(passed, 'job')} passed on {commit[:12]}.")
    else:
        yield Finding("ci", "unknown", f"No CI has run on {commit[:12]}.")


def _milestone_and_reverts(ctx: Context, plan: ReleasePlan, commit: str) -> Iterator[Finding]:
    audited = audit_release(ctx, str(plan.version)).findings
    unpicked, stale = (
        [each.reason for each in audited if each.rule == rule] for rule in ("picked", "reverted")
    )
    yield _milestone(ctx, plan, unpicked)
    clean = f"Nothing on {code(plan.branch)} was reverted on {code(ctx.default_branch)}."
    yield Finding("reverted", "fail", f"{listed(stale)}.") if stale else Finding("reverted", "pass", clean)


def _milestone(ctx: Context, plan: ReleasePlan, unpicked: list[str]) -> Finding:
    if not isinstance(ctx, HostedContext):
        return Finding("milestone", "unknown", "A clone cannot see milestones.")
    if (milestone := find_milestone(ctx, plan.version)) is None:
        return Finding("milestone", "pass", f"There is no milestone {code(plan.version)}.")
    still_open = [pull(each) for each in ctx.forge.issues(milestone=milestone.number) if each.is_pull]
    faults = {"Still open": still_open, "Not picked": unpicked}
    if reason := " ".join(f"{fault}: {listed(pulls)}." for fault, pulls in faults.items() if pulls):
        return Finding("milestone", "fail", reason)
    return Finding("milestone", "pass", f"{code(milestone.title)} has no open or unpicked PR.")


def _pins(ctx: Context, plan: ReleasePlan, commit: str) -> Iterator[Finding]:
    read = read_pins(ctx, commit, ctx.config_on(plan.branch).dependencies)
    pinned = [{name: each} for name, each in read.items() if each.places]
    with ThreadPoolExecutor(_THREADS, "checklist") as pool:
        checked = pool.map(lambda one: check_pins(ctx, one), pinned)
        found = [each for findings in checked for each in findings if each.rule == "exists"]
    missing, unasked = (
        [each.reason for each in found if each.result == kind] for kind in ("fail", "unknown")
    )
    total = count(len(found), "pinned version")
    if missing:
        yield Finding("pins", "fail", f"{listed([reason.rstrip('.') for reason in missing])}.")
    elif unasked:
        yield Finding("pins", "unknown", f"{len(unasked):,} of {total} could not be looked up. {unasked[0]}")
    else:
        yield Finding("pins", "pass", f"Found {total} upstream." if found else "No pin has a source to ask.")


def _advisories(ctx: Context, plan: ReleasePlan, commit: str) -> Iterator[Finding]:
    if ctx.config.advisories:
        from bot.dependencies.advisories.changes import release_finding

        yield release_finding(ctx, plan.branch, commit)


def _version(ctx: Context, plan: ReleasePlan, commit: str) -> Iterator[Finding]:
    try:
        places = version_places(ctx, commit)
    except Refused as unreadable:
        yield Finding("version", "fail", str(unreadable))
        return
    said = [(place.path, version) for place in places for version in place.versions]
    wrong = [(path, version) for path, version in said if version != str(plan.version)]
    evidence = listed([f"{code(path)} says {code(version)}" for path, version in wrong or said])
    if wrong:
        mend = code(f"{ctx.command_prefix} release cut {plan.version}")
        yield Finding("version", "fail", f"{evidence}, not {plan.version}. {mend} proposes the edit.")
    else:
        none = "I found no version file. If there is one, set `release.version_file`."
        yield Finding("version", "pass", f"{evidence}." if said else none)


_CHECKS = (_ci, _milestone_and_reverts, _pins, _advisories, _version)
