"""Refuses a move that is held, not allowed, or to a version that a variant does not have."""

from collections.abc import Iterator, Sequence
from contextlib import suppress

from bot.context import Context
from bot.errors import Failed, Refused
from bot.replies import availability as available
from bot.replies import bump as say
from bot.replies.text import code
from bot.rules import versions
from bot.rules.holds import Hold, hold_on
from bot.rules.moves import Move
from bot.rules.values import Value
from bot.workflows.availability import availability, sources_of, usable
from bot.workflows.pinned import Pinned


def require_existing(ctx: Context, base: str, pinned: Pinned, moves: Sequence[Move]) -> list[str]:
    """Returns what was verified."""
    answers = {move: availability(ctx, pinned, move.variant, move.target) for move in moves}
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
    found = [line for answer in answers.values() for line in answer.found]
    if pinned.opaque or (not pinned.upstream and any(move.target.sha for move in moves)):
        found.append(f"{code(pinned.name)} was **not verified**: it has no `source` that could say.")
    return found


def _ways_out(
    ctx: Context, base: str, pinned: Pinned, moves: Sequence[Move], lacking: Sequence[Move]
) -> Iterator[str]:
    target = lacking[0].target
    on_base = ["--base", base] if base != ctx.current_branch else []
    variants = [move.variant for move in moves]
    limited = [] if variants == pinned.unfrozen else _variant_options(variants)
    with suppress(Failed):
        for version in (
            versions.nearest(target.version, _common(ctx, pinned, variants)) if target.version else ()
        ):
            yield say.command(ctx.command_prefix, "bump", pinned.name, version, *limited, *on_base)
    able = [move.variant for move in moves if move not in lacking and pinned.places_of(move.variant)]
    if able and target.version:
        yield say.command(
            ctx.command_prefix, "bump", pinned.name, target.version, *_variant_options(able), *on_base
        )


def _variant_options(variants: Sequence[str]) -> list[str]:
    return [word for variant in variants for word in ("--variant", variant)]


def _common(ctx: Context, pinned: Pinned, variants: Sequence[str]) -> set[str]:
    configs = {config for variant in variants for config in sources_of(pinned, variant)}
    offered = [{release.version for release in usable(ctx.sources.get(config))} for config in configs]
    return set.intersection(*offered)


def require_permitted(ctx: Context, pinned: Pinned, target: Value, holds: Sequence[Hold]) -> None:
    what = f"{code(pinned.name)} {code(target)}"
    if hold := hold_on(holds, pinned.name, target):
        lift = say.command(ctx.command_prefix, "unhold", pinned.name)
        raise Refused(f"{what} is {available.held(hold).rstrip('.')}. To lift the hold: {code(lift)}")
    allowed = pinned.dependency.allowed
    if allowed and target.version and not versions.satisfies(target.version, allowed):
        raise Refused(
            f"{what} is outside `allowed` ({code(allowed)}). Change that in the configuration first."
        )
