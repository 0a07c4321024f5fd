"""Labels a PR, with what follows from that."""

from collections.abc import Sequence
from dataclasses import replace

from bot.context import HostedContext
from bot.forge.records import PullRequest
from bot.pulls import ciflow


def add_to_pull(ctx: HostedContext, pull: PullRequest, labels: Sequence[str]) -> None:
    """Adds labels to a PR, and brings its ciflow tags into step.

    A ciflow label from the bot approves nothing: a stranger's head still waits for a person.
    """
    ctx.forge.add_labels(pull.number, labels)
    labelled = replace(pull, labels=(*pull.labels, *labels))
    if ciflow.ciflow_labels(labelled.labels):
        ciflow.sync(ctx, labelled)
