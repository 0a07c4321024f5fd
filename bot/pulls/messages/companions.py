"""How PRs in companion repositories speak of each other."""

from collections.abc import Sequence

from bot.core.markdown import bullets, code, link, paragraphs
from bot.core.model import Change
from bot.forge.records import PullRequest


def follows(repo: str, number: int) -> str:
    return f"A companion PR: it lands after the one that it follows.\n\nDepends-On: {repo}#{number}"


def followed_by(changes: Sequence[tuple[str, Change]]) -> str:
    links = (link(f"{repo}#{change.number}", change.url) for repo, change in changes)
    return paragraphs("Companion PRs, which land after this one:", bullets(links))


def in_repository(repo: str, message: str) -> str:
    return f"In {code(repo)}: {message}"


def blocked_by(repo: str, cause: str) -> str:
    return paragraphs(
        f"I opened nothing, because the companion repository {code(repo)} cannot follow.",
        cause,
        "`--no-companions` leaves it out.",
    )


def could_not_follow(repo: str) -> str:
    return f"The companion repository {code(repo)} could not follow."


def not_configured(repo: str, name: str) -> str:
    return f"{code(name)} has the companion {code(repo)}, which is not in the operator's `repositories`."


def not_at_reverted_version(name: str) -> str:
    return f"{code(name)} is not at the version being reverted, so I left it."


def being_reverted(repo: str, number: int | None) -> str:
    return (
        f"I closed this, because {repo}#{number} reverts the change that it follows. "
        "If that revert is dropped, reopen this."
    )


def was_reverted(repo: str) -> str:
    return f"I closed this, because the change that it follows has been reverted in {code(repo)}."


def closed(pull: PullRequest) -> str:
    return f"Closed {link(f'#{pull.number}', pull.url)}, which had not landed."


def would_close(pull: PullRequest) -> str:
    return f"Dry run: I would close {link(f'#{pull.number}', pull.url)}, which has not landed."
