"""Brings a PR's commits into the mirror."""

from bot.context import Project
from bot.core.errors import Outage
from bot.forge.records import PullRequest


def fetch_head(project: Project, pull: PullRequest) -> None:
    if not project.git.resolve(pull.head):
        project.pull_head(pull.number)
        if not project.git.resolve(pull.head):
            raise Outage(f"GitHub does not serve the head of #{pull.number} yet.", retry_after=5)
