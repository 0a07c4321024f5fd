"""Puts each pin back to its own earlier text, wherever it now stands in its file."""

import re
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress

from bot import pins
from bot.context import Project
from bot.core.frozen import frozen
from bot.dependencies.pin_changes import PinChange
from bot.dependencies.pinned import Pinned, PinnedFile
from bot.git import TreeEntry
from bot.git.objects import GITLINK
from bot.pins import Match, Pin
from bot.pins.document import Document, Splice
from bot.pins.ranges import ceiling_after


class Untraceable(Exception):
    """A pin in this file may have come from several earlier values."""

    def __init__(self, path: str) -> None:
        super().__init__(path)
        self.path = path


@frozen
class _Written:
    """A match's text, with the checksums and the upper bound that travel with it."""

    text: str
    digest: str | None
    hashes: str | None
    ceiling: str | None


@frozen
class _Origin:
    """One match before and after a change, which made `new` of `old`."""

    new: Match
    old: Match
    written: _Written  # of `old`
    new_ceiling: str | None


def restore_pins(
    project: Project, tree: str, read: Mapping[str, Pinned], changes: Sequence[PinChange]
) -> str:
    """`tree`, whose pins are `read`, with these changes taken back. Asks no source."""
    splices: dict[str, set[Splice]] = defaultdict(set)
    places: dict[str, PinnedFile] = {}
    for change in changes:
        origins = _origins(change)
        for place in read[change.name].places_of(change.variant):
            anywhere = [each for (pin, _), found in origins.items() if pin == place.pin for each in found]
            places[place.path] = place
            splices[place.path].update(_splices(place, origins.get((place.pin, place.path), anywhere)))
    entries = {}
    for path, place in places.items():
        data = Document(path, place.data).spliced(_disjoint(splices[path]))
        if data != place.data:
            oid = data.decode() if place.entry.mode == GITLINK else project.git.write_blob(data)
            entries[path] = TreeEntry(place.entry.mode, oid)
    return project.git.edit_tree(tree, entries)


def without_pin_changes(project: Project, after: str, changes: Sequence[PinChange]) -> str | None:
    """The tree of the very commit that made these changes, with all else that it did. None if untraceable."""
    with suppress(Untraceable):
        return restore_pins(project, after, {change.name: change.after for change in changes}, changes)
    return None


def _origins(change: PinChange) -> dict[tuple[Pin, str], list[_Origin]]:
    earlier = {(place.pin, place.path): place for place in change.before.places_of(change.variant)}
    origins = {}
    for place in change.after.places_of(change.variant):
        if was := earlier.get((place.pin, place.path)):
            text, new_text = (Document(each.path, each.data).text for each in (was, place))
            origins[place.pin, place.path] = [
                _Origin(new, old, _written(text, old), _written(new_text, new).ceiling)
                for new, old in _paired(place.matches, was.matches)
            ]
    return origins


def _paired(new: Sequence[Match], old: Sequence[Match]) -> Iterator[tuple[Match, Match]]:
    """Pairs each new match with the one that it replaced.

    That goes by position; or, where the change added or dropped lines, with each value that it may have
    replaced.
    """
    if len(new) == len(old):
        yield from zip(new, old, strict=True)
        return
    by_text = {match.text: match for match in old}
    kept = {match.text for match in new}
    gone = [match for text, match in by_text.items() if text not in kept] or list(by_text.values())
    for match in new:
        yield from ((match, each) for each in ([by_text[match.text]] if match.text in by_text else gone))


def _written(text: str, match: Match) -> _Written:
    digest, hashes = (span and text[slice(*span)] for span in (match.span.digest, match.span.hashes))
    ceiling = ceiling_after(text, match.span.end)
    return _Written(match.text, digest, hashes, ceiling[0] if ceiling else None)


def _splices(place: PinnedFile, origins: Sequence[_Origin]) -> Iterator[Splice]:
    for index, match in enumerate(place.matches):
        origin = _origin_of(place, index, origins)
        if origin is None or origin.old.fields == origin.new.fields:
            continue
        span, old = match.span, origin.written
        is_as_left = match.text == origin.new.text  # else its `{*}` has changed since, and stays so
        text = old.text if is_as_left else pins.new_text(match, origin.old.fields)
        yield Splice(span.start, span.end, text)
        was_strict = re.search(">(?!=)", origin.old.span.bounds or "")
        if was_strict and ">=" in (span.bounds or ""):  # a bump added the `=`
            sign = Document(place.path, place.data).text.rindex(">=", 0, span.start)
            yield Splice(sign, sign + 2, ">")
        for where, checksum in ((span.digest, old.digest), (span.hashes, old.hashes)):
            if where and checksum:
                yield Splice(*where, checksum)
        if old.ceiling and old.ceiling != origin.new_ceiling:
            ceiling = ceiling_after(Document(place.path, place.data).text, span.end)
            if ceiling and ceiling[0] == origin.new_ceiling:  # else it has changed since, and stays so
                yield Splice(*ceiling.span(), old.ceiling)


def _origin_of(place: PinnedFile, index: int, origins: Sequence[_Origin]) -> _Origin | None:
    """Finds which of the change's matches this one is.

    It goes by the closest likeness that leaves no doubt: line, text or value. Failing those, it goes by
    position.
    """
    match = place.matches[index]
    same_value = [origin for origin in origins if _value(origin.new) == _value(match)]
    same_text = [origin for origin in same_value if origin.new.text == match.text]
    same_line = [origin for origin in same_text if origin.new.line_text == match.line_text]
    for alike in (same_line, same_text, same_value):
        if len({origin.written for origin in alike}) == 1:
            return alike[0]
    if not same_value:
        return None
    if [origin.new.text for origin in origins] == [each.text for each in place.matches]:
        return origins[index]
    raise Untraceable(place.path)


def _value(match: Match) -> Mapping[str, str]:
    """A match's fields without its digest: one that was refreshed since belongs to the same version."""
    return {name: text for name, text in match.fields.items() if name != "digest"} or match.fields


def _disjoint(splices: set[Splice]) -> Iterator[Splice]:
    """Drops overlapping splices. Two pins may cover the same text. The wider one then restores it."""
    done = 0
    for splice in sorted(splices, key=lambda splice: (splice.start, -splice.end, splice.text)):
        if splice.start >= done:
            done = splice.end
            yield splice
