"""Which versions a Go module's path and `go.mod` allow."""

from collections.abc import Collection, Iterator

from bot.core.markdown import code
from bot.core.regexes import lazy_regex
from bot.dependencies.pinned import document_of
from bot.dependencies.registries.base import RegistryInstallation
from bot.pins.formats.go import excluded
from bot.versions.shapes import numbers

_MAJOR_PATH = lazy_regex(r"(?P<stem>gopkg\.in/.*\.|.*/(?=v(?:[2-9]|\d\d)))v(?P<major>\d+)(?:-unstable)?")


class GoInstallation(RegistryInstallation):
    def objection(self, variants: Collection[str], version: str, only_from: str | None) -> str | None:
        paths = (path for path, versions in self._exclusions(variants) if version in versions)
        return self._other_module(version) or next((f"excluded by {code(path)}" for path in paths), None)

    def _exclusions(self, variants: Collection[str]) -> Iterator[tuple[str, set[str]]]:
        for place in self._pinned.places:
            if place.variant in variants and place.pin.kind == "go":
                text = document_of(self._project, place.pin, place.path, place.data).text
                yield place.path, excluded(text, self._config.subject) if "exclude" in text else set()

    def _other_module(self, version: str) -> str | None:
        """From v2 on, each major version is a module of its own."""
        module, major = self._config.subject, next(iter(numbers(version)), None)
        path = _MAJOR_PATH.fullmatch(module)
        allowed = (path["major"], "0" * (path["major"] == "1")) if path else ("0", "1")
        if major is None or major in allowed or (version.endswith("+incompatible") and not path):
            return None
        stem = path["stem"] if path else f"{module}/"
        other = stem.rstrip("/") if major in ("0", "1") and stem.endswith("/") else f"{stem}v{major}"
        return f"a version of {code(other)}, another module, to which the code's imports must move first"
