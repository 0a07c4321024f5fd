"""Gathers what the release rules need to know about a change, and judges it."""

from collections.abc import Sequence
from dataclasses import astuple, replace

from bot.context import Context, HostedContext
from bot.core import globs
from bot.core.errors import Invalid
from bot.core.frozen import frozen
from bot.core.markdown import code
from bot.features.release.candidates import Candidate, landing_state_of
from bot.features.release.dependency_steps import dependency_steps
from bot.features.release.later_releases import later_releases
from bot.features.release.rules.eligibility import (
    ApplyResult,
    EligibilityFacts,
    Judgement,
    ReasonEvidence,
    ReleaseWindow,
    judge,
)
from bot.features.release.rules.links import issue_named, linked_issues
from bot.features.release.transplant import transplant
from bot.versions.releases import CATEGORIES, Category, Size

_MOST_ISSUES = 10


@frozen
class ReleaseReason:
    """What a person says of a change, with `-c` and `--fixes`."""

    category: Category | None = None
    fixes: str | None = None

    def over(self, earlier: "ReleaseReason") -> "ReleaseReason":
        return ReleaseReason(self.category or earlier.category, self.fixes or earlier.fixes)


def stated_reason(ctx: Context, category: Category | None, fixes: str | None) -> ReleaseReason:
    """Checks `-c` and `--fixes`, and makes a reason of them.

    On GitHub, an issue of this repository must exist. Any other link is taken as told.
    """
    if fixes is None:
        return ReleaseReason(category)
    named = issue_named(fixes, ctx.name)
    is_link = fixes.startswith(("https://", "http://"))
    if len(fixes.split()) != 1 or (isinstance(ctx, HostedContext) and not named and not is_link):
        raise Invalid(f"{code(fixes)} is not an issue. Give `--fixes` a number like `#123`, or a URL.")
    if (
        isinstance(ctx, HostedContext)
        and named
        and named.startswith("#")
        and ctx.forge.issue(int(named[1:])) is None
    ):
        raise Invalid(f"There is no issue {named} in {code(ctx.name)}.")
    return ReleaseReason(category, named or fixes)


def assess(
    ctx: Context,
    candidate: Candidate,
    window: ReleaseWindow,
    reason: ReleaseReason,
    fit: ApplyResult | None = None,
) -> Judgement:
    """Gathers the facts about a change, and judges it.

    Pass `fit` where the change has been tried on the branch already.
    """
    config, branch = ctx.config.release, window.branch
    if fit is None:
        fit = transplant(ctx, candidate, branch).fit if window.has_branch else ApplyResult()
    paths = [change.path for change in ctx.git.changes(candidate.before, candidate.after)]
    evidence = _reason(ctx, candidate, reason)
    if evidence.category == "security" and window.has_branch and not fit.is_there:
        from bot.features.release.security import with_advisories  # no other reason needs it

        evidence = with_advisories(ctx, candidate, branch, evidence)
    facts = EligibilityFacts(
        window,
        landing_state_of(ctx, candidate, branch),
        evidence,
        Size(*astuple(ctx.git.diffstat(candidate.before, candidate.after))),
        code=[path for path in paths if not any(globs.matches(glob, path) for glob in config.docs)],
        steps=[] if fit.is_there else dependency_steps(ctx, candidate, branch),
        fit=fit,
    )
    judgement = judge(facts, config.policy_for(window.version))
    if judgement.verdict == "not-eligible":
        return replace(judgement, facts=replace(facts, later=later_releases(ctx, candidate, facts)))
    return judgement


def _reason(ctx: Context, candidate: Candidate, reason: ReleaseReason) -> ReasonEvidence:
    """Finds why the release needs the change.

    A PR that is labelled a feature is one, whatever is claimed. Otherwise a claim comes before labels.
    """
    own = [label for pull in candidate.pulls for label in pull.labels]
    issues, of_issues = _issues(ctx, candidate, reason)
    labelled = _labelled(ctx, own, ["feature"])
    if not labelled and reason.category:
        return ReasonEvidence(reason.category, issues=issues)
    category, label = labelled or _labelled(ctx, [*own, *of_issues], CATEGORIES) or (None, None)
    return ReasonEvidence(category, label, issues)


def _labelled(
    ctx: Context, labels: Sequence[str], categories: Sequence[Category]
) -> tuple[Category, str] | None:
    present = {label.lower() for label in labels}
    mapped = ((each, label) for each in categories for label in getattr(ctx.config.release.reasons, each))
    return next(((category, label) for category, label in mapped if label.lower() in present), None)


def _issues(ctx: Context, candidate: Candidate, reason: ReleaseReason) -> tuple[list[str], list[str]]:
    """The linked issues that exist, and their labels."""
    texts = [*(pull.body for pull in candidate.pulls), *(commit.message for commit in candidate.commits)]
    named = [
        *filter(None, [reason.fixes]),
        *(each for text in texts for each in linked_issues(text, ctx.name)),
    ]
    issues: list[str] = []
    labels: list[str] = []
    for name in list(dict.fromkeys(named))[:_MOST_ISSUES]:
        if not isinstance(ctx, HostedContext) or not name.startswith("#"):
            issues.append(name)
        elif issue := ctx.forge.issue(int(name[1:])):
            issues.append(name)
            labels += issue.labels
    return issues, labels
