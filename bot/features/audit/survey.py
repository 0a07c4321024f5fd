"""Looks up everything that the supported branches hold, in one go."""

from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass

from bot.config.names import plain_name
from bot.context import Project
from bot.core.errors import Invalid
from bot.core.markdown import code
from bot.dependencies.advisories.advisor import Advisor, Assessment
from bot.dependencies.advisories.holdings import holdings_in
from bot.features.release.releases import Releases
from bot.osv.records import Advisory
from bot.versions.releases import branch_template


@dataclass(frozen=True)
class Survey:
    advisor: Advisor
    branches: dict[str, list[Assessment]]  # the default branch, then the newest series

    @property
    def assessments(self) -> list[Assessment]:
        return [each for own in self.branches.values() for each in own]

    @property
    def unchecked(self) -> dict[str, str]:
        """By dependency, why it could not be looked up."""
        return {each.holding.name: each.unchecked for each in self.assessments if each.unchecked}

    def exposures(self, *, ignored: bool = False) -> Iterator[tuple[str, Assessment, Advisory]]:
        """Yields each advisory that affects a holding on a branch: the ignored ones, or the rest."""
        for branch, assessments in self.branches.items():
            for each in assessments:
                for advisory in each.advisories:
                    if bool(self.advisor.ignoring(advisory)) == ignored:
                        yield branch, each, advisory


def supported_branches(project: Project) -> list[str]:
    """The release branches that get fixes, newest first. Of a series with several, it is the newest."""
    config, releases = project.config.release, Releases(project)
    branches = releases.branches
    if not branches and releases.misfits and "branch" not in config.model_fields_set:
        # A clean report that left the release branches out would mislead.
        config = config.model_copy(update={"branch": branch_template(releases.misfits)})
        branches = sorted(filter(config.numbers_of, releases.misfits), key=config.numbers_of)
    newest = {"{}.{}".format(*config.numbers_of(name)): name for name in branches}
    if isinstance(config.supported, int):
        return list(reversed(newest.values()))[: config.supported]
    named = {each: newest.get(each.removeprefix("v").removesuffix(".x"), each) for each in config.supported}
    for typed, branch in named.items():
        if branch not in branches:
            hint = releases.naming_hint()
            raise Invalid(f"`release.supported` names {code(typed)}, which has no release branch.{hint}")
    return [name for name in reversed(branches) if name in named.values()]


def survey(project: Project, names: Collection[str] | None = None) -> Survey:
    """Raises Failed if the source of advisories cannot be asked. With no names, it covers everything."""
    advisor = Advisor(project)
    held = {
        branch: holdings_in(project, project.tip(branch), project.config_on(branch), names=names)
        for branch in dict.fromkeys([project.default_branch, *supported_branches(project)])
    }
    project.progress("Looking up advisories")
    assessed = iter(advisor.assess([each for own in held.values() for each in own]))
    return Survey(advisor, {branch: [next(assessed) for _ in own] for branch, own in held.items()})


def survey_named(project: Project, words: Sequence[str]) -> Survey:
    """Surveys the dependencies that a person typed. One may be only in a lock, or on a release branch."""
    names = {word: project.config.known_name(word) or word.removeprefix("@") for word in words}
    found = survey(project, list(names.values()) or None)
    held = {plain_name(each.holding.name) for each in found.assessments}
    for word, name in names.items():
        if plain_name(name) not in held:
            project.config.dependency_name(word)
    if not words and not held and not project.config.discover:
        raise Invalid("No dependency is configured, so there is nothing to audit. Set `discover: true`.")
    return found
