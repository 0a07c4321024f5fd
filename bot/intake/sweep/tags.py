"""Finds the PRs whose ciflow tags do not match their labels, with one listing of the tags."""

from collections import defaultdict
from collections.abc import Sequence

from bot.context import HostedContext
from bot.forge.records import PullRequest
from bot.pulls import ciflow
from bot.pulls.provenance import is_own, unverified_provenance


def out_of_step(ctx: HostedContext, pulls: Sequence[PullRequest]) -> set[int]:
    config = ctx.readable_config
    if not pulls or not config.ciflow.push_tags or not config.allowed_ciflow_labels:
        return set()
    tags: defaultdict[str, dict[str, str]] = defaultdict(dict)
    for name, sha in ciflow.existing_tags(ctx).items():
        tags[name.rpartition("/")[2]][name] = sha
    return {
        pull.number
        for pull in pulls
        if tags[str(pull.number)] != _wanted(ctx, pull) and not _is_being_opened(ctx, pull)
    }


def _wanted(ctx: HostedContext, pull: PullRequest) -> dict[str, str]:
    return dict.fromkeys(ciflow.wanted_tags(ctx, pull.number, pull.labels if pull.open else ()), pull.head)


def _is_being_opened(ctx: HostedContext, pull: PullRequest) -> bool:
    """Whether the bot is still opening this PR.

    The job that is opening it sets the tags, and then writes its provenance.
    """
    return pull.open and is_own(ctx, pull) and unverified_provenance(pull) is None
