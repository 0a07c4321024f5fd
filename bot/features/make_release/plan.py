"""One release's names, and which of its refs exist."""

import re
from functools import cached_property
from typing import NamedTuple

from bot.context import Project
from bot.core.errors import Invalid, Refused
from bot.core.markdown import code, suggestion
from bot.git.repository import is_ref_name
from bot.versions.releases import ReleaseVersion, parse_release


class Candidate(NamedTuple):
    number: int
    tag: str
    commit: str


def version_named(typed: str, *, may_be_series: bool) -> ReleaseVersion:
    if version := parse_release(typed) or (parse_release(f"{typed}.0") if may_be_series else None):
        return version
    wanted = "Write `2.1` or `2.1.1`" if may_be_series else "Write three numbers and no more, as in `2.1.0`"
    raise Invalid(f"{code(typed)} is not a release. {wanted}.")


class ReleasePlan:
    def __init__(self, project: Project, version: ReleaseVersion) -> None:
        self._project = project
        self._config = project.config.release
        self.version = version
        self.branch = self._config.branch_for(version)
        self.tag = self.tag_of(version)

    def tag_of(self, version: ReleaseVersion) -> str:
        return self._config.tag.format(version=version)

    def candidate_tag(self, number: int | str) -> str:
        return self._config.candidate_tag.format(tag=self.tag, version=self.version, number=number)

    @cached_property
    def _tags(self) -> dict[str, str]:
        git, prefix = self._project.git, self._config.tag.partition("{")[0]
        own = self.candidate_tag("")
        return git.tags(prefix) | ({} if own.startswith(prefix) else git.tags(own))

    @cached_property
    def released(self) -> dict[ReleaseVersion, str]:
        """The commit of every final release."""
        return {version: sha for tag, sha in self._tags.items() if (version := self._config.version_of(tag))}

    @cached_property
    def last_candidate(self) -> Candidate | None:
        """The candidate with the highest number, in the configured spelling or a usual one."""
        found, own = [], re.compile(re.escape(self.candidate_tag("")) + r"(\d{1,9})")
        for tag, sha in self._tags.items():
            if numbered := own.fullmatch(tag):
                found.append(Candidate(int(numbered[1]), tag, sha))
            elif (usual := self._config.candidate_of(tag)) and usual[0] == self.version:
                found.append(Candidate(usual[1], tag, sha))
        return max(found, default=None)

    @property
    def is_latest(self) -> bool:
        return all(other <= self.version for other in self.released)

    @cached_property
    def previous(self) -> ReleaseVersion | None:
        """The release before this one. An older series' patch that came out afterwards does not count."""
        lower = sorted((other for other in self.released if other < self.version), reverse=True)
        if self.version not in self.released:
            return next(iter(lower), None)
        git = self._project.git
        made = git.commit(self.released[self.version]).committed
        earlier = (
            other
            for other in lower
            if other.series == self.version.series
            or other.patch == 0
            or git.commit(self.released[other]).committed <= made
        )
        return next(earlier, next(iter(lower), None))

    def tip(self) -> str:
        if self._project.git.branch(self.branch):
            return current_tip(self._project, self.branch)
        raise Invalid(
            f"There is no branch {code(self.branch)}. Create it with {code(f'release cut {self.version}')}, "
            "or set `release.branch` if yours are named otherwise."
        )

    def require_unreleased(self) -> None:
        """Refuses if this release, or a later one of its series, is tagged."""
        series = [other for other in self.released if other.series == self.version.series]
        if series and (last := max(series)) >= self.version:
            following = last._replace(patch=last.patch + 1)
            raise Refused(f"{code(self.tag_of(last))} is released already, so the next patch is {following}.")


def current_tip(project: Project, branch: str) -> str:
    """A branch's tip. Refuses in a clone that has fetched commits of that branch and not taken them in."""
    tip = project.tip(branch)
    fetched = None if project.hosted else project.git.resolve(f"refs/remotes/origin/{branch}")
    if fetched and not project.git.is_ancestor(fetched, tip):
        raise Refused(
            f"{code(branch)} lacks commits that {code(f'origin/{branch}')} has. Pull them, then try again."
        )
    return tip


def commit_named(project: Project, typed: str) -> str:
    """The commit of a branch, a tag or a SHA."""
    git = project.git
    project.tip(project.default_branch)  # a mirror has a branch's commits only once it has looked at it
    named = (git.branch(typed) or git.tags(typed).get(typed)) if is_ref_name(typed) else None
    if sha := named or git.resolve(typed):
        return sha
    known = [*git.branch_names(), *git.refs("refs/tags/")]
    raise Invalid(f"There is no branch, tag or commit {code(typed)}.{suggestion(typed, known)}")
