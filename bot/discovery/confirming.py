"""Checks that the pins which a format proposes match what it saw, and nothing else."""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import replace
from functools import cached_property
from typing import NamedTuple

from bot import pins
from bot.core.errors import RelbotError
from bot.core.regexes import lazy_regex
from bot.pins.document import Document
from bot.pins.mentions import DraftPin, Found, Mention, Unplaced
from bot.versions import ordering

_TELLING = ("version", "major", "minor", "tag", "sha", "short_sha", "sha256")
_SEVERAL = "the file holds several versions of it; name one with `bump --from`"
_MARKER = lazy_regex(r";\s*((?:python|sys|platform|os)_.*?\S)\s*(?:\s#.*)?$")
_MOST_PINS = 1000  # each is a pass over the file


def confirmed(found: Iterable[Found], path: str, data: bytes) -> Iterator[Found]:
    """Yields each mention whose pins match just what the format saw; for the others, why not."""
    file = _File(path, data)
    found = list(found)
    held = defaultdict(set)
    for each in found:
        if isinstance(each, Mention) and _is_fetched(each):
            held[each.name, each.upstream].add(each.pinned)
    for each in found:
        checked = file.checked(each) if isinstance(each, Mention) else each
        if (
            isinstance(checked, Mention)
            and _is_fetched(checked)
            and len(held[checked.name, checked.upstream]) > 1
        ):
            checked = Unplaced(checked.location, f"{checked.name} {checked.pinned}", _SEVERAL)
        if isinstance(checked, Mention) or not (isinstance(each, Mention) and each.is_echo):
            yield checked


def _is_fetched(mention: Mention) -> bool:
    """Whether a mention is a download or a checkout. One file's pins for those differ on purpose."""
    return mention.places[0].kind in ("regex", "variable") and not (mention.image or mention.is_echo)


class _Reading(NamedTuple):
    """What one pin matches in the file."""

    texts: set[str | None]
    newest: pins.Match | None  # only where it matches several versions


class _File:
    def __init__(self, path: str, data: bytes) -> None:
        self._path, self._data = path, data
        self._readings: dict[DraftPin, _Reading] = {}

    @cached_property
    def _document(self) -> Document:
        return Document(self._path, self._data)

    def checked(self, mention: Mention) -> Found:
        try:
            places = tuple(self._narrowed(place) for place in mention.places)
            doubt = next(filter(None, map(self._doubt, places)), None)
        except (pins.PinConfigError, RelbotError) as error:
            doubt = str(error)
        if doubt:
            return Unplaced(mention.location, f"{mention.name} {mention.pinned}", doubt)
        return replace(mention, places=places)

    def _read(self, place: DraftPin) -> _Reading:
        key = replace(place, holds="")
        if key not in self._readings:
            if len(self._readings) == _MOST_PINS:
                raise RelbotError(f"the file has over {_MOST_PINS} pins")
            pin = replace(pins.parse_pin(place.as_config("file")), scope="")
            matches = pins.find_in(self._document, pin, opaque=False)
            held = {tuple(match.fields.get(field) for field in _TELLING) for match in matches}
            is_ambiguous = len(held) > 1 and place.kind != "action"  # that is drift, which a bump mends
            self._readings[key] = _Reading(
                # A commit's match takes in the comment after it.
                {text for match in matches for text in (match.text, match.fields.get("sha"))},
                max(matches, key=lambda match: ordering.order(match.text)) if is_ambiguous else None,
            )
        return self._readings[key]

    def _narrowed(self, place: DraftPin) -> DraftPin:
        """Where markers tell a package's versions apart, keeps to the line with the newest."""
        newest = self._read(place).newest if place.kind in ("requirement", "range") else None
        marker = newest and newest.text == place.holds and _MARKER.search(newest.line_text[:400])
        return place.with_options(where=marker[1]) if marker else place

    def _doubt(self, place: DraftPin) -> str | None:
        reading = self._read(place)
        if place.holds not in reading.texts:
            return "no pin matches it as it is written"
        return _SEVERAL if reading.newest else None
