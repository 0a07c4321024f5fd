"""Brings a PR's commits into the mirror."""

from bot.context import Context
from bot.core.errors import Outage
from bot.forge.records import PullRequest


def fetch_head(ctx: Context, pull: PullRequest) -> None:
    if not ctx.git.resolve(pull.head):
        ctx.mirror.pull_head(pull.number)
        if not ctx.git.resolve(pull.head):
            raise Outage(f"GitHub does not serve the head of #{pull.number} yet.", retry_after=5)
