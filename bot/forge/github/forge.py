"""One repository on GitHub: who may do what there, and every other area of the API."""

import time
from collections.abc import Sequence
from contextlib import suppress
from functools import cached_property
from itertools import islice

from bot.core.errors import Rejected
from bot.core.model import Role
from bot.forge.github import reading
from bot.forge.github.activity import ActivityArea
from bot.forge.github.changes import ChangesArea
from bot.forge.github.checks import ChecksArea
from bot.forge.github.comments import CommentsArea
from bot.forge.github.connection import Json
from bot.forge.github.failures import ignoring
from bot.forge.github.git_data import GitDataArea
from bot.forge.github.issues import IssuesArea
from bot.forge.github.merge_queue import MergeQueueArea
from bot.forge.github.pulls import PullsArea
from bot.forge.github.releases import ReleasesArea
from bot.forge.github.session import repo_path, segment
from bot.forge.records import Access, Account, BranchRules, RepoInfo

_INFO_SECONDS = 30
_LISTED_RELEASES = 100  # one page
_STOP_A_FORCE_PUSH = {"non_fast_forward", "update", "pull_request", "required_status_checks", "merge_queue"}
_SIGNATURES = "ref(qualifiedName: $ref) { refUpdateRule { requiresSignatures } }"
_ROLES = {str(role): role for role in Role}


class GitHubForge(
    ReleasesArea,
    MergeQueueArea,
    GitDataArea,
    ActivityArea,
    ChangesArea,
    PullsArea,
    IssuesArea,
    CommentsArea,
    ChecksArea,
):
    """One repository on GitHub, as a HostedForge.

    Make one for each job, which sends no request, and `close()` it.
    """

    def account(self) -> Account:
        return self._credentials.account(self._api)

    def git_token(self) -> str:
        return self._credentials.token(self._name)

    def info(self) -> RepoInfo:
        return self._info

    @cached_property
    def _info(self) -> RepoInfo:
        """The repository's basic facts.

        Nearly every job needs it and it hardly ever changes, so a burst of jobs shares one request.
        """
        read_at, known = self._credentials.repositories.get(self._name, (0, None))
        if known is None or time.monotonic() - read_at > _INFO_SECONDS:
            known = reading.repo(self._overview[1])
            self._credentials.repositories[self._name] = (time.monotonic(), known)
        return known

    def role(self, login: str) -> Role:
        if not (found := self._api.find(f"{self._path}/collaborators/{segment(login)}/permission")):
            return Role.NONE
        # `permission` shows maintain as write and triage as read, and `role_name` may be a custom one.
        flags = (found.get("user") or {}).get("permissions") or {}
        names = [found["permission"], found.get("role_name", ""), *(name for name in flags if flags[name])]
        return max(_ROLES.get(name, Role.NONE) for name in names)

    def in_team(self, team: str, login: str) -> bool:
        membership = self._api.find(f"{_team_path(team)}/memberships/{segment(login)}")
        return membership is not None and membership["state"] == "active"

    def team_exists(self, team: str) -> bool:
        return self._api.find(_team_path(team)) is not None

    def branch_rules(self, branch: str, repo: str | None = None) -> BranchRules:
        path = repo_path(repo) if repo else self._path
        classic = self._api.find(f"{path}/branches/{segment(branch)}") or {}
        required = (classic.get("protection") or {}).get("required_status_checks") or {}
        names = [*required.get("contexts", ()), *(check["context"] for check in required.get("checks", ()))]
        rules = self._rules(path, branch)
        kinds = {rule["type"] for rule in rules}
        for rule in rules:
            if rule["type"] == "required_status_checks":
                names += [check["context"] for check in rule["parameters"]["required_status_checks"]]
        return BranchRules(
            protected=bool(classic.get("protected") or kinds & _STOP_A_FORCE_PUSH),
            required_checks=tuple(dict.fromkeys(names)),
            merge_queue="merge_queue" in kinds,
        )

    def requires_signatures(self, branch: str, *, classic: bool = True) -> bool:
        if any(rule["type"] == "required_signatures" for rule in self._rules(self._path, branch)):
            return True
        if classic and (self._api.find(f"{self._path}/branches/{segment(branch)}") or {}).get("protected"):
            with suppress(Rejected):  # REST shows this part of classic protection only to admins
                ref = self._ask("read a branch's rules", _SIGNATURES, ref=f"refs/heads/{branch}")["ref"]
                return bool(ref and ref["refUpdateRule"] and ref["refUpdateRule"]["requiresSignatures"])
        return False

    def _rules(self, path: str, branch: str) -> list[Json]:
        with ignoring(403, 404):  # a plan or a server without rulesets
            return list(self._api.pages(f"{path}/rules/branches/{segment(branch)}"))
        return []

    def is_public(self, repo: str) -> bool:
        found = self._api.find(repo_path(repo))
        return found is not None and not found["private"] and found.get("visibility", "public") == "public"

    def release_notes(self, repo: str, tag: str) -> str | None:
        release = self._api.find(f"{repo_path(repo)}/releases/tags/{segment(tag)}") or {}
        return release.get("body") or None

    def notes_of_releases(self, repo: str, tags: Sequence[str]) -> dict[str, str]:
        listed: list[Json] = []
        if len(tags) > 1:
            with ignoring(404):
                listed += islice(self._api.pages(f"{repo_path(repo)}/releases"), _LISTED_RELEASES)
        found = {each["tag_name"]: each.get("body") or "" for each in listed if not each["draft"]}
        if tags[0] not in found and (len(tags) == 1 or len(listed) == _LISTED_RELEASES):
            found[tags[0]] = self.release_notes(repo, tags[0]) or ""
        return {tag: found[tag] for tag in tags if found.get(tag)}

    def access(self) -> Access:
        if app := self._credentials.app:
            installation = app.installation(self._name)
            granted, since = installation["permissions"], reading.time(installation["created_at"])
            return Access(
                granted.get("contents") == "write", granted, None, tuple(installation["events"]), since
            )
        headers, overview = self._overview
        abilities = overview.get("permissions") or {}
        scopes = headers.get("x-oauth-scopes")
        return Access(
            can_push=abilities["push"]
            if abilities.get("pull")
            else None,  # the Actions token is told nothing
            permissions=None,
            scopes=None if scopes is None else tuple(scopes.replace(",", " ").split()),
            events=self._hook_events() if abilities.get("admin") else None,
            installed_at=None,
        )

    @cached_property
    def _overview(self) -> tuple[Json, Json]:
        """The headers and body of the repository's own page in the API."""
        return self._api.requestJsonAndCheck("GET", self._path)

    def _hook_events(self) -> tuple[str, ...] | None:
        with ignoring(403, 404):  # the token may lack the scope
            hooks = self._api.pages(f"{self._path}/hooks")
            return tuple(sorted({event for hook in hooks if hook["active"] for event in hook["events"]}))
        return None


def _team_path(team: str) -> str:
    organisation, _, slug = team.partition("/")
    return f"/orgs/{segment(organisation)}/teams/{segment(slug)}"
