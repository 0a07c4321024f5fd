"""Releases of a crate in one of Cargo's sparse indexes."""

import json
import os
import re
import tomllib
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import Any

from bot.core import redact
from bot.core.errors import Failed
from bot.core.markdown import code
from bot.sources import credentials, http
from bot.sources.base import Release
from bot.sources.dates import parse_date
from bot.sources.packages import PackageSource, ask_tool

DEFAULT = "crates-io"
_SPARSE = "sparse+"
_COPIES = ("directory", "local-registry")  # sources that are filled from the one they replace
_NEWEST_SCHEMA = 2
_TOKEN_ADVICE = (
    "I send a token only to an index that your own settings name, "
    "so set both `CARGO_REGISTRIES_NAME_INDEX` and `CARGO_REGISTRIES_NAME_TOKEN`."
)
_PROBE = {"Cargo.toml": 'package.name = "probe"\nlib.path = "Cargo.toml"\ndependencies.absent = "1"\n'}


def _setting(configs: Iterable[Mapping[str, Any]], *keys: str) -> str | None:
    """The text at these keys in the first configuration that has one."""
    for config in configs:
        found: Any = config
        for key in keys:
            found = found.get(key) if isinstance(found, dict) else None
        if isinstance(found, str):
            return found
    return None


def resolved(registry: str, configs: list[Mapping[str, Any]]) -> str:
    """The index of a registry or of what replaces it. Where the configurations give none, it is a name."""
    for _ in range(10):  # replacements may form a circle
        other = _replacement(registry, configs)
        if not other or any(_setting(configs, "source", other, key) for key in _COPIES):
            break
        registry = other
    return _address(registry, configs)


def _address(name: str, configs: list[Mapping[str, Any]]) -> str:
    return (
        _setting(configs, "registries", name, "index")
        or _setting(configs, "source", name, "registry")
        or name
    )


def _replacement(registry: str, configs: list[Mapping[str, Any]]) -> str | None:
    """What replaces a source of this name, or any source at the same address."""
    address = _address(registry, configs).rstrip("/")
    alike = (name for name in _names(configs, "source") if _address(name, configs).rstrip("/") == address)
    others = (_setting(configs, "source", name, "replace-with") for name in (registry, *alike))
    return next(filter(None, others), None)


def _names(configs: list[Mapping[str, Any]], table: str) -> list[str]:
    return [name for config in configs if isinstance(config.get(table), dict) for name in config[table]]


def _user_configs() -> list[Mapping[str, Any]]:
    """Cargo's environment variables and the user's files, first what prevails."""
    registries: dict[str, dict[str, str]] = {}
    for variable, text in os.environ.items():
        if found := re.fullmatch(r"CARGO_REGISTRIES_(\w+)_(INDEX|TOKEN)", variable):
            for name in (found[1].lower(), found[1].lower().replace("_", "-")):
                registries.setdefault(name, {})[found[2].lower()] = text
    configs: list[Mapping[str, Any]] = [{"registries": registries}]
    home = Path(os.environ.get("CARGO_HOME") or "~/.cargo").expanduser()
    for name in ("credentials", "credentials.toml", "config", "config.toml"):
        try:
            configs.append(tomllib.loads((home / name).read_text("utf-8-sig")))
        except OSError:
            continue
        except ValueError:
            raise Failed(f"Cargo's file {code(name)} is malformed.") from None
    return configs


def _token(index: str, configs: list[Mapping[str, Any]]) -> str | None:
    """The token of a registry to which the user's own settings give this address.

    Cargo keeps tokens by name, and a repository could give a name any address.
    """
    for name in _names(configs, "registries"):
        own = (_setting(configs, "registries", name, "index") or "").removeprefix(_SPARSE).rstrip("/")
        if own == index and (token := _setting(configs, "registries", name, "token")):
            redact.remember(token)
            return token
    return None


