"""Runs a comment's commands, and answers them in one reply."""

from contextlib import suppress
from datetime import datetime, timedelta
from functools import partial

from bot.context import HostedContext
from bot.context.flood import FloodGuard
from bot.core import markers
from bot.core.errors import Failed, Invalid, Outage, Rejected
from bot.core.model import CommandComment, CommandLine, Outcome, Status, combined
from bot.dispatch.boundary import execute, guarded
from bot.dispatch.command_lines import command_lines
from bot.dispatch.flood import FLOODED, is_flood
from bot.features import command_registry
from bot.forge.records import Comment
from bot.grammar import Command
from bot.grammar import messages as say
from bot.grammar.words import split
from bot.pulls.sticky import write_part

MOST_COMMANDS = 10
_CLOCK_SLACK = timedelta(minutes=1)


def answer(ctx: HostedContext, comment: CommandComment, flood: FloodGuard, *, may_wait: bool) -> Outcome:
    def answer_or_wait() -> Outcome:
        try:
            return _answer(ctx, comment, flood, may_wait)
        except Rejected as refusal:
            if refusal.status == 401:  # no reply can be posted until the operator mends the credentials
                raise Outage(str(refusal)) from None
            raise

    return guarded(answer_or_wait, ctx.request.id, may_wait=may_wait)


def _answer(ctx: HostedContext, comment: CommandComment, flood: FloodGuard, may_wait: bool) -> Outcome:
    if ctx.is_bot(comment.author):
        return Outcome(Status.UNCHANGED, "Ignored: the bot's own comment.")
    if flood.is_silenced(ctx.name, comment.author, ctx.now()):
        return FLOODED
    lines = _addressed(ctx, comment, may_wait)
    if not lines:
        return Outcome(Status.UNCHANGED, "Ignored: addressed to someone else.")
    if is_flood(ctx, flood, comment.author):
        return FLOODED
    if ctx.paused:
        return Outcome(Status.REFUSED, "Ignored: relbot is paused here.")
    since = datetime.fromisoformat(comment.created_at) - _CLOCK_SLACK
    conversation = ctx.forge.comments(comment.number, since)
    tag = markers.tag("reply", comment.job_id)
    if any(tag in markers.tags_of(each.body) and ctx.is_bot(each.author) for each in conversation):
        return Outcome(Status.UNCHANGED, "Already answered.")
    kept = _lines_now(ctx, comment, conversation)
    if not (lines := [line for line in lines if line in kept]):
        return Outcome(Status.UNCHANGED, "Ignored: the comment was deleted, or its commands were edited out.")
    if len(lines) > MOST_COMMANDS:
        answers = [(_as_typed(lines[0]) + " …", Outcome(Status.INVALID, say.too_many(MOST_COMMANDS)))]
    else:
        reaction = _Reaction(ctx, comment)
        answers = [
            (_as_typed(line), guarded(partial(_run, ctx, line, reaction), ctx.request.id, may_wait=may_wait))
            for line in lines
        ]
    statuses = [outcome.status for _, outcome in answers]
    # An edit notifies nobody, so only a reply that says "waiting" joins the comment that holds the wait.
    is_waiting = Status.WAITING in statuses and not any(status.exit_code for status in statuses)
    shared = ctx.writes.shared_comment if is_waiting else None
    with ctx.answering():
        write_part(
            ctx, comment.number, shared, markers.tag("reply", comment.job_id), f"\n{say.reply(answers)}"
        )
    return combined([outcome for _, outcome in answers])


def _addressed(ctx: HostedContext, comment: CommandComment, may_wait: bool) -> list[CommandLine]:
    try:
        mentions = ctx.config.mention
    except Invalid:
        mentions = ctx.operator.mention + ctx.readable_config.mention
    except Failed as error:
        if may_wait and isinstance(error, Outage):
            raise
        mentions = ctx.operator.mention  # each command then fails with the cause
    ours = {name.lower().removesuffix("[bot]") for name in (*mentions, ctx.forge.account().login)}
    return [line for line in comment.lines if line.mention is None or line.mention in ours]


def _lines_now(
    ctx: HostedContext, comment: CommandComment, conversation: list[Comment]
) -> tuple[CommandLine, ...]:
    """The commands that the comment holds now.

    A list can lag, so GitHub is asked about a comment that it lacks. A review cannot be deleted.
    """
    if comment.kind == "review":
        review = next((each for each in ctx.forge.reviews(comment.number) if each.id == comment.id), None)
        return command_lines(review.body, ctx.operator.mention) if review else comment.lines
    listed = next((each for each in conversation if each.url == comment.url), None)
    found = listed or ctx.forge.comment(comment.id, on_diff=comment.kind == "review_comment")
    return command_lines(found.body, ctx.operator.mention) if found else ()


def _as_typed(line: CommandLine) -> str:
    return line.text or "help"


class _Reaction:
    """Shows, once, that a comment has been accepted. It is a courtesy, so its failure stops nothing."""

    def __init__(self, ctx: HostedContext, comment: CommandComment) -> None:
        self._ctx = ctx
        self._comment: CommandComment | None = comment

    def show(self) -> None:
        if comment := self._comment:
            self._comment = None
            with suppress(Failed), self._ctx.answering():
                self._ctx.forge.react(comment.kind, comment.id, "+1")


def find_command(ctx: HostedContext, line: CommandLine) -> Command:
    """The command that the line names. Raises Invalid, with a suggestion, if there is none."""
    command = command_registry.find("help" if line.typed_word in ("", "-h", "--help") else line.word)
    if command is None:
        raise Invalid(say.unknown_command(line.typed_word, command_registry.names(), ctx.command_prefix))
    return command


def _run(ctx: HostedContext, line: CommandLine, reaction: _Reaction) -> Outcome:
    command = find_command(ctx, line)
    words = split(line.arguments, command)
    if {"-h", "--help"} & set(words):
        return _run(ctx, CommandLine(None, f"help {command.word}"), reaction)
    return execute(ctx, command, command.parse(words, ctx.command_prefix), on_accepted=reaction.show)
