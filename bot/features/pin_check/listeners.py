"""The `relbot/pins` status: checks the pins, and the configuration, that a PR changes."""

from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass

from bot.config import REPO_CONFIG, Dependency, load_repo_config
from bot.config.document import ConfigDocument
from bot.config.loading import describe
from bot.context import HostedContext
from bot.core.errors import Invalid
from bot.core.events import PullEdited, PullOpened, PullPushed, PullReopened, TypedEvent
from bot.core.model import Finding, thread_lane
from bot.dependencies.messages import pin_check as say
from bot.dependencies.pin_changes import declared_in, pin_changes
from bot.dependencies.pin_check import check_pins
from bot.dependencies.validation import mistakes_in
from bot.forge.records import PullRequest
from bot.pulls.pull_heads import fetch_head
from bot.pulls.statuses import set_own_status
from bot.pulls.sticky import Sticky

STATUS = "relbot/pins"
_FIRST_DELAY = 300
_MOST_RETRIES = 8  # each waits twice as long: about a day in all


@dataclass(frozen=True)
class RetryDue(TypedEvent):
    """It is time to ask again a source that did not answer."""

    NAME = "pins.retry"
    number: int
    sha: str
    tries: int


Events = PullOpened | PullReopened | PullPushed | PullEdited | RetryDue


def listen(ctx: HostedContext, event: Events) -> None:
    if isinstance(event, PullEdited) and not event.old_base:
        return
    pull = ctx.pull(event.number)
    if not pull.open or pull.head != event.sha:
        return  # a later push has an event of its own
    base = ctx.git.branch(pull.base)
    fetch_head(ctx, pull)
    findings = _check(ctx, pull, base) if base else None
    if findings is not None:
        _report(ctx, pull, event, findings)
    elif _may_have_complained(ctx, pull, base, event) and Sticky(ctx, pull.number, "pins").comment:
        _report(ctx, pull, event, [])


def _dependencies(ctx: HostedContext, branch: str) -> Mapping[str, Dependency]:
    """The dependencies that the branch declares.

    Never the PR's own, whose sources could be anywhere. An invalid file gives none, since the PR may be what
    mends it.
    """
    with suppress(Invalid):
        return ctx.config_on(branch).dependencies
    return {}


def _paths(ctx: HostedContext, base: str, head: str) -> set[str]:
    fork_point = ctx.git.merge_base(base, head)
    return {change.path for change in ctx.git.changes(fork_point, head)} if fork_point else set()


def _check(ctx: HostedContext, pull: PullRequest, base: str) -> list[Finding] | None:
    """Checks the pins and configuration that a PR changes.

    None for a PR that changes neither a pin nor the configuration.
    """
    paths = _paths(ctx, base, pull.head)
    touched = declared_in(_dependencies(ctx, pull.base), paths)
    if not touched and REPO_CONFIG not in paths:
        return None
    before, after = _as_merged(ctx, base, pull.head)
    moved = pin_changes(ctx, before, after, touched, ask_upstream=False)
    read = {change.name: change.after for change in moved}
    findings = check_pins(ctx, read, {(change.name, change.variant) for change in moved})
    if REPO_CONFIG in paths:  # it may be moving a pin to another file, so its own file judges that
        return [*(each for each in findings if each.rule != "readable"), *_validated(ctx, after)]
    return findings if moved else None


def _as_merged(ctx: HostedContext, base: str, head: str) -> tuple[str, str]:
    """The trees before and after the merge. Where it would conflict, the PR is judged by itself."""
    fork_point = str(ctx.git.merge_base(base, head))
    merge = None if fork_point == base else ctx.git.merge(fork_point, base, head)
    return (base, merge.tree) if merge and not merge.conflicts else (fork_point, head)


def _validated(ctx: HostedContext, tree: str) -> list[Finding]:
    data = ctx.git.read(tree, REPO_CONFIG)
    if data is None:
        return []
    try:
        own = load_repo_config(data)
    except Invalid as mistakes:
        return [Finding("config", "fail", str(mistakes))]
    # The operator's pins are not this file's to answer for.
    config = ctx.operator.overlaid_with(own).model_copy(update={"dependencies": own.dependencies})
    document = ConfigDocument.read(data)
    return [
        Finding("config", "fail", describe(REPO_CONFIG, document.mistake(key, message)))
        for key, message in mistakes_in(ctx, config, tree)
        if key[0] != "run"
    ] or [Finding("config", "pass", say.valid_config(REPO_CONFIG))]


def _may_have_complained(ctx: HostedContext, pull: PullRequest, base: str | None, event: Events) -> bool:
    """Whether an earlier check may have left a comment. It spares most pushes a look at the comments."""
    if not isinstance(event, PullPushed) or base is None:
        return not isinstance(event, PullOpened)
    earlier = event.before and ctx.git.resolve(event.before)
    paths = _paths(ctx, base, earlier) if earlier else {REPO_CONFIG}
    return REPO_CONFIG in paths or bool(declared_in(_dependencies(ctx, pull.base), paths))


def _report(ctx: HostedContext, pull: PullRequest, event: Events, findings: Sequence[Finding]) -> None:
    failed = [finding for finding in findings if finding.result == "fail"]
    unknown = [finding for finding in findings if finding.result == "unknown"]
    tries = event.tries if isinstance(event, RetryDue) else 0
    notice = Sticky(ctx, pull.number, "pins")
    if failed:
        notice.show(say.complaint(failed, pull.head))
        set_own_status(ctx, pull, STATUS, "failure", say.status_line(failed))
        return
    if not isinstance(event, PullOpened) and notice.comment:
        notice.show(say.mended(unknown, pull.head))
    if not unknown:
        set_own_status(ctx, pull, STATUS, "success", say.all_sound())
    elif tries >= _MOST_RETRIES or ctx.queue is None:
        set_own_status(ctx, pull, STATUS, "error", say.status_line(unknown))
    else:  # a job of its own, since waiting here would hold up the PR's commands
        if not tries:
            set_own_status(ctx, pull, STATUS, "pending", say.status_line(unknown))
        ctx.later(
            RetryDue(pull.number, pull.head, tries + 1),
            job_id=f"{ctx.request.id.partition('+')[0]}+pins-{tries + 1}",
            lane=thread_lane(ctx.name, pull.number),
            delay=_FIRST_DELAY * 2**tries,
        )
