"""What stands between a PR and its merge, each with what to do about it."""

from collections.abc import Iterable

from bot.core.markdown import bullets, clip, code, paragraphs, series
from bot.core.model import Finding
from bot.features.ci.messages.ci import failure_line, job_link
from bot.features.merge.messages.merge_queue import ACTIONS_TOKEN
from bot.features.merge.rules import approval
from bot.features.merge.rules.decision import Decision
from bot.features.merge.rules.facts import BlockReason, Reviewer, UnmetCondition

_MOST_NAMED = 10
_SENTENCES = {
    BlockReason.LANDED: "{landed}",
    BlockReason.CONFIG_INVALID: "Until `.github/relbot.yaml` is valid again, I merge only my reverts and PRs "
    "that change that file.\n\n{config_mistake}",
    BlockReason.PROBES: "It holds the probes of a bisection, and is never merged.",
    BlockReason.DRAFT: "It is a draft. Mark it ready for review.",
    BlockReason.STACKED: "It is stacked on another PR. Land that one first, or use the stack's own tool.",
    BlockReason.MERGE_QUEUE: ACTIONS_TOKEN,
    BlockReason.CONFLICT: "It conflicts with {base}. {resolve}",
    BlockReason.UNKNOWN_REQUESTER: "I opened this PR, but my signed record of who asked for it does not "
    "verify, so I "
    "cannot tell whose approval counts. Close it and ask for it again, or merge it by hand.",
    BlockReason.UNCOVERED: "No one merge rule covers every changed file. The nearest{rule} leaves out "
    "{names}.",
    BlockReason.UNAPPROVED: "It needs an approval of {head} from {approvers}.{near_misses}",
    BlockReason.CHANGES_REQUESTED: "{names} requested changes. That stands until they approve, or it is "
    "dismissed.",
    BlockReason.HELD: "It bumps {names} to a version that is held. `unhold` lifts the hold.",
    BlockReason.NOT_ALLOWED: "It bumps {names} to a version outside `allowed`.",
    BlockReason.INELIGIBLE: "It may not go into {base}.\n\n{ineligible}",
    BlockReason.DEPENDENCY_CYCLE: "`Depends-On` forms a cycle: {chain}. Remove one of those lines.",
    BlockReason.DEPENDENCY_UNKNOWN: "`Depends-On` names {names}, which is no `OWNER/NAME#N` that I can see.",
    BlockReason.DEPENDENCY_CLOSED: "It depends on {names}, which was closed without landing, or was "
    "reverted.",
    BlockReason.DEPENDENCY_OPEN: "{names} must land first (`Depends-On`).",
    BlockReason.BLOCKING_ISSUE: "{issues} must be closed: until then only reverts and `merge -f` go through.",
    BlockReason.PINS_FAILED: "The check of pins fails. Push a fix; only `merge -f` goes past it.\n{findings}",
    BlockReason.PINS_HELD: "It pins a held version. `unhold` lifts the hold.\n{findings}",
    BlockReason.PINS_UNVERIFIED: "The check of pins must finish, and I keep asking. If a source will never "
    "answer, mend its address or its credentials; only `merge -f` goes past it.\n{findings}",
    BlockReason.CHECKS_FAILED: "CI failed. Fix it, run it again ({retry}) or go past it "
    "({ignore}).\n{failures}",
    BlockReason.OWN_STATUS_FAILED: "The required {names} failed. Its description says what to mend.",
    BlockReason.TOO_MANY_EXCUSED: "There are more unrelated failures than `merge.max_excused` allows: "
    "{names}. "
    "Rebase, or go past them with {ignore}.",
    BlockReason.CHECKS_PENDING: "{names} must finish.",
    BlockReason.CHECKS_UNDECIDED: "{names} failed, but is still running on the merge base, which may "
    "excuse it.",
    BlockReason.CHECKS_MISSING: "The required {names} has not reported.",
    BlockReason.CHECKS_AWAITED: "{names} ran before the rebase, and must report on the new head too.",
    BlockReason.CIFLOW_SILENT: "{names} has started nothing yet. To go without it, remove that label.",
    BlockReason.LABELS_NEW: "The CI that {names} starts needs a moment to appear.",
    BlockReason.NO_CHECKS: "No check has reported yet.",
}


def _some(items: Iterable[str], conjunction: str = "and") -> str:
    listed = list(items)
    if len(listed) > _MOST_NAMED:
        listed[_MOST_NAMED:] = [f"{len(listed) - _MOST_NAMED:,} more"]
    return series(listed, conjunction)


def _near_miss(reviewer: Reviewer, decision: Decision) -> str:
    facts, who = decision.facts, code(reviewer.login)
    if reviewer.login.lower() in facts.pushers:
        return f" {who} pushed to this PR, so their approval does not count."
    if approval.is_interested(reviewer, facts):
        return f" {who} asked for this PR, so their approval does not count."
    if not approval.may_approve(reviewer, decision.rule):
        return f" {who} approved, but is not one of those."
    return f" {who} approved {code((reviewer.commit or 'another commit')[:7])}, before a later push."


def _sentence(unmet: UnmetCondition, decision: Decision, prefix: str) -> str:
    facts, names = decision.facts, [code(clip(subject, 200)) for subject in unmet.subjects]
    approving = [each for each in facts.reviewers if each.approves][:_MOST_NAMED]
    failures = bullets(map(failure_line, decision.ci.failed), _MOST_NAMED)
    return _SENTENCES[unmet.why].format(
        names=_some(names),
        chain=" → ".join(names),
        issues=_some(f"#{number}" for number in unmet.subjects),
        approvers=_some(names, "or") or "someone with write access",
        near_misses="".join(_near_miss(each, decision) for each in approving),
        rule=f", {code(decision.rule.name)}," if decision.rule.name else "",
        head=code(facts.pull.head[:7]),
        base=code(facts.pull.base),
        resolve=facts.rebuild or "Resolve the conflicts and push.",
        ineligible=facts.ineligible,
        failures=failures,
        findings=bullets((each.replace("\n", "\n  ") for each in unmet.subjects), _MOST_NAMED),
        config_mistake=facts.config_mistake,
        landed=already_landed(facts.landed_in or ""),
        retry=code(f"{prefix} retry"),
        ignore=code(f"{prefix} merge -i"),
    )


def already_landed(commit: str) -> str:
    return f"Already landed: {commit} has this PR's changes, so there is nothing to merge."


def findings(decision: Decision, prefix: str) -> tuple[Finding, ...]:
    return tuple(
        Finding(each.why, "unknown" if each.can_wait else "fail", _sentence(each, decision, prefix))
        for each in decision.unmet
    )


def unmet(decision: Decision, prefix: str) -> str:
    """Lists the unmet conditions. Those that need a person come first."""
    ordered = sorted(decision.unmet, key=lambda each: each.can_wait)
    return bullets(_sentence(each, decision, prefix).replace("\n", "\n  ") for each in ordered)


def set_aside(decision: Decision) -> str:
    """What was not green, and why that does not stop the merge."""
    ci = decision.ci
    return paragraphs(
        f"Excused:\n{bullets(map(failure_line, ci.excused), 25)}" if ci.excused else None,
        f"Ignored, by `-i`: {_some(job_link(each.job) for each in ci.ignored)}." if ci.ignored else None,
        f"Not passed, and not required: {_some(map(job_link, ci.optional))}." if ci.optional else None,
    )
