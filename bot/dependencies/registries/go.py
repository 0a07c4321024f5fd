"""Which versions a Go module's path allows."""

from collections.abc import Collection

from bot.core.markdown import code
from bot.core.regexes import lazy_regex
from bot.dependencies.registries.base import RegistryInstallation
from bot.versions.shapes import numbers

_MAJOR_PATH = lazy_regex(r"(?P<stem>gopkg\.in/.*\.|.*/(?=v(?:[2-9]|\d\d)))v(?P<major>\d+)(?:-unstable)?")


class GoInstallation(RegistryInstallation):
    def objection(self, variants: Collection[str], version: str, only_from: str | None) -> str | None:
        """From v2 on, each major version is a module of its own."""
        module, major = self._config.subject, next(iter(numbers(version)), None)
        path = _MAJOR_PATH.fullmatch(module)
        allowed = (path["major"], "0" * (path["major"] == "1")) if path else ("0", "1")
        if major is None or major in allowed or (version.endswith("+incompatible") and not path):
            return None
        stem = path["stem"] if path else f"{module}/"
        other = stem.rstrip("/") if major in ("0", "1") and stem.endswith("/") else f"{stem}v{major}"
        return f"a version of {code(other)}, another module, to which the code's imports must move first"
