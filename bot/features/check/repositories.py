"""A check that someone asked for: of this repository, or of all that are configured."""

from collections.abc import Sequence
from dataclasses import replace

from bot.context import Context, HostedContext
from bot.core.errors import Outage, Refused, RelbotError
from bot.core.model import Outcome, Status, combined
from bot.features.check import check
from bot.features.check.messages import check as say


def reason_to_skip(ctx: Context) -> Outcome | None:
    """Why there is nothing to check."""
    if ctx.paused:
        return Outcome(Status.REFUSED, say.paused())
    if not ctx.config.dependencies:
        return Outcome(Status.UNCHANGED, say.no_dependencies(ctx.command_prefix, ctx.config.discover))
    return None


def check_here(ctx: Context, names: Sequence[str] = ()) -> Outcome:
    return reason_to_skip(ctx) or check.run_here(ctx, check.look_up(ctx, ctx.current_branch, names))


def other_repositories(ctx: Context) -> list[str]:
    return [repo for repo in ctx.operator.repositories if repo.lower() != ctx.name.lower()]


def check_everywhere(ctx: HostedContext) -> Outcome:
    """Checks every configured repository that the requester may check.

    A reply in a public repository says nothing about a private one, not even its name.
    """
    if not (others := other_repositories(ctx)):
        return check_here(ctx)
    outcomes, hidden, barred = [_headed(ctx.name, _guarded_here(ctx))], [], 0
    is_public = ctx.request.origin == "comment" and not ctx.forge.info().private
    for repo in others:
        outcome, is_private = _check_other(ctx, repo)
        if outcome is None:
            barred += 1
        elif is_private and is_public:
            hidden.append(outcome)
        else:
            # The status page files a comment's findings under the comment's repository.
            named = [replace(each, rule=f"{repo}:{each.rule}") for each in outcome.findings]
            findings = tuple(named) if ctx.request.origin == "terminal" else ()
            outcomes.append(_headed(repo, replace(outcome, findings=findings)))
    if hidden:
        failed = sum(each.status is Status.FAILED for each in hidden)
        outcomes.append(Outcome(combined(hidden).status, say.checked_privately(len(hidden), failed)))
    if barred:
        outcomes.append(Outcome(Status.UNCHANGED, say.not_checked(barred)))
    return combined(outcomes)


def _headed(repo: str, outcome: Outcome) -> Outcome:
    return replace(outcome, message=say.in_repository(repo, outcome.message))


def _guarded_here(ctx: Context) -> Outcome:
    try:
        return check_here(ctx)
    except RelbotError as error:
        if isinstance(error, Outage) and ctx.queue:
            raise
        return Outcome(Status.FAILED, str(error))


def _check_other(ctx: HostedContext, repo: str) -> tuple[Outcome | None, bool]:
    """Checks another repository.

    Returns the outcome, or None if the requester lacks the role; and whether the repository may be private.
    """
    is_private = True
    with ctx.elsewhere(repo) as other:
        try:
            is_private = other.forge.info().private
            other.require("check")
            if blocked := reason_to_skip(other):
                return replace(blocked, status=Status.UNCHANGED), is_private
            looked_up = check.look_up(other, other.default_branch)
            return check.run_soon(other, looked_up, f"{ctx.request.id} {repo}"), is_private
        except Refused:
            return None, is_private
        except RelbotError as error:
            return Outcome(Status.FAILED, str(error)), is_private
