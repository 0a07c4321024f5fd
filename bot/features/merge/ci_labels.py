"""The labels of `merge.labels`, which start the CI that a PR needs only before it merges."""

from dataclasses import replace
from datetime import timedelta

from bot.context import HostedContext
from bot.core.labels import lacking
from bot.forge.records import PullRequest
from bot.pulls.ciflow import ciflow_labels
from bot.pulls.labelling import add_to_pull

_START_UP = timedelta(minutes=2)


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


def just_added(ctx: HostedContext, pull: PullRequest) -> tuple[str, ...]:
    """The labels whose CI may have yet to appear. Only a ciflow label's runs show what started them."""
    wanted = ctx.config.merge.labels
    labels = lacking(wanted, [*ciflow_labels(wanted), *lacking(wanted, pull.labels)])
    events = ctx.forge.timeline(pull.number) if labels else []
    latest = {(event.label or "").lower(): event for event in events}

    def is_settled(label: str) -> bool:
        event = latest.get(label.lower())
        return event is not None and event.name == "labeled" and ctx.now() - event.at >= _START_UP

    return tuple(label for label in labels if not is_settled(label))
