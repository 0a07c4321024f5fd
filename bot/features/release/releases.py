"""Which release branches and tags there are, and which release a request means."""

import re
from functools import cached_property

from bot.context import Project
from bot.core.errors import Invalid
from bot.core.markdown import code, codes, suggestion
from bot.features.release.rules.eligibility import ReleaseWindow
from bot.history.landed import release_branches
from bot.versions.releases import ReleaseVersion, Series, branch_template, next_release, parse_release


def release_named(typed: str) -> ReleaseVersion:
    if version := parse_release(typed):
        return version
    raise Invalid(f"{code(typed)} is not a release. Write all three numbers, as in `2.0.1`.")


def _numbers(branch: str) -> tuple[int, ...]:
    return tuple(map(int, re.findall(r"\d+", branch)))


def _setting(branches: list[str]) -> str:
    return code(f'release.branch: "{branch_template(branches)}"')


class Releases:
    def __init__(self, project: Project) -> None:
        self._project = project
        self._config = project.config.release

    @cached_property
    def branches(self) -> list[str]:
        """The names of the release branches, oldest first."""
        return list(reversed(release_branches(self._project)))

    @cached_property
    def tags(self) -> dict[ReleaseVersion, str]:
        """The commits of the final releases, oldest first."""
        found = ((self._config.version_of(name), commit) for name, commit in self._all_tags.items())
        return dict(sorted((version, commit) for version, commit in found if version))

    @cached_property
    def candidates(self) -> dict[ReleaseVersion, dict[str, str]]:
        """For each release, the commits of its candidates by tag, oldest first."""
        found: dict[ReleaseVersion, dict[str, str]] = {}
        named = ((self._config.candidate_of(tag), tag) for tag in self._all_tags)
        for (version, _), tag in sorted((candidate, tag) for candidate, tag in named if candidate):
            found.setdefault(version, {})[tag] = self._all_tags[tag]
        return found

    @property
    def _all_tags(self) -> dict[str, str]:
        prefix = self._config.tag.partition("{")[0]
        return self._project.once("release tags", lambda: self._project.git.tags(prefix))

    def tag_of(self, version: ReleaseVersion) -> str:
        return self._config.tag.format(version=version)

    def tagged_in(self, series: Series) -> list[ReleaseVersion]:
        return [version for version in self.tags if version.series == series]

    def tagged_on(self, branch: str) -> list[ReleaseVersion]:
        return [version for version in self.tags if self._config.is_branch_for(branch, version)]

    def branch_for(self, version: ReleaseVersion) -> str:
        """The name of a release's branch, whether it exists or not."""
        existing = (name for name in self.branches if self._config.is_branch_for(name, version))
        return next(existing, self._config.branch_for(version))

    @cached_property
    def misfits(self) -> list[str]:
        """The branches that look like release branches but do not fit `release.branch`, newest first."""
        names = {name for name in self._project.git.branch_names() if branch_template([name])}
        return sorted(names.difference(self.branches), key=lambda name: (_numbers(name), name), reverse=True)

    def misfit_for(self, version: ReleaseVersion) -> str | None:
        """The misfit that is named after a release, or else after its series."""
        named = {_numbers(name): name for name in self.misfits}
        return named.get(version) or named.get(version.series)

    def naming_hint(self) -> str:
        """Says how to make release branches known, if some seem to go by other names."""
        if not self.misfits:
            return "" if self.branches else " If yours are named otherwise, set `release.branch`."
        setting = _setting(self.misfits)
        return f" Branches such as {code(self.misfits[0])} are named otherwise: for those, set {setting}."

    def next_on(self, branch: str) -> ReleaseVersion:
        """The release that an existing release branch is for: its own, or its series' next untagged one."""
        series = self._config.series_of(branch)
        if series and branch in self.branches:
            return self._config.release_of(branch) or next_release(series, self.tags)
        known = self.branches[-5:]
        hint = suggestion(branch, known) or (f" The newest: {codes(reversed(known))}." if known else "")
        if series:
            raise Invalid(f"There is no branch {code(branch)}.{hint}")
        if branch in self.misfits:
            hint = f" If yours are named like it, set {_setting([branch])}."
        raise Invalid(
            f"{code(branch)} is not a release branch: those are named {code(self._config.branch)}.{hint}"
        )

    def upcoming(self) -> ReleaseVersion:
        """The next version on the newest release branch."""
        if not self.branches:
            raise Invalid(
                f"No branch is named like {code(self._config.branch)}, so there is no release to judge for."
                + self.naming_hint()
            )
        newest = self.next_on(self.branches[-1])
        return max(newest, next_release(newest.series, self.tags))

    def window(self, version: ReleaseVersion) -> ReleaseWindow:
        closed_by = next((each for each in self.tagged_in(version.series) if each >= version), None)
        branch = self.branch_for(version)
        return ReleaseWindow(
            version,
            branch,
            has_branch=branch in self.branches,
            tag=self.tag_of(closed_by) if closed_by else None,
            cutoff=self._config.cutoff_of(version),
            now=self._project.now(),
            next_patch=next_release(version.series, [*self.tags, version]),
        )