def _default_index() -> str:
    """Cargo prints no setting for its default index, but logs where it would cache it."""
    instead = "Set the `index` of the source."
    environment = {"CARGO_HOME": "home", "CARGO_LOG": "cargo::sources::registry=debug"}
    log = ask_tool(["cargo", "generate-lockfile", "--offline"], instead, _PROBE, environment).stderr
    if not (found := re.search(r"registry[/\\]+index[/\\]+([\w.]+)-[0-9a-f]{16}[/\\]+\.cache", log)):
        raise Failed(f"This `cargo` does not tell its default sparse index. {instead}")
    return f"{_SPARSE}https://{found[1]}"


def _path(crate: str) -> str:
    name = crate.lower()
    return f"{ {1: '1', 2: '2', 3: f'3/{name[0]}'}.get(len(name), f'{name[:2]}/{name[2:4]}') }/{name}"


class CargoSource(PackageSource):
    """Versions lack their build metadata, which Cargo ignores and warns of in a manifest."""

    option = "index"

    def _list(self, registry: str | None) -> list[Release]:
        configs = self._resources.once(_user_configs, _user_configs)
        index = self._index(registry or DEFAULT, configs).removeprefix(_SPARSE).rstrip("/")
        login = _token(index, configs) or credentials.login_for(index)
        with http.request(self._resources.connections(), f"{index}/{_path(self.name)}", {}, login) as answer:
            if answer.status in (404, 410, 451):
                raise self._absent(index)
            if answer.status in (401, 403) and not login:
                raise Failed(f"{http.shown(index)} denied access (HTTP {answer.status}). {_TOKEN_ADVICE}")
            answer.require_success()
            lines = [line for line in answer.body().splitlines() if line.strip()]
        releases = list(filter(None, map(self._release, lines)))
        if lines and not releases:
            raise self._invalid(index)
        return releases

    def find(self, wanted: str) -> Release | None:
        return super().find(wanted.partition("+")[0])

    def project_links(self, release: Release) -> dict[str, str]:
        """An index has no links, but names the registry's API, which does."""
        configs = self._resources.once(_user_configs, _user_configs)
        index = self._index(self._registries()[0] or DEFAULT, configs).removeprefix(_SPARSE).rstrip("/")
        api = self._document(f"{index}/config.json", _token(index, configs)).get("api")
        if not isinstance(api, str):
            return {}
        about = self._document(http.follow(index, f"{api.rstrip('/')}/api/v1/crates/{self.name}"))
        return {label: _setting([about], "crate", label) or "" for label in ("repository", "homepage")}

    def _document(self, url: str, token: str | None = None) -> dict[str, Any]:
        login = token or credentials.login_for(url)
        with http.request(self._resources.connections(), url, {}, login) as answer:
            return answer.json() if answer.status == 200 else {}

    def _index(self, registry: str, configs: list[Mapping[str, Any]]) -> str:
        index = self._config.option("index") or resolved(registry, configs)
        if index == DEFAULT:
            return self._resources.once(_default_index, _default_index)
        if "://" not in index:
            raise Failed(f"No Cargo configuration gives the registry {code(index)} an `index`.")
        if not (index.startswith(_SPARSE) or self._config.option("index")):
            raise Failed(f"{http.shown(index)} is a git index, and I read only sparse ones.")
        return index

    def _release(self, line: bytes) -> Release | None:
        """None for an entry that Cargo passes over: a malformed one, or one of a later schema."""
        try:
            entry = json.loads(line)
            version = entry["vers"].partition("+")[0]
            if (entry.get("v") or 1) > _NEWEST_SCHEMA:
                return None
        except (ValueError, KeyError, TypeError, AttributeError, RecursionError):
            return None
        return Release(
            version,
            prerelease=self.scheme.is_prerelease(version),
            yanked="" if entry.get("yanked") else None,
            date=parse_date(entry.get("pubtime")),
        )
