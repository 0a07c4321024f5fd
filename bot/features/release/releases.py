"""Which release branches and tags there are, and which release a request means."""

from functools import cached_property

from bot.context import Project
from bot.core.errors import Invalid
from bot.core.markdown import code, codes, suggestion
from bot.features.release.rules.eligibility import ReleaseWindow
from bot.history.landed import release_branches
from bot.versions.releases import ReleaseVersion, Series, next_release, parse_release


def release_named(typed: str) -> ReleaseVersion:
    if version := parse_release(typed):
        return version
    raise Invalid(f"{code(typed)} is not a release. Write all three numbers, as in `2.0.1`.")


class Releases:
    def __init__(self, project: Project) -> None:
        self._project = project
        self._config = project.config.release

    @cached_property
    def branches(self) -> dict[Series, str]:
        """The names of the release branches, oldest first."""
        names = reversed(release_branches(self._project))
        return {series: name for name in names if (series := self._config.series_of(name))}

    @cached_property
    def tags(self) -> dict[ReleaseVersion, str]:
        """The commits of the final releases, oldest first."""
        tags = self._project.once(
            "release tags", lambda: self._project.git.tags(self._config.tag.partition("{")[0])
        )
        found = ((self._config.version_of(name), commit) for name, commit in tags.items())
        return dict(sorted((version, commit) for version, commit in found if version))

    def tag_of(self, version: ReleaseVersion) -> str:
        return self._config.tag.format(version=version)

    def tagged_in(self, series: Series) -> list[ReleaseVersion]:
        return [version for version in self.tags if version.series == series]

    def branch_of(self, series: Series) -> str:
        """The name of a series' branch, whether it exists or not."""
        return self.branches.get(series) or self._config.branch_of(series)

    def next_on(self, branch: str) -> ReleaseVersion:
        """The next untagged version of a release branch that exists."""
        series = self._config.series_of(branch)
        if series and self.branches.get(series) == branch:
            return next_release(series, self.tags)
        known = list(self.branches.values())[-5:]
        hint = suggestion(branch, known) or (f" The newest: {codes(reversed(known))}." if known else "")
        if series:
            raise Invalid(f"There is no branch {code(branch)}.{hint}")
        raise Invalid(
            f"{code(branch)} is not a release branch: those are named {code(self._config.branch)}.{hint}"
        )

    def upcoming(self) -> ReleaseVersion:
        """The next version on the newest release branch."""
        if not self.branches:
            raise Invalid(
                f"No branch is named like {code(self._config.branch)}, so there is no release to judge for. "
                "If yours are named otherwise, set `release.branch`."
            )
        return next_release(max(self.branches), self.tags)

    def window(self, version: ReleaseVersion) -> ReleaseWindow:
        closed_by = next((each for each in self.tagged_in(version.series) if each >= version), None)
        return ReleaseWindow(
            version,
            self.branch_of(version.series),
            has_branch=version.series in self.branches,
            tag=self.tag_of(closed_by) if closed_by else None,
            cutoff=self._config.cutoff_of(version),
            now=self._project.now(),
        )
