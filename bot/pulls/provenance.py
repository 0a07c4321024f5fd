"""Who asked for one of the bot's PRs: a signed marker at the top of its body."""

from dataclasses import field
from typing import Any

from bot.context import Context, HostedContext
from bot.core import markers, stored
from bot.core.frozen import frozen
from bot.core.model import OWN_PREFIX
from bot.forge.records import PullRequest
from bot.pulls.rules.description import without_record

_KIND = "proposal"


@frozen
class Provenance:
    head: str  # the commit that the bot last pushed
    job: str
    requesters: list[str]  # empty where the bot acted by itself
    trusted: bool  # whoever asked has write access, so the PR may run CI with secrets
    touched: bool = False  # it holds a person's work, even if the bot has since rebased it
    facts: dict[str, Any] = field(default_factory=dict)  # a feature's own, read through its model
    is_update: bool = False  # with `notes`, what the job needs for its reply if it runs again
    notes: list[str] = field(default_factory=list)
    title: str | None = field(default=None, metadata=stored.ADDED)  # the last that the bot proposed


def is_own(ctx: Context, pull: PullRequest) -> bool:
    """Whether the bot opened this PR. With a personal token, its owner's other PRs do not count."""
    in_repo = pull.head_repo is not None and pull.head_repo.name.lower() == ctx.name.lower()
    return pull.branch.startswith(OWN_PREFIX) and in_repo and ctx.is_bot(pull.author)


def provenance(ctx: HostedContext, pull: PullRequest) -> Provenance | None:
    """Reads a PR's signed record. None unless it is the bot's PR and the signature holds."""
    content = ctx.signer.open(pull.number, _KIND, pull.body) if is_own(ctx, pull) else None
    return stored.read_if_fits(Provenance, content)


def unverified_provenance(pull: PullRequest) -> Provenance | None:
    """Reads a PR's record without checking its signature.

    For bookkeeping only: a terminal and the service may sign with different keys.
    """
    return stored.read_if_fits(Provenance, markers.peek(_KIND, pull.body))


def store_provenance(
    ctx: HostedContext, pull: PullRequest, record: Provenance, title: str, body: str
) -> None:
    seal = ctx.signer.seal(pull.number, _KIND, stored.write(record))
    ctx.forge.edit_pull(pull.number, title, f"{seal}\n\n{without_record(body)}")
