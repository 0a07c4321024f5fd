"""Reads a request for a bump that only a search can make: what it names, and which version it means."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace

from bot.bumping import search_messages as say
from bot.bumping.search_messages import Searched
from bot.config import Dependency, Variant
from bot.config.dependencies import DEFAULT_VARIANT
from bot.context import Context
from bot.core.errors import Invalid, Refused
from bot.dependencies import scopes
from bot.dependencies.pinned import Pinned, read_pins
from bot.dependencies.resolve import resolve
from bot.dependencies.rules.moves import BumpRequest, Move
from bot.dependencies.searched import may_search
from bot.dependencies.tree_text import TreeText, read_text
from bot.search import meaning, places
from bot.search.names import Name
from bot.search.ownership import Claim
from bot.search.spellings import is_commit
from bot.versions import ordering
from bot.versions.values import Value, without_v


def read_or_empty(ctx: Context, base: str, names: Sequence[str]) -> dict[str, Pinned]:
    """Reads the pins of these dependencies. One that no format knows has none, and is left to the search."""
    config = ctx.config_on(base)
    wanted = {
        name: config.dependencies[name]
        if name in config.dependencies or not may_search(ctx, name)
        else _without_pins(ctx, name)
        for name in names
    }
    return read_pins(ctx, ctx.tip(base), wanted)


def _without_pins(ctx: Context, name: str) -> Dependency:
    """A dependency that no format knows, with whatever the configuration says of it."""
    ctx.learn_pins(name, ())
    return ctx.config.dependencies[name].model_copy(
        update={"pins": (), "variants": {DEFAULT_VARIANT: Variant()}}
    )


def is_left_to_search(ctx: Context, pinned: Pinned, only_from: str | None) -> bool:
    """Whether no pin holds the version that is to move, so that only a search can find it."""
    if not may_search(ctx, pinned.name):
        return False
    held = [value for variant in pinned.unfrozen for value in pinned.values(variant, ask_upstream=False)]
    if only_from is None or not pinned.places:
        return not pinned.places
    may_be_named = pinned.upstream and any(not value.version for value in held)
    return bool(held) and not (may_be_named or pinned.has_written(only_from, pinned.unfrozen))


def with_old_version(
    ctx: Context, base: str, pinned: Pinned, request: BumpRequest, include: Sequence[str]
) -> tuple[BumpRequest, list[str]]:
    """Supplies `--from`, with a note that says so, where only one version is in the new one's series.

    It asks where the pins of a tool or an image are further from the new version than other places are.
    """
    new, source = request.version, pinned.dependency.source
    is_settled = request.only_from or request.every or request.variants or request.ref
    if not new or is_settled or not may_search(ctx, pinned.name):
        return request, []
    is_top = bool(pinned.places) and "" in scopes.by_scope(pinned, pinned.unfrozen)
    new, name = without_v(new), Name(pinned.name)
    values = (value for variant in pinned.unfrozen for value in pinned.values(variant, ask_upstream=False))
    held = {value.version for value in values if value.version}
    is_installed = source and (source.kind.own_names or source.kind.has_requirements or pinned.upstream)
    if is_top and is_installed and not all(ordering.is_lower(new, each) for each in held):
        return request, []  # what the project itself installs is what is meant, unless it would go down
    named = places.named_versions(text_on(ctx, base, name, include).documents, name, new)
    if is_top and is_installed:  # but its own files may hold it at two versions, told apart by markers
        named = [place for place in named if any(place.path == each.path for each in pinned.places)]
    found = meaning.candidates(named, new)
    nearest_pin = max((meaning.shared_numbers(each, new) for each in held), default=0)
    nearer = [each for each in found if meaning.shared_numbers(each, new) > nearest_pin]
    if is_top and not (held and any(ordering.is_lower(each, new) for each in nearer)):
        return request, []
    old = meaning.predecessor(held.union(found), new)
    if old is None and is_top:
        found |= {each: own for each in held if (own := [place for place in named if place.old == each])}
        raise _question(ctx, base, Move(pinned.name, DEFAULT_VARIANT, Value(new)), found, include)
    others = sorted(held.union(found) - {old, new}, key=ordering.order)
    if not (old and others):
        return request, []
    return replace(request, only_from=old), [say.took(pinned.name, old, others)]


def move_for(
    ctx: Context, base: str, pinned: Pinned, request: BumpRequest, variant: str, include: Sequence[str]
) -> Move:
    """The move of a dependency that only a search can find."""
    if not (request.version or request.ref):
        raise Invalid(say.needs_version(request.name, ctx.config.dependencies))
    target = resolve(ctx, replace(pinned, places=[]), request)
    olds = old_versions(ctx, base, request, target, include)
    only_from = None if request.every else olds[0]
    if only_from and is_commit(only_from) and not (target.sha or is_commit(target.version or "")):
        raise Invalid(say.needs_commit(only_from))
    return Move(request.name, variant, target, only_from, request.every, chosen=True)


def require_found(
    results: Sequence[Searched],
    moves: Sequence[Move],
    include: Sequence[str],
    others_at: Callable[[str, str], Sequence[str]],
) -> None:
    """Refuses a request that names a place, or an old version, where the search found nothing to move."""
    for searched in results:
        move = next(move for move in moves if move.name == searched.name)
        named = {each for place in searched.moved for each in (place.path, place.address)}
        for wanted in (each for each in include if each not in named):
            raise Invalid(say.not_included(wanted))
        is_there = move.only_from and move.target.is_named(move.only_from)
        if searched.is_all and not searched.moved and not is_there and not searched.is_at_target:
            others = others_at(move.name, move.only_from) if move.only_from else ()
            raise Refused(say.nothing_sure(searched, move.only_from, others))


def after_refresh(ctx: Context, results: Sequence[Searched], edited: str, final: str) -> list[Searched]:
    """Drops the places that were left in files which have since been generated anew."""
    anew = {each.path for each in ctx.git.changes(edited, final)} if edited != final else set()
    return [replace(each, left=[place for place in each.left if place.path not in anew]) for each in results]


def old_versions(
    ctx: Context, base: str, request: BumpRequest, target: Value, include: Sequence[str]
) -> list[str]:
    """The versions that a request means to leave. Asks where there are several."""
    if request.only_from:
        return [request.only_from]
    new, name = target.version or str(target.sha), Name(request.name)
    named = places.named_versions(text_on(ctx, base, name, include).documents, name, new)
    found = meaning.candidates(named, new)
    if not found and any(place.old == new for place in named):
        return [new]
    if not found:
        raise Invalid(say.not_found(request.name, ctx.config.dependencies, named))
    is_unlikely = all(  # a downgrade from a number that only stands near the name
        ordering.is_lower(new, place.old) and place.claim < Claim.DIRECT and not is_commit(new)
        for own in found.values()
        for place in own
    )
    if (len(found) > 1 or is_unlikely) and not request.every:
        raise _question(ctx, base, Move(request.name, DEFAULT_VARIANT, target), found, include)
    return list(found)


def _question(
    ctx: Context, base: str, move: Move, found: Mapping[str, Sequence[places.Place]], include: Sequence[str]
) -> Refused:
    commands = {old: command_for(ctx, base, move, old, include) for old in found}
    return Refused(say.which_version(move.name, found, commands))


def text_on(ctx: Context, base: str, name: Name, include: Sequence[str]) -> TreeText:
    paths = frozenset(each.rpartition(":")[0] or each for each in include)
    question = ("text", ctx.tip(base), name.pattern.pattern, paths)
    return ctx.once(question, lambda: read_text(ctx, ctx.tip(base), name, paths))


def command_for(ctx: Context, base: str, move: Move, old: str | None, include: Sequence[str]) -> list[str]:
    """The words of the command that repeats a move."""
    target = move.target
    words = [*ctx.command_prefix.split(), "bump", move.name, target.tag or target.version or str(target.sha)]
    if target.version and target.sha and (ctx.sources.is_offline or not target.tag):
        words += ["--ref", target.sha]
    words += ["--from", old] if old else ["--all"] if move.every else []
    words += ["--base", base] if base != ctx.current_branch else []
    words += ["--offline"] if ctx.sources.is_offline else []
    return words + [word for each in include for word in ("--include", each)]
