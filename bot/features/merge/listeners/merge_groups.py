"""Sets the bot's required statuses on a merge group, which would otherwise time out waiting for them."""

from typing import Literal

from bot.context import HostedContext
from bot.core.events import MergeGroupCreated
from bot.core.model import OWN_PREFIX
from bot.features.merge.messages import merge_queue as say
from bot.features.release.release_pulls import STATUS, ReleasePull
from bot.forge.records import Check, PullRequest


def listen(ctx: HostedContext, event: MergeGroupCreated) -> None:
    required = [
        name for name in ctx.forge.branch_rules(event.base).required_checks if name.startswith(OWN_PREFIX)
    ]
    if not required:
        return
    pull = ctx.pull(event.number)
    if not pull.open or pull.base != event.base:
        return
    # Anyone with write access can push a branch of that name, and so ask for a verdict on any commit.
    if not ctx.forge.queue_state(pull.number).is_queued:
        return
    own = {each.name: each for each in ctx.forge.checks(pull.head) if ctx.is_bot(each.author)}
    for name in required:
        ctx.forge.set_status(event.sha, name, *_verdict(ctx, pull, name, own.get(name)))


def _verdict(
    ctx: HostedContext, pull: PullRequest, name: str, on_head: Check | None
) -> tuple[Literal["success", "failure"], str]:
    """The group's status. Release eligibility is judged afresh, since the phase may have changed."""
    if name == STATUS and ctx.is_release_branch(pull.base):
        judged = ReleasePull(ctx, pull).judge()
        return "success" if judged.is_cleared else "failure", judged.summary
    if on_head is None:
        return "failure", say.NO_VERDICT
    return "success" if on_head.state == "passed" else "failure", on_head.summary
