"""Which advisories a change fixes, and which it brings in."""

from collections.abc import Sequence
from dataclasses import dataclass

from bot.context import Project
from bot.core.errors import Failed, Invalid
from bot.core.model import Finding
from bot.dependencies.advisories import messages as say
from bot.dependencies.advisories.advisor import Advisor, Assessment
from bot.dependencies.advisories.holdings import Holding, holding_of, holdings_in
from bot.dependencies.pinned import Pinned
from bot.osv.records import Advisory
from bot.versions.values import Value

Touched = list[tuple[Holding, Advisory]]


@dataclass(frozen=True)
class AdvisoryChanges:
    """`fixed` has the old holdings, and `brought` the new ones. Ignored advisories are never `brought`."""

    fixed: Touched
    brought: Touched
    unchecked: Sequence[Assessment]

    @property
    def fixed_lines(self) -> list[str]:
        return _lines(self.fixed, "in")

    @property
    def warnings(self) -> list[str]:
        return [f"This brings in {line}" for line in _lines(self.brought, "with")]


def _lines(touched: Touched, joint: str) -> list[str]:
    worst_first = sorted(touched, key=lambda pair: pair[1].severity.rank)
    lines = (say.line(each, joint, holding.name, str(holding)) for holding, each in worst_first)
    return list(dict.fromkeys(lines))


def compare(project: Project, before: str, after: str, *, onto: str | None = None) -> AdvisoryChanges:
    """Compares two trees. With `onto`, the new versions are measured against what that branch holds."""
    was, now = project.once(("changed holdings", before, after), lambda: _changed(project, before, after))
    gone, new = _without(was, now), _without(now, was)
    if onto and project.tip(onto) != before:
        # A version may have moved to one that another file had already, which then is its new one.
        merged = {each.name for each in gone} - {each.name for each in new}
        new += [each for each in now if each.name in merged]
        names = {each.name for each in new}
        gone = _without(holdings_in(project, project.tip(onto), project.config_on(onto), names=names), now)
    advisor = Advisor(project)
    assessed = advisor.assess([*gone, *new]) if gone or new else []
    old_side, new_side = assessed[: len(gone)], assessed[len(gone) :]
    unchecked = [each for each in assessed if each.unchecked]
    unsure = {each.holding.name for each in new_side if each.unchecked}
    return AdvisoryChanges(
        [pair for pair in _only_in(old_side, new_side) if pair[0].name not in unsure],
        [pair for pair in _only_in(new_side, old_side) if not advisor.ignoring(pair[1])],
        unchecked,
    )


def _changed(project: Project, before: str, after: str) -> list[list[Holding]]:
    """What each tree holds in the files that differ."""
    paths = {change.path for change in project.git.changes(before, after)}
    return [holdings_in(project, each, project.config_at(each), paths=paths) for each in (before, after)]


def _without(ours: Sequence[Holding], theirs: Sequence[Holding]) -> list[Holding]:
    excluded = set(theirs)
    return [each for each in ours if each not in excluded]


def _only_in(ours: Sequence[Assessment], theirs: Sequence[Assessment]) -> Touched:
    shared = {(each.holding.name, advisory) for each in theirs for advisory in each.advisories}
    every = ((each.holding, advisory) for each in ours for advisory in each.advisories)
    return [(holding, advisory) for holding, advisory in every if (holding.name, advisory) not in shared]


def remarks(project: Project, before: str, after: str) -> tuple[str, list[str]]:
    """A paragraph on what a change fixes, and its warnings. A source that is down stops no change."""
    try:
        changes = compare(project, before, after)
    except (Failed, Invalid) as failure:
        return "", [say.not_compared(str(failure))]
    doubts = [say.not_compared(str(each.unchecked)) for each in changes.unchecked if each.is_outage]
    return say.fixes(changes.fixed_lines), [*changes.warnings, *doubts[:1]]


def notes(project: Project, before: str, after: str) -> str | None:
    """Lists what a release fixes. Notes are published, so an outage stops them rather than shortens them."""
    return say.fixed_in_release(compare(project, before, after).fixed_lines)


def release_finding(project: Project, branch: str, commit: str) -> Finding:
    """The row of a release's checklist. An advisory stops the release until it is fixed or ignored."""
    advisor = Advisor(project)
    try:
        assessed = advisor.assess(holdings_in(project, commit, project.config_on(branch)))
    except Failed as failure:
        return Finding("advisories", "unknown", str(failure))
    live = [(each.holding, one) for each in assessed for one in each.advisories if not advisor.ignoring(one)]
    if live:
        live.sort(key=lambda pair: pair[1].severity.rank)
        return Finding("advisories", "fail", say.exposed([(one, each.name, str(each)) for each, one in live]))
    if outage := next((each.unchecked for each in assessed if each.is_outage), None):
        return Finding("advisories", "unknown", outage)
    return Finding(
        "advisories", "pass", say.clean(len({each.holding.name for each in assessed if each.unchecked}))
    )


def malware(project: Project, pinned: Pinned, variants: Sequence[str], value: Value) -> str | None:
    """Objects to a version that is known to be malicious, as in "2.0 is ..."."""
    advisor, holdings = Advisor(project), [holding_of(project, pinned, each, value) for each in variants]
    found = (advisory for each in advisor.assess(holdings) for advisory in each.advisories)
    bad = next((each for each in found if each.is_malware and not advisor.ignoring(each)), None)
    return say.malicious(bad) if bad else None
