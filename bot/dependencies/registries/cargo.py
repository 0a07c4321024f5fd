"""The index that a repository's Cargo settings give a crate."""

from bot.dependencies.pinned import PinnedFile, document_of
from bot.dependencies.registries.base import RegistryInstallation
from bot.pins import entries
from bot.pins.formats import cargo
from bot.sources.cargo import DEFAULT, resolved


class CargoInstallation(RegistryInstallation):
    def _named(self, place: PinnedFile) -> list[tuple[str, str]]:
        """A name that the repository gives no address is left to the user's configuration."""
        document = document_of(self._project, place.pin, place.path, place.data)
        own = entries.selected(document, place.pin, cargo.read) if place.pin.kind == "cargo" else []
        name = next((each.registry for each in own if each.registry), DEFAULT)
        files = list(self._above(place.path, ".cargo/config", ".cargo/config.toml"))
        index = resolved(name, [file.toml for file in files])
        return [] if index == DEFAULT else [(files[0].path if files else place.path, index)]
