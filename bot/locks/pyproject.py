"""Checks out a `pyproject.toml` so that no tool can reach the project's own build."""

import posixpath
from collections.abc import Iterable, Iterator
from typing import Any

from packaging.requirements import InvalidRequirement, Requirement

from bot.core.errors import Refused
from bot.core.markdown import code
from bot.locks import injected
from bot.locks.files import joined, table
from bot.locks.tool import Checkout

NAME = "pyproject.toml"
_BACKEND = {"requires": [], "build-backend": "backend", "backend-path": [".relbot"]}
# These name a program to run or a place to write.
_UV_DROPPED = (
    "python",
    "cache-dir",
    "keyring-provider",
    "extra-build-dependencies",
    "no-build-isolation",
    "no-build-isolation-package",
    "output-file",
    "target",
    "prefix",
)


def write_toml(checkout: Checkout, path: str, data: dict[str, Any]) -> None:
    import tomli_w

    checkout.write(path, tomli_w.dumps(data))


def check_out(checkout: Checkout, paths: Iterable[str]) -> None:
    """Checks out those of the paths that are a `pyproject.toml`, each with its `uv.toml`."""
    for path in (each for each in paths if posixpath.basename(each) == NAME):
        write_toml(checkout, path, without_build(checkout, path))
        if (settings := joined(posixpath.dirname(path), "uv.toml")) in checkout.files:
            write_toml(checkout, settings, _safe_for_uv(checkout.files.parsed(settings)))


def without_build(checkout: Checkout, path: str) -> dict[str, Any]:
    """A manifest whose backend is ours. uv builds an editable project even when told to build nothing."""
    data, folder = checkout.files.parsed(path), posixpath.dirname(path)
    project, uv = table(data, "project"), _safe_for_uv(table(data, "tool", "uv"))
    if project.get("dynamic") and "build-system" not in data:
        uv.setdefault("package", False)
    if not project or project.get("dynamic") or "build-system" in data:
        data["build-system"] = _BACKEND
    checkout.write(joined(folder, ".relbot/backend.py"), injected.source("backend"))
    if project and not {"dependencies", "optional-dependencies"} & set(project.get("dynamic", ())):
        try:
            checkout.write(joined(folder, ".relbot/METADATA"), "\n".join(_metadata(project)) + "\n")
        except InvalidRequirement as error:
            raise Refused(f"{code(path)} has a broken requirement: {code(error)}") from None
    table(data, "tool", "poetry").pop("requires-plugins", None)
    return data | {"tool": table(data, "tool") | {"uv": uv}} if uv or table(data, "tool", "uv") else data


def _safe_for_uv(settings: dict[str, Any]) -> dict[str, Any]:
    kept = {key: value for key, value in settings.items() if key not in _UV_DROPPED}
    return kept | {"pip": _safe_for_uv(table(kept, "pip"))} if "pip" in kept else kept


def _metadata(project: dict[str, Any]) -> Iterator[str]:
    """A lock records no version for a project whose version is dynamic, so any will do."""
    yield from ("Metadata-Version: 2.3", f"Name: {project.get('name')}")
    yield f"Version: {project.get('version', '0')}"
    if "requires-python" in project:
        yield f"Requires-Python: {project['requires-python']}"
    yield from (f"Requires-Dist: {line}" for line in project.get("dependencies", ()))
    for extra, lines in table(project, "optional-dependencies").items():
        yield f"Provides-Extra: {extra}"
        for requirement in map(Requirement, lines):
            condition = f"({requirement.marker}) and " if requirement.marker else ""
            requirement.marker = None
            yield f"Requires-Dist: {requirement} ; {condition}extra == '{extra}'"
