"""How a reply names a PR."""

from bot.core.markdown import code, link
from bot.forge.records import PullRequest


def reference(pull: PullRequest) -> str:
    """A PR, or the local branch that stands for one."""
    return link(f"#{pull.number}", pull.url) if pull.number else f"the branch {code(pull.branch)}"
