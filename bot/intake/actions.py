"""Runs one GitHub Actions event at once: there is no queue, so nothing waits and nothing is tried again."""

from dataclasses import replace
from datetime import timedelta
from typing import Any

from pydantic import AliasChoices, AliasPath, BaseModel, Field

from bot.context import HostedContext, Services
from bot.core.errors import Invalid, Refused
from bot.core.events import ScheduleDue
from bot.core.frozen import frozen
from bot.core.model import CommandLine, Job, Outcome, Request, Status, branch_lane, combined
from bot.dispatch.boundary import execute
from bot.dispatch.comments import find_command
from bot.dispatch.dispatcher import Dispatcher
from bot.grammar.words import split
from bot.intake import payloads
from bot.intake.comments import commands_in, comment_job
from bot.intake.webhooks import jobs_for
from bot.pulls.messages import actions as say

_OLDEST_COMMENT = timedelta(days=1)


@frozen
class ActionsEvent:
    name: str
    run_id: str
    repo: str
    payload: dict[str, Any]


class _Dispatched(BaseModel):
    """All that is taken from a `repository_dispatch`: whoever sends one can write anything in it."""

    comment_id: payloads.Number | None = Field(
        default=None,
        validation_alias=AliasChoices(
            AliasPath("client_payload", "comment_id"),
            AliasPath("client_payload", "github", "payload", "comment", "id"),
        ),
    )


class _Started(BaseModel):
    sender: payloads.SentUser
    command: str | None = Field(default=None, validation_alias=AliasPath("inputs", "command"))


def handle(services: Services, event: ActionsEvent) -> Outcome:
    if event.name == "workflow_dispatch":
        started = payloads.read(_Started, event.payload)
        with services.open(event.repo, Request(event.run_id, "event", started.sender.login)) as ctx:
            return _run_typed(ctx, started.command or "")
    outcomes = [Dispatcher(services).run(replace(job, last_try=True)) for job in _jobs(services, event)]
    outcome = combined(outcomes or [Outcome(Status.UNCHANGED, "")])
    return replace(outcome, message=outcome.message or say.summary(event.name, outcome.status))


def _jobs(services: Services, event: ActionsEvent) -> list[Job]:
    if event.name == "schedule":
        return [Job(event.run_id, event.repo, branch_lane(event.repo), ScheduleDue().as_event())]
    if event.name == "repository_dispatch":
        with services.open(event.repo, Request(event.run_id, "event")) as ctx:
            return _dispatched_comment(ctx, payloads.read(_Dispatched, event.payload).comment_id)
    return jobs_for(event.name, event.run_id, event.payload, services.operator)


def _dispatched_comment(ctx: HostedContext, comment_id: int | None) -> list[Job]:
    """Makes the job for a dispatched comment. The comment as GitHub has it says who asks, and for what."""
    if comment_id is None:
        raise Invalid(say.no_comment_id())
    comment = ctx.forge.comment(comment_id)
    if comment is None:
        raise Refused(say.not_run(comment_id, "is not in this repository, or was deleted"))
    if comment.edited:  # any writer can edit anybody's comment
        raise Refused(say.not_run(comment_id, "was edited"))
    if ctx.now() - comment.created_at > _OLDEST_COMMENT:
        raise Refused(say.not_run(comment_id, "is over a day old"))
    found = commands_in(comment, ctx.operator.mention)
    return [comment_job(ctx.name, found)] if found else []


def _run_typed(ctx: HostedContext, typed: str) -> Outcome:
    """Runs a command from the "Run workflow" form, with or without a mention or slash before it."""
    mention, _, rest = typed.strip().partition(" ")
    text = (rest if mention.startswith("@") else typed).strip().removeprefix("/")
    line = CommandLine(None, text or "check")
    command = find_command(ctx, line)
    return execute(ctx, command, command.parse(split(line.arguments, command), ctx.command_prefix))
