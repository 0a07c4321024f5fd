"""May a change go into a release? Six rules over plain facts. Their evidence is plain text."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import field, replace
from datetime import UTC, datetime
from typing import Literal

from bot.core.frozen import frozen
from bot.core.model import Finding
from bot.versions import ordering
from bot.versions.releases import (
    Category,
    ReleasePolicy,
    ReleaseRule,
    ReleaseVersion,
    RuleResult,
    Size,
    VersionStep,
)
from bot.versions.values import Value

Verdict = Literal["eligible", "manager-call", "needs-information", "not-eligible"]

# Weightiest first.
_VERDICTS: dict[RuleResult, Verdict] = {
    "fail": "not-eligible",
    "unknown": "needs-information",
    "review": "manager-call",
    "pass": "eligible",
}
_MOST_PATHS = 5


@frozen
class ReleaseWindow:
    version: ReleaseVersion
    branch: str
    has_branch: bool
    tag: str | None  # of this version or a later one of its series, if there is one
    cutoff: datetime | None
    now: datetime
    next_patch: ReleaseVersion | None = None  # the first after it that is not tagged


@frozen
class LandingState:
    """What became of a change on the default branch."""

    state: Literal["landed", "not-landed", "reverted", "release-only"]
    branch: str
    commit: str = ""  # that landed it, or that reverted it


@frozen
class ReasonEvidence:
    category: Category | None = None
    label: str | None = None  # that gave the category, where nobody stated it
    issues: Sequence[str] = ()
    advisories: Sequence[tuple[str, str]] = ()  # for `security`: each dependency with an id that it leaves
    unasked: str | None = None  # why those are not known


@frozen
class DependencyStep:
    """A dependency's step from what the release branch pins. `old` is None where that pins nothing."""

    name: str
    old: Value | None
    new: Value
    upstream: Size | None = None
    unmeasured: str = "it has no git source"
    is_outage: bool = False
    smaller: str | None = None  # the newest upstream release in the branch's own minor series
    takes_commit: bool = False  # the branch pins it by a commit, so `--ref` can move it

    @property
    def is_still(self) -> bool:
        return self.old is not None and self.old.agrees_with(self.new) and str(self.old) == str(self.new)

    @property
    def version_step(self) -> VersionStep | None:
        old, new = (minor_series(value.version if value else None) for value in (self.old, self.new))
        if old is None or new is None or old == new:
            return None
        return "minor" if old[0] == new[0] else "major"


@frozen
class ApplyResult:
    """What came of applying a change to the release branch."""

    conflicts: Sequence[str] = ()
    obstacle: str | None = None  # why the branch's pins cannot be moved, in Markdown
    is_there: bool = False


@frozen
class LaterReleases:
    """Where a change is, or will be, apart from the release that it is judged for."""

    shipped: str | None = None  # the tag of a later series that has it
    upcoming: ReleaseVersion | None = None  # the first that can have it
    is_on_default: bool = False


@frozen
class EligibilityFacts:
    window: ReleaseWindow
    landing_state: LandingState
    reason: ReasonEvidence
    size: Size
    code: Sequence[str] = ()  # the changed paths that are not documentation
    steps: Sequence[DependencyStep] = ()
    fit: ApplyResult = field(default_factory=ApplyResult)
    later: LaterReleases = field(default_factory=LaterReleases)  # looked up only for a change that fails


@frozen
class Judgement:
    facts: EligibilityFacts
    findings: tuple[Finding, ...]

    @property
    def verdict(self) -> Verdict:
        return _VERDICTS[_weightiest(finding.result for finding in self.findings)]

    @property
    def deciding(self) -> list[Finding]:
        """The findings that the verdict comes from. Empty where all pass."""
        return [
            each for each in self.findings if each.result != "pass" and _VERDICTS[each.result] == self.verdict
        ]

    @property
    def blocking(self) -> list[Finding]:
        """The findings that only an override gets past."""
        return [finding for finding in self.findings if finding.result in ("fail", "unknown")]


RuleAnswer = tuple[RuleResult, str]


def minor_series(version: str | None) -> tuple[int, int] | None:
    parsed = ordering.parse(version) if version else None
    return (parsed.major, parsed.minor) if parsed else None


def _open(facts: EligibilityFacts, _: ReleasePolicy) -> RuleAnswer:
    window = facts.window
    if not window.has_branch:
        return "fail", f"There is no branch {window.branch}."
    if window.tag:
        return "fail", f"{window.tag} is already tagged."
    if window.cutoff is None:
        return "pass", f"{window.version} is not tagged yet, and has no cut-off."
    when = f"{window.cutoff.astimezone(UTC):%Y-%m-%d %H:%M} UTC"
    if window.now > window.cutoff:
        return "fail", f"The cut-off for {window.version} passed on {when}."
    return "pass", f"{window.version} is open until its cut-off, {when}."


def _landed(facts: EligibilityFacts, _: ReleasePolicy) -> RuleAnswer:
    branch, commit = facts.landing_state.branch, facts.landing_state.commit[:7]
    answers: dict[str, RuleAnswer] = {
        "landed": ("pass", f"It landed on {branch} as {commit}."),
        "not-landed": ("unknown", f"It has not landed on {branch}."),
        "reverted": ("fail", f"It was reverted on {branch}{f' by {commit}' if commit else ''}."),
        "release-only": ("pass", "It is made for the release branch alone."),
    }
    return answers[facts.landing_state.state]


