"""Brings a dependency's open PR and its rows on the dashboard into line with its holds. Opens nothing."""

from contextlib import suppress

from bot.context import Context
from bot.core.errors import RelbotError
from bot.core.events import TypedEvent
from bot.core.frozen import frozen
from bot.core.model import Outcome, branch_lane
from bot.features.check import check


@frozen
class HoldsChanged(TypedEvent):
    """A hold on the named dependency was set or lifted."""

    NAME = "check.holds_changed"
    name: str


def follows_up(ctx: Context) -> bool:
    """Whether a change of holds is followed by a check.

    A terminal may have been given only a part of the configuration.
    """
    return ctx.request.origin != "terminal" and not ctx.dry_run


def holds_changed(ctx: Context, name: str) -> None:
    """Starts the check that follows a change of holds.

    The hold is stored by now, and must not wait for a source or fail with one.
    """
    if not follows_up(ctx):
        return
    if ctx.queue:
        job_id = f"holds-{ctx.request.id}-{name}"
        ctx.later(HoldsChanged(name), job_id=job_id, lane=f"{branch_lane(ctx.name)}:check")
    else:
        with suppress(RelbotError):
            follow_up(ctx, name)


def follow_up(ctx: Context, name: str) -> Outcome | None:
    if ctx.paused or name not in ctx.config.dependencies:
        return None
    looked_up = check.look_up(ctx, ctx.default_branch, [name])
    looked_up.opens = False
    looked_up.tasks = [task for task in looked_up.tasks if task.action != "open"]
    return check.run_soon(ctx, looked_up, ctx.request.id)
