"""GitHub's log of who moved a branch."""

from itertools import islice

from bot.forge.github import reading
from bot.forge.github.failures import ignoring
from bot.forge.github.session import Session, repo_path
from bot.forge.records import Push

_MOST_READ = 300
_PUSHES = ("push", "force_push", "branch_creation")  # a merged PR was reviewed by itself


class ActivityArea(Session):
    def pushes(self, repo: str, branch: str) -> list[Push]:
        with ignoring(403, 404):
            logged = self._api.pages(f"{repo_path(repo)}/activity", ref=f"refs/heads/{branch}")
            return [
                reading.push(each) for each in islice(logged, _MOST_READ) if each["activity_type"] in _PUSHES
            ]
        return []
