"""Refuses a move that is held, not allowed, or to a version that a variant does not have."""

from collections.abc import Iterator, Sequence
from contextlib import suppress

from bot.config.dependencies import DEFAULT_VARIANT
from bot.context import Context, Project
from bot.core.errors import Failed, Invalid, Refused
from bot.core.markdown import code
from bot.dependencies.availability import availability, usable
from bot.dependencies.choose import would_change
from bot.dependencies.edit_pins import moving_part
from bot.dependencies.holds import active_holds
from bot.dependencies.messages import availability as available
from bot.dependencies.messages import bump as say
from bot.dependencies.pinned import Pinned
from bot.dependencies.ranges import sliding_advice
from bot.dependencies.resolve import resolve
from bot.dependencies.restrictions import restriction_on
from bot.dependencies.rules.holds import Hold
from bot.dependencies.rules.moves import BumpRequest, Move
from bot.dependencies.rules.policy import VersionPolicy
from bot.dependencies.spelling import sources_of
from bot.versions.values import Value

_MOST_TRIES = 10


def require_existing(ctx: Context, base: str, pinned: Pinned, moves: Sequence[Move]) -> list[str]:
    """Refuses a move to a version that does not exist, or cannot be installed. Returns what was verified."""
    if ctx.sources.is_offline:
        _require_installable(pinned, moves)
        return [f"{code(pinned.name)} was **not verified**: with `--offline`, its version is taken as told."]
    answers = {
        move: availability(ctx, moving_part(pinned, move), move.variant, move.target) for move in moves
    }
    lacking = [move for move in moves if answers[move].faults]
    if lacking:
        by_fault: dict[str, list[str]] = {}
        for move in lacking:
            for fault in answers[move].faults:
                by_fault.setdefault(fault, []).append(move.variant)
        named = len(pinned.dependency.all_variants) > 1
        faults = [
            f"{', '.join(map(code, kinds))}: {fault}" if named else fault for fault, kinds in by_fault.items()
        ]
        commands = list(_ways_out(ctx, base, pinned, moves, lacking))
        raise Refused(say.unavailable(pinned.name, lacking[0].target, faults, commands))
    _require_installable(pinned, moves)
    found = [line for answer in answers.values() for line in answer.found]
    if pinned.opaque or (not pinned.upstream and any(move.target.sha for move in moves)):
        found.append(f"{code(pinned.name)} was **not verified**: it has no `source` that could say.")
    return found


def _ways_out(
    ctx: Context, base: str, pinned: Pinned, moves: Sequence[Move], lacking: Sequence[Move]
) -> Iterator[str]:
    """Commands to paste, each of which would change something."""

    def command(*words: str) -> str:
        on_base = ["--base", base] if base != ctx.current_branch else []
        return say.command(ctx.command_prefix, "bump", pinned.name, *words, *on_base)

    target = lacking[0].target
    if not target.version:
        return
    variants = [move.variant for move in moves]
    limited = [] if variants == pinned.unfrozen else _variant_options(variants)
    with suppress(Failed, Invalid):
        if pinned.upstream and not target.sha and pinned.upstream.commit(target.version):
            yield command("--ref", target.version, *limited)  # a branch, or a tag that is no release
        for version in _nearest_writable(ctx, pinned, variants, target.version):
            if any(would_change(pinned, variant, Value(version)) for variant in variants):
                yield command(version, *limited)
        able = [move.variant for move in moves if move not in lacking and pinned.places_of(move.variant)]
        # The dependency's own pins are shared by its variants, so they do not go ahead alone.
        if any(would_change(pinned, variant, target) for variant in able if variant != DEFAULT_VARIANT):
            at_ref = ["--ref", str(target.sha)] if target.past_tag else []
            yield command(target.version, *at_ref, *_variant_options(able))


def _variant_options(variants: Sequence[str]) -> list[str]:
    named_first = sorted(variants, key=lambda variant: variant == DEFAULT_VARIANT)
    return [word for variant in named_first for word in ("--variant", variant)]


def _nearest_writable(project: Project, pinned: Pinned, variants: Sequence[str], wanted: str) -> list[str]:
    """The versions on either side that exist in the pins' own spelling, and that the project can install."""

    def is_refused(version: str) -> bool:
        value = resolve(project, pinned, BumpRequest(pinned.name, version))
        is_lacking = any(availability(project, pinned, variant, value).faults for variant in variants)
        return is_lacking or pinned.uninstallable(variants, value) is not None

    known = _acceptable(project, pinned, variants)
    for _ in range(_MOST_TRIES):
        nearest = pinned.scheme.nearest(wanted, known)
        refused = set(filter(is_refused, nearest))
        if not refused:
            break
        known -= refused
    return [version for version in nearest if version not in refused]


def _acceptable(project: Project, pinned: Pinned, variants: Sequence[str]) -> set[str]:
    configs = {config for variant in variants for config in sources_of(pinned, variant)}
    offered = [{release.version for release in usable(project.sources.get(config))} for config in configs]
    policy = VersionPolicy.of(pinned.name, pinned.dependency, active_holds(project))
    return {version for version in set.intersection(*offered) if not policy.restriction(Value(version))}


def require_permitted(ctx: Context, pinned: Pinned, target: Value, holds: Sequence[Hold]) -> None:
    found = restriction_on(pinned, holds, target)
    if found is None:
        return
    reason = available.restricted(found.cause).rstrip(".")
    reason = say.containing(found.commit, reason) if found.commit else reason
    why = f"{code(pinned.name)} {code(found.value)} is {reason}."
    if isinstance(found.cause, Hold):
        lift = say.command(ctx.command_prefix, "unhold", pinned.name)
        raise Refused(f"{why} To lift the hold: {code(lift)}")
    raise Refused(f"{why} Change that in the configuration first.")


def _require_installable(pinned: Pinned, moves: Sequence[Move]) -> None:
    for move in moves:
        if reason := pinned.uninstallable([move.variant], move.target, move.only_from):
            way_out = sliding_advice(pinned, move) or "Name another version."
            raise Refused(f"{code(pinned.name)} {code(move.target)} is {reason}. {way_out}")
