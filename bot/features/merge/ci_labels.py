"""The labels of `merge.labels`, which start the CI that a PR needs only before it merges."""

from dataclasses import replace

from bot.context import HostedContext
from bot.core.labels import lacking
from bot.forge.records import PullRequest
from bot.pulls.labelling import add_to_pull


def as_labelled(ctx: HostedContext, pull: PullRequest) -> PullRequest:
    """The PR as it will be with the labels, so that a decision waits for what they start."""
    return replace(pull, labels=(*pull.labels, *lacking(ctx.config.merge.labels, pull.labels)))


def add_labels(ctx: HostedContext, pull: PullRequest, *, will_rebase: bool = False) -> PullRequest:
    """Adds the labels. A rebase sets the tags itself, which spares the old head a run."""
    if missing := lacking(ctx.config.merge.labels, pull.labels):
        if will_rebase:
            ctx.forge.add_labels(pull.number, missing)
        else:
            add_to_pull(ctx, pull, missing)
    return as_labelled(ctx, pull)
