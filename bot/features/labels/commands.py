"""The `label` command."""

from collections.abc import Sequence

import click

from bot.context import HostedContext
from bot.core.errors import Invalid, Refused
from bot.core.labels import lacking
from bot.core.markdown import code
from bot.core.model import Outcome, Status
from bot.features.labels import messages as say
from bot.features.labels.rules import read_labels
from bot.features.release.waiting_picks import pick_labels, record_who_asked
from bot.forge.records import Issue
from bot.grammar import command
from bot.pulls.ciflow import ciflow_labels
from bot.pulls.labelling import add_to_pull


@command(
    examples=["label ciflow/trunk", 'label "topic: not user facing" dependencies'],
    writes=True,
)
@click.argument("words", metavar="LABEL...", nargs=-1, required=True)
@click.option("--on", "number", metavar="N", type=click.IntRange(1), help="In a terminal, the PR or issue.")
def label(ctx: HostedContext, words: Sequence[str], number: int | None) -> Outcome:
    """Add existing labels to this PR or issue.

    A `ciflow/*` label needs the role of `label-ciflow`, and a `cherry-pick/*` label that of `cherry-pick`.
    """
    thread, existing = _thread(ctx, number), ctx.forge.labels()
    known, unknown = read_labels(words, existing)
    if not known and not unknown:
        raise Invalid("Name at least one label.")
    if starting_ci := ciflow_labels(known):
        ctx.require("label-ciflow")
        if not thread.is_pull:
            raise Refused(say.ciflow_needs_pull(starting_ci))
    new = lacking(known, thread.labels)
    if picks := pick_labels(new):
        ctx.require("cherry-pick")
    message = say.labelled(new, lacking(known, new), unknown, existing, ctx.dry_run)
    if ctx.dry_run and new:
        return Outcome(Status.PLANNED, message)
    if picks and thread.is_pull and ctx.request.actor:
        record_who_asked(ctx, thread.number, picks, ctx.request.actor)
    if starting_ci and not ctx.dry_run:  # even if none is new: an earlier try may have died before the tags
        add_to_pull(ctx, ctx.pull(thread.number), new)
    else:
        ctx.forge.add_labels(thread.number, new)
    return Outcome(Status.DONE if new else Status.INVALID if unknown else Status.UNCHANGED, message)


def _thread(ctx: HostedContext, number: int | None) -> Issue:
    if comment := ctx.request.comment:
        if number not in (None, comment.number):
            raise Invalid(f"`label` acts on the PR or issue that it is written on. Ask on #{number}.")
        number = comment.number
    if number is None:
        raise Invalid("Name the pull request or issue with `--on N`.")
    if thread := ctx.forge.issue(number):
        return thread
    raise Invalid(f"There is no pull request or issue #{number} in {code(ctx.name)}.")
