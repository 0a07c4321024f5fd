"""Applies `labels.paths` to people's PRs. The bot's own get theirs when they are proposed."""

from bot.context import HostedContext
from bot.core import labels as label_rules
from bot.core.events import PullEdited, PullMissed, PullOpened, PullPushed, PullReopened
from bot.core.model import OWN_PREFIX
from bot.pulls.labelling import add_to_pull
from bot.pulls.provenance import is_own
from bot.pulls.pull_heads import fetch_head

Events = PullOpened | PullReopened | PullPushed | PullEdited | PullMissed


def listen(ctx: HostedContext, event: Events) -> None:
    if not _may_matter(ctx, event) or not ctx.config.labels.paths:
        return
    pull = ctx.pull(event.number)
    if not pull.open or is_own(ctx, pull):
        return
    fetch_head(ctx, pull)
    fork_point = ctx.git.merge_base(ctx.tip(pull.base), pull.head)
    paths = [change.path for change in ctx.git.changes(fork_point, pull.head)] if fork_point else []
    if missing := label_rules.lacking(label_rules.for_paths(ctx.config.labels.paths, paths), pull.labels):
        removed = (each.label or "" for each in ctx.forge.timeline(pull.number) if each.name == "unlabeled")
        if wanted := label_rules.lacking(missing, removed):  # whoever took one off meant it
            add_to_pull(ctx, pull, wanted)


def _may_matter(ctx: HostedContext, event: Events) -> bool:
    if isinstance(event, PullMissed):
        return True
    if isinstance(event, PullEdited) and not event.old_base:
        return False
    return not (event.is_from(OWN_PREFIX) and ctx.is_bot(event.author))
