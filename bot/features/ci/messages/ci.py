"""The CI comment. It holds no time of day, so that it is edited only when CI's state changes."""

from collections.abc import Sequence

from bot.core.markdown import bullets, clip, code, codes, count, details, link, paragraphs, series
from bot.features.ci.rules.attempts import CiJob
from bot.features.ci.rules.triage import OUTPUT_SECONDS, Evidence, Failure, FailureClass, Triage
from bot.forge.records import PullRequest

_MOST_LISTED = 25
_CUT_SHORT = {"cancelled": "it was cancelled", "stale": "GitHub gave up waiting for it"}
_EVIDENCE = {
    Evidence.FAILS_ON_MERGE_BASE: "it also fails on the merge base, {commit}",
    Evidence.FLIPPED_ON_BASE: "it both failed and passed on {commit} of the base branch",
    Evidence.MATCHES_FLAKY_RULE: "it matches the `ci.flaky` rule {rule}",
    Evidence.CONFIGURED_UNSTABLE: "`ci.unstable` lists {rule}",
    Evidence.NAMED_UNSTABLE: "it is named unstable",
    Evidence.PASSES_ON_MERGE_BASE: "it passes on the merge base, {commit}",
    Evidence.RUNNING_ON_MERGE_BASE: "it is still running on the merge base, {commit}",
    Evidence.NO_RESULT_ON_MERGE_BASE: "it has no result on the merge base, and has not been flaky",
    Evidence.NEVER_RAN_ON_BASE: "it did not run on the base, so nothing can excuse it",
    Evidence.FLAKY_RULE_STOPPED: (
        f"the `ci.flaky` rule {{rule}} was stopped at its limit ({OUTPUT_SECONDS:g} s, or its memory), "
        "so it excuses nothing"
    ),
    Evidence.NEVER_FLAKY: "it looks flaky, which never excuses a lint, build or `ci.never_flaky` job",
}


def job_link(job: CiJob) -> str:
    return link(code(clip(job.full_name, 200)), job.check.url)


def evidence(failure: Failure) -> str:
    if failure.evidence is Evidence.CUT_SHORT:
        return _CUT_SHORT.get(failure.job.check.detail, "it needs someone to act")
    if failure.job.check.detail == "startup_failure" and not failure.excused:
        return "the workflow could not start"
    seen = failure.seen
    commit = link(code(seen.commit[:7]), seen.job.check.url) if seen else ""
    return _EVIDENCE[failure.evidence].format(commit=commit, rule=code(failure.rule))


def failure_line(failure: Failure) -> str:
    return f"{job_link(failure.job)}: {failure.kind}; {evidence(failure)}"


def headline(found: Triage) -> str:
    new = len(found.of_class(FailureClass.NEW))
    unrelated = len(found.failures) - new
    parts = [
        count(new, "new failure") if new else None,
        count(unrelated, "unrelated failure") if unrelated else None,
        f"{len(found.pending):,} pending" if found.pending else None,
        f"{len(found.passed):,} passed" if found.passed else None,
    ]
    return ", ".join(filter(None, parts)) or "no checks have reported yet"


def see_comment(found: Triage, url: str | None, is_kept_current: bool) -> str:
    freshness = "I keep it current" if is_kept_current else "ask again to refresh it"
    return f"CI on {code(found.head[:7])}: {headline(found)}. See {link('the report', url)}; {freshness}."


def report(
    found: Triage, pull: PullRequest, awaited_tags: Sequence[str], warnings: Sequence[str], prefix: str
) -> str:
    merge_base = (
        f"merge base {code(found.merge_base[:7])} on" if found.merge_base else "no history shared with"
    )
    advice = {
        FailureClass.BROKEN_TRUNK: f"Once {code(pull.base)} is fixed, rebase: {code(f'{prefix} rebase')}",
        FailureClass.FLAKY: f"To run failed jobs again: {code(f'{prefix} retry')}",
    }
    return paragraphs(
        f"### CI: {headline(found)}",
        f"Head {code(found.head[:7])}, {merge_base} {code(pull.base)}.",
        *(_section(kind, found.of_class(kind), advice.get(kind)) for kind in FailureClass),
        *warnings,
        f"Waiting for {codes(awaited_tags)} to start CI." if awaited_tags else None,
        _pending(found.pending),
    )


def _section(kind: FailureClass, failures: Sequence[Failure], advice: str | None) -> str | None:
    if not failures:
        return None
    title = "New failures" if kind is FailureClass.NEW else kind.capitalize()
    return paragraphs(f"**{title}**\n{bullets(map(_entry, failures), _MOST_LISTED)}", advice)


def _entry(failure: Failure) -> str:
    said = failure.job.check.summary.strip().partition("\n")[0]
    output = f" It said: {code(clip(said, 120))}" if said else ""
    return f"{job_link(failure.job)}: {evidence(failure)}.{output}"


def _pending(jobs: Sequence[CiJob]) -> str | None:
    """Lists the pending jobs that need explaining. A list of all would change with every job that starts."""
    notable = [f"{job_link(job)}: {series(notes)}" for job in jobs if (notes := _pending_notes(job))]
    return details("About the pending jobs", bullets(notable, _MOST_LISTED, fold=False)) if notable else None


def _pending_notes(job: CiJob) -> list[str]:
    is_rerun = len(job.attempts) > 1 and job.attempts[-2].state == "failed"
    notes = {
        "on hold": job.is_on_hold,
        "awaiting a maintainer's approval": job.check.detail == "action_required",
        "running again after a failure": is_rerun,
    }
    return [note for note, applies in notes.items() if applies]


def started_nothing(tag: str, minutes: int) -> str:
    pattern = f"{tag.rpartition('/')[0]}/*"
    return (
        f"**The tag {code(tag)} has started nothing** in {count(minutes, 'minute')}. Check that a workflow "
        f"runs on pushes of the tags {code(pattern)}, and that my token may start workflows."
    )


def not_tagged(tag: str) -> str:
    return (
        f"**{code(tag.rpartition('/')[0])} has started nothing**: the tag {code(tag)} is not at this head. "
        "It may be waiting for someone with write access to approve this commit."
    )
