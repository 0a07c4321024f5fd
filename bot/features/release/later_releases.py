"""Where else a change can be had, when it cannot go into the release that was asked for."""

from collections.abc import Sequence

from bot.context import Project
from bot.dependencies.pinned import read_pins
from bot.features.release.candidates import Candidate
from bot.features.release.releases import Releases
from bot.features.release.rules.eligibility import DependencyStep, EligibilityFacts, LaterReleases
from bot.features.release.transplant import pinned_values
from bot.history.reverted import holds
from bot.versions.releases import ReleaseVersion


def later_releases(project: Project, candidate: Candidate, facts: EligibilityFacts) -> LaterReleases:
    releases, asked = Releases(project), facts.window.version

    def has_it(name: str, commit: str) -> bool:
        if facts.steps and _has_versions(project, commit, facts.steps):
            return True
        originals = candidate.originals
        return bool(originals) and all(holds(project, each, commit, name) for each in originals)

    latest = max((each for each in releases.tags if each.series > asked.series), default=None)
    if latest and has_it(releases.tag_of(latest), releases.tags[latest]):
        return LaterReleases(shipped=releases.tag_of(latest), is_on_default=True)
    cut = {releases.next_on(branch): branch for branch in releases.branches}
    for version, branch in cut.items():
        is_to_come = version.series > asked.series and version > (latest or asked)
        if is_to_come and has_it(branch, project.tip(branch)):
            return LaterReleases(upcoming=version, is_on_default=True)
    newest = max([asked, *releases.tags, *cut])
    is_cut = facts.window.has_branch or newest > asked or asked.patch > 0
    default = project.default_branch
    return LaterReleases(
        upcoming=ReleaseVersion(newest.major, newest.minor + 1, 0) if is_cut else asked,
        is_on_default=facts.landing_state.state == "landed" or has_it(default, project.tip(default)),
    )


def _has_versions(project: Project, commit: str, steps: Sequence[DependencyStep]) -> bool:
    """Whether a commit pins what each step goes to, or a newer version."""
    declared = project.config_at(commit).dependencies
    for step in steps:
        if step.name not in declared:
            return False
        pinned = read_pins(project, commit, {step.name: declared[step.name]})[step.name]
        if not any(
            value.is_same_as(step.new) or pinned.scheme.is_lower(step.new.version or "", value.version or "")
            for variant in pinned.unfrozen
            for value in pinned_values(pinned, variant)
        ):
            return False
    return True