def _reason(facts: EligibilityFacts, policy: ReleasePolicy) -> RuleAnswer:
    reason = facts.reason
    if reason.category is None:
        return "unknown", "No reason is given, by -c or by a label."
    given = f"The reason is {reason.category}" + (f" (label: {reason.label})" if reason.label else "")
    if reason.category == "feature":
        return "fail", f"{given}, and a release branch takes no features."
    if reason.category == "docs" and facts.code:
        return "fail", f"{given}, but it changes code: {_some(facts.code)}."
    if reason.category == "security":
        return _security(facts, given)
    if reason.issues:
        return "pass", f"{given}, for {_some(reason.issues)}."
    if reason.category in policy.needs_issue:
        return "unknown", f"{given}, which needs a linked issue."
    return "pass", f"{given}."


def _security(facts: EligibilityFacts, given: str) -> RuleAnswer:
    reason = facts.reason
    if reason.advisories:
        return (
            "pass",
            f"{given}: it fixes {_some(list(dict.fromkeys(each for _, each in reason.advisories)))}.",
        )
    if facts.fit.is_there or not facts.window.has_branch:
        return "pass", f"{given}."
    if reason.unasked:
        return "unknown", f"{given}, which I could not confirm. {reason.unasked}"
    return "fail", f"{given}, but it takes no dependency of {facts.window.branch} out of a known advisory."


def _size(facts: EligibilityFacts, policy: ReleasePolicy) -> RuleAnswer:
    if policy.size.admits(facts.size):
        return "pass", f"{facts.size}."
    return "review", f"{facts.size}, over the limit of {policy.size}."


def _dependency(facts: EligibilityFacts, policy: ReleasePolicy) -> RuleAnswer:
    if facts.fit.is_there:
        return "pass", "It would move nothing on the release branch."
    fixing = {name for name, _ in facts.reason.advisories}
    answers = [(_fixing_step if step.name in fixing else _step)(step, policy) for step in facts.steps]
    evidence = " ".join(dict.fromkeys(text for _, text in answers))
    return _weightiest(result for result, _ in answers), evidence or "It moves no dependency."


def _step(step: DependencyStep, policy: ReleasePolicy) -> RuleAnswer:
    if step.old is None:
        return "review", f"The release branch has no pin of {step.name} to measure {step.new} from."
    if step.is_still:
        return "pass", f"The release branch already has {step.name} {step.new}."
    moved = f"{step.name} {step.old} to {step.new}"
    if step.version_step:
        measured = f" (upstream: {step.upstream})" if step.upstream else ""
        return policy.version_steps[step.version_step], f"{moved} is a {step.version_step} step{measured}."
    if step.upstream is None:
        may_leap = step.is_outage and not (step.old.version and step.new.version)
        return "unknown" if may_leap else "review", f"{moved} cannot be measured: {step.unmeasured}."
    if policy.upstream_size.admits(step.upstream):
        return "pass", f"{moved} is small (upstream: {step.upstream})."
    return "review", f"{moved} is over the limit of {policy.upstream_size} (upstream: {step.upstream})."


def _fixing_step(step: DependencyStep, policy: ReleasePolicy) -> RuleAnswer:
    """A security fix passes as a patch step. Whatever else would fail is left to a manager."""
    if step.old and step.old.version and step.new.version and not (step.version_step or step.is_still):
        return "pass", f"{step.name} {step.old} to {step.new} is a patch step that fixes an advisory."
    result, evidence = _step(step, policy)
    return "review" if result == "fail" else result, evidence


def _applies(facts: EligibilityFacts, _: ReleasePolicy) -> RuleAnswer:
    fit, branch = facts.fit, facts.window.branch
    if not facts.window.has_branch:
        return "unknown", "There is no branch to try it on."
    if fit.obstacle:
        return "review", f"The bump cannot be made on the pins of {branch}."
    if fit.conflicts:
        return "review", f"It conflicts with {branch} in {_some(fit.conflicts)}."
    return "pass", f"It is already on {branch}." if fit.is_there else f"It applies cleanly to {branch}."


_RULES: dict[ReleaseRule, Callable[[EligibilityFacts, ReleasePolicy], RuleAnswer]] = {
    "open": _open,
    "landed": _landed,
    "reason": _reason,
    "size": _size,
    "dependency": _dependency,
    "applies": _applies,
}


def judge(facts: EligibilityFacts, policy: ReleasePolicy) -> Judgement:
    findings = tuple(
        _as_configured(Finding(rule, *check(facts, policy)), policy.instead.get(rule))
        for rule, check in _RULES.items()
    )
    return Judgement(facts, findings)


def _as_configured(finding: Finding, instead: RuleResult | None) -> Finding:
    if instead is None or finding.result in ("pass", instead):
        return finding
    return replace(finding, result=instead, reason=f"{finding.reason} This project counts that as {instead}.")


def weightiest_verdict(verdicts: Iterable[str | None]) -> Verdict | None:
    given = set(verdicts)
    return next((verdict for verdict in _VERDICTS.values() if verdict in given), None)


def _weightiest(results: Iterable[RuleResult]) -> RuleResult:
    return min(results, key=list(_VERDICTS).index, default="pass")


def _some(items: Sequence[str]) -> str:
    more = len(items) - _MOST_PATHS
    return ", ".join(items[:_MOST_PATHS]) + (f" and {more:,} more" if more > 0 else "")
