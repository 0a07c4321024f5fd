"""Judges the pins, and the configuration, that a PR changes: for its status, and again for its merge."""

from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress

from bot.config import REPO_CONFIG, Dependency
from bot.config.document import ConfigDocument
from bot.config.loading import describe, read_repo_config
from bot.context import HostedContext
from bot.core.errors import Failed, Invalid
from bot.core.model import Finding
from bot.dependencies.advisories import advisory_warnings
from bot.dependencies.holds import active_holds
from bot.dependencies.messages import pin_check as say
from bot.dependencies.pin_changes import PinChange, declared_in, pin_changes
from bot.dependencies.pin_check import check_existence, check_pins
from bot.dependencies.restrictions import restriction_on
from bot.dependencies.rules.holds import Hold
from bot.dependencies.rules.policy import VersionPolicy
from bot.dependencies.validation import mistakes_in
from bot.features.pin_check.messages import held
from bot.forge.records import PullRequest
from bot.locks import may_concern_a_lock
from bot.pulls.own_pulls import is_untouched


def judge(ctx: HostedContext, pull: PullRequest) -> list[Finding] | None:
    """Checks a PR whose head is fetched. None if it changes neither a pin nor the configuration.

    A held version is a finding for `review`: the hold may be lifted with no change to the PR.
    """
    base = ctx.tip(pull.base)
    paths = _paths(ctx, base, pull.head)
    touched = declared_in(_dependencies(ctx, pull.base), paths)
    may_lock = _audits_a_lock(ctx, paths)
    if not (touched or may_lock) and REPO_CONFIG not in paths:
        return None
    before, after = _as_merged(ctx, base, pull.head)
    moved = pin_changes(ctx, before, after, touched, ask_upstream=False)
    findings = [finding for change in moved for finding in _checked(ctx, change)]
    if moved and not is_untouched(ctx, pull):  # a bump is judged by its trailers, and a revert is never held
        findings += _held(ctx, moved)
    if (moved or may_lock) and not is_untouched(ctx, pull):  # the bot's own PR says so in its text
        findings += [Finding("advisory", "review", each) for each in advisory_warnings(ctx, before, after)]
    if REPO_CONFIG in paths:  # it may be moving a pin to another file, so its own file judges that
        return [*(each for each in findings if each.rule != "readable"), *_validated(ctx, after)]
    return findings if moved or findings else None


def touches_pins(ctx: HostedContext, base_branch: str, head: str) -> bool:
    """Whether a head changes the configuration, or a file that holds a pin. It asks only git."""
    paths = _paths(ctx, ctx.tip(base_branch), head)
    if REPO_CONFIG in paths or _audits_a_lock(ctx, paths):
        return True
    return bool(declared_in(_dependencies(ctx, base_branch), paths))


def _audits_a_lock(ctx: HostedContext, paths: set[str]) -> bool:
    return bool(ctx.readable_config.advisories) and any(map(may_concern_a_lock, paths))


def _checked(ctx: HostedContext, change: PinChange) -> list[Finding]:
    if not change.after.places and all(place.pin.is_discovered for place in change.before.places):
        return []  # the PR removes a dependency that no configuration names
    if _keeps_old_drift(change):
        return list(check_existence(ctx, change.after, change.variant, change.new))
    return check_pins(ctx, {change.name: change.after}, {(change.name, change.variant)})


def _keeps_old_drift(change: PinChange) -> bool:
    """Whether pins that differed still do, and all that agreed moved together, as with `bump --from`."""
    before, after = (
        each.values(change.variant, ask_upstream=False) for each in (change.before, change.after)
    )
    is_left_behind = any(old.agrees_with(value) for old in change.old for value in after)
    return 1 < len(after) <= len(before) and not is_left_behind and not change.after.problems


def _held(ctx: HostedContext, moved: Sequence[PinChange]) -> Iterator[Finding]:
    holds = active_holds(ctx)
    for change in moved:
        policy = VersionPolicy.of(change.name, change.after.dependency, holds)
        for value in change.new if any(hold.is_on(change.name) for hold in holds) else ():
            named, hold = value, None
            with suppress(Failed):
                named = change.after.identified(value)
                found = restriction_on(change.after, holds, named)
                if found and isinstance(found.cause, Hold):
                    hold, named = found.cause, found.value
            if hold := hold or policy.hold(named):
                yield Finding("hold", "review", held(change.title, named, hold))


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


def _as_merged(ctx: HostedContext, base: str, head: str) -> tuple[str, str]:
    """The trees before and after the merge. Where it would conflict, the PR is judged by itself."""
    fork_point = str(ctx.git.merge_base(base, head))
    merge = None if fork_point == base else ctx.git.merge(fork_point, base, head)
    return (base, merge.tree) if merge and not merge.conflicts else (fork_point, head)


def _validated(ctx: HostedContext, tree: str) -> list[Finding]:
    try:
        if (data := ctx.git.read(tree, REPO_CONFIG)) is None:
            return []
        own = read_repo_config(data)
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
