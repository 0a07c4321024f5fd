"""Lets `--from` say which dependency a short, loose or misspelt name means."""

from collections.abc import Mapping
from dataclasses import replace

from bot.bumping import search_messages as say
from bot.bumping.search_requests import text_on
from bot.config import Dependency
from bot.config.names import matching_names
from bot.context import Context
from bot.dependencies.pin_changes import declared_in
from bot.dependencies.pinned import Pinned, read_pins
from bot.dependencies.rules.moves import BumpRequest
from bot.search import fallbacks, old_version
from bot.search.names import LooseName, Name, speaks_of_image
from bot.search.spellings import is_distinctive


def with_meant_name(ctx: Context, base: str, request: BumpRequest) -> tuple[BumpRequest, list[str]]:
    """Gives the request the name of the one dependency that fits and is at that version, and a note."""
    typed, old, known = request.name, request.only_from, ctx.config_on(base).dependencies
    if not (old and ctx.config.discover) or typed in known or "/" in typed:
        return request, []
    exact = matching_names(typed, known)
    alike = {name: known[name] for name in exact or _alike(typed, old, known)}
    holders = [each for each in read_pins(ctx, ctx.tip(base), alike).values() if _holds(each, old)]
    names = [each.name for each in holders if not _is_from_conda(each)] or [each.name for each in holders]
    if len(names) != 1:
        return request, []
    if not exact:
        name = Name(typed)
        texts = text_on(ctx, base, name, ()).documents
        if fallbacks.has_sure(old_version.places_of(texts, name, old, request.version or old, is_told=True)):
            return request, []
    return replace(request, name=names[0]), [say.took_name(typed, names[0], old)]


def others_at(ctx: Context, base: str, name: str, old: str) -> list[str]:
    """The other dependencies that are at this version, for a person who may have mistaken the name."""
    paths = {each.path for each in text_on(ctx, base, Name(name), ()).documents if old in each.text}
    read = read_pins(ctx, ctx.tip(base), declared_in(ctx.config_on(base).dependencies, paths))
    holders = {
        each.name
        for each in read.values()
        for place in each.places
        if each.name != name and any(each.written(match).is_named(old) for match in place.matches)
    }
    return sorted(holders, key=lambda each: (not LooseName(name).is_in(each), each))


def _alike(typed: str, old: str, known: Mapping[str, Dependency]) -> list[str]:
    """A faint likeness counts only with a version that nothing else is likely to have."""
    loose = LooseName(typed)
    found = [name for name in known if loose.is_in(name.rpartition("/")[2])]
    if found or not is_distinctive(old):
        return found
    if speaks_of_image(typed):
        return [name for name, each in known.items() if each.source and each.source.kind.pin_kind == "image"]
    return list(filter(loose.is_misspelling_of, known))


def _holds(pinned: Pinned, old: str) -> bool:
    """Whether a pin is at this version, or a range ends there."""
    ranges = (match.span.bounds or "" for place in pinned.places for match in place.matches)
    ends = {part.replace(" ", "") for bounds in ranges for part in bounds.split(",")}
    return pinned.has_written(old, pinned.unfrozen) or f"<={old}" in ends


def _is_from_conda(pinned: Pinned) -> bool:
    """A conda package gives way, since a named version moves it along with its namesake."""
    return all(place.pin.kind == "conda" for place in pinned.places)
