"""Checks that the bot can meet the default branch's rules: signed commits, and a merge queue."""

from collections.abc import Iterator

from bot.context import HostedContext
from bot.core.markdown import code
from bot.core.model import Finding
from bot.features.merge.messages.merge_queue import ACTIONS_TOKEN
from bot.forge.records import Access
from bot.pulls.messages.actions import DEFAULT_LOGIN
from bot.pulls.messages.propose import unsigned


def default_branch(ctx: HostedContext, granted: Access) -> Iterator[Finding]:
    branch = ctx.default_branch
    rules, must_sign = ctx.forge.branch_rules(branch), ctx.forge.requires_signatures(branch)
    if must_sign or ctx.config.commit.sign:
        if ctx.is_app:
            yield Finding("signatures", "pass", "GitHub will sign the bot's commits.")
        else:
            yield Finding("signatures", "fail", unsigned(branch, is_required=must_sign))
    if must_sign and ctx.config.merge.method == "rebase" and not rules.merge_queue:
        reason = f"{code(branch)} requires signed commits, and GitHub signs none in a rebase merge."
        yield Finding("merge method", "fail", f"{reason} Set `merge.method` to `squash` or `merge`.")
    if not rules.merge_queue:
        return
    if ctx.is_bot(DEFAULT_LOGIN):
        yield Finding("merge queue", "fail", ACTIONS_TOKEN.format(base=code(branch)))
    elif granted.permissions is not None and granted.permissions.get("merge_queues") != "write":
        fix = "Grant the App `merge_queues: write` and the event `merge_group`."
        yield Finding("merge queue", "review", f"{code(branch)} has a merge queue. {fix}")
    else:
        yield Finding("merge queue", "pass", f"`merge` will add PRs to the queue of {code(branch)}.")
