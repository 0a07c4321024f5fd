"""Finds the commands that no webhook brought."""

import logging
from collections.abc import Iterator, Sequence
from dataclasses import replace
from datetime import datetime, timedelta

from bot.context import HostedContext
from bot.core import markers
from bot.core.errors import Failed, Outage
from bot.core.model import CommandComment
from bot.dispatch.command_lines import command_lines
from bot.forge.records import Comment
from bot.intake.comments import commands_in

# A swept `merge` is refused, so its webhook is given time to arrive first.
MERGE_GRACE = timedelta(minutes=1)

_log = logging.getLogger("relbot.worker")


def unanswered(
    ctx: HostedContext, comments: Sequence[Comment], earliest: datetime
) -> Iterator[CommandComment]:
    """Yields the commands that have no reply yet.

    A reply among `comments` spares a job its requests. The dispatcher looks for any other.
    """
    replies = {tag for each in comments if ctx.is_bot(each.author) for tag in markers.tags_of(each.body)}
    for comment in comments:
        if comment.edited or comment.created_at < earliest or ctx.is_bot(comment.author):
            continue
        found = commands_in(comment, ctx.operator.mention, swept=True)
        if found and markers.tag("reply", found.job_id) not in replies:
            yield found


def with_true_edits(ctx: HostedContext, comments: Sequence[Comment]) -> list[Comment]:
    """Tells the inline comments that only look edited from those that are.

    GitHub creates such a comment when it is drafted, and updates it when its review is submitted.
    One that was submitted just now is left to its webhook, or to the next sweep.
    """
    doubtful = [
        each
        for each in comments
        if each.kind == "review_comment" and each.edited and commands_in(each, ctx.operator.mention)
        if each.updated_at and ctx.now() - each.updated_at >= MERGE_GRACE
    ]
    unedited: set[str] = set()
    for number in {each.number for each in doubtful}:
        try:
            unedited |= ctx.forge.unedited_reviews(number)
        except Outage:
            raise
        except Failed as error:  # one PR must not stop every sweep
            _log.warning("Inline comments were not swept", extra={"repo": ctx.name, "cause": error})
    return [
        replace(each, edited=False) if each.url in unedited and each in doubtful else each
        for each in comments
    ]


def reviewed_with_commands(ctx: HostedContext, numbers: Sequence[int]) -> set[int]:
    """Those of the PRs whose reviews may hold a command."""
    if len(numbers) <= 2:  # asking about each costs no more, since a repeat is free
        return set(numbers)
    try:
        texts = ctx.forge.review_texts(numbers)
    except Failed:  # each PR's own job then asks, so GraphQL's trouble stops no sweep
        return set(numbers)
    return {each for each in texts if any(command_lines(text, ctx.operator.mention) for text in texts[each])}


def in_reviews(ctx: HostedContext, number: int, earliest: datetime) -> list[CommandComment]:
    bodies = [
        Comment("review", each.id, number, True, each.author, each.body, each.url, each.submitted_at, False)
        for each in ctx.forge.reviews(number)
        if each.submitted_at
    ]
    found = list(unanswered(ctx, bodies, earliest))
    unedited = ctx.forge.unedited_reviews(number) if found else set()
    return [review for review in found if review.url in unedited]


def is_too_early(comment: CommandComment, now: datetime) -> bool:
    is_merge = any(line.word == "merge" for line in comment.lines)
    return is_merge and now - datetime.fromisoformat(comment.created_at) < MERGE_GRACE
