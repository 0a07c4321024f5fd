"""The channels and the builds that an environment file or a pixi manifest asks for."""

from collections.abc import Collection
from fnmatch import filter as matching

from bot.core.markdown import code
from bot.dependencies.pinned import PinnedFile, document_of
from bot.dependencies.registries.base import RegistryInstallation
from bot.pins import entries
from bot.pins.formats import conda, pixi

_FORMATS = {"conda": (conda.read, conda.channels), "pixi": (pixi.read, pixi.channels)}


class CondaInstallation(RegistryInstallation):
    def objection(self, variants: Collection[str], version: str, only_from: str | None) -> str | None:
        places = [place for place in self._pinned.places if place.variant in variants]
        wanted = {each.build: place.path for place in places for each in self._entries(place) if each.build}
        if not wanted or self._project.sources.is_offline:
            return None
        source = self._project.sources.get(self._config.with_indexes(self.indexes))
        builds = release.builds if (release := source.find(version)) else ()
        lacking = (build for build in wanted if builds and not matching(builds, build))
        return next(
            (f"not built as {code(each)}, which {code(wanted[each])} asks for" for each in lacking), None
        )

    def _named(self, place: PinnedFile) -> list[tuple[str, str]]:
        if place.pin.kind not in _FORMATS:
            return []
        own = [each.registry for each in self._entries(place) if each.registry]
        listed = own[:1] or _FORMATS[place.pin.kind][1](
            document_of(self._project, place.pin, place.path, place.data)
        )
        return [(place.path, channel) for channel in listed if channel != "nodefaults"]

    def _entries(self, place: PinnedFile) -> list[entries.Entry]:
        if place.pin.kind not in _FORMATS:
            return []
        document = document_of(self._project, place.pin, place.path, place.data)
        return entries.selected(document, place.pin, _FORMATS[place.pin.kind][0])
