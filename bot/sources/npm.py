"""Releases of a package in an npm registry."""

import base64
import os
import re
import shutil
from contextlib import suppress
from datetime import datetime
from pathlib import Path
from typing import Any
from urllib.parse import quote

from bot.core import redact
from bot.core.errors import Failed
from bot.core.regexes import lazy_regex
from bot.sources import credentials, http
from bot.sources.base import Release, Requirement
from bot.sources.dates import parse_date
from bot.sources.packages import PackageSource, ask_tool

_ABBREVIATED = "application/vnd.npm.install-v1+json; q=1.0, application/json; q=0.8"
_SETTING = lazy_regex(r"^[ \t]*([^\s=;#]+)[ \t]*=[ \t]*(\"[^\"\n]*\"|'[^'\n]*'|[^\s;#]*)", re.MULTILINE)


def npmrc(text: str) -> dict[str, str]:
    """The settings of an `.npmrc`, with no variable expanded."""
    return {key.strip("\"'"): value.strip("\"'") for key, value in _SETTING.findall(text)}


def scope_key(package: str) -> str | None:
    """The setting that gives a scoped package a registry of its own."""
    return f"{package.partition('/')[0]}:registry" if package.startswith("@") else None


def user_settings() -> dict[str, str]:
    """npm's environment variables, then the user's `.npmrc`, then the global one."""
    prefix = "npm_config_"
    variables = {
        name[len(prefix) :]: text for name, text in os.environ.items() if name.lower().startswith(prefix)
    }
    settings = {name if name[:1] == "/" else name.lower(): text for name, text in variables.items() if text}
    settings = _file(settings.get("userconfig", "~/.npmrc")) | settings
    root = settings.get("prefix") or os.environ.get("PREFIX")
    if not root and (node := shutil.which("node")):
        root = str(Path(node).resolve().parent.parent)
    path = settings.get("globalconfig") or (root and f"{root}/etc/npmrc")
    return (_file(path) if path else {}) | settings


def _file(path: str) -> dict[str, str]:
    try:
        text = Path(path).expanduser().read_text("utf-8-sig", "replace")
    except OSError:
        return {}
    return npmrc(re.sub(r"\$\{(\w+)\??\}", lambda found: os.environ.get(found[1], ""), text))


def _login(registry: str, settings: dict[str, str]) -> str | None:
    """The login that the user keeps for this address, or for the nearest one above it."""
    address = credentials.without_login(registry).partition(":")[2].rstrip("/")
    while credentials.origin(registry) and address.strip("/"):
        keys = ("_authToken", "_auth", "username", "_password")
        token, basic, user, password = (
            settings.get(f"{address}/:{key}") or settings.get(f"{address}:{key}") for key in keys
        )
        with suppress(ValueError):
            if user and password and not basic:
                basic = base64.b64encode(f"{user}:".encode() + base64.b64decode(password)).decode()
        if secret := token or basic:
            redact.remember(secret)
            return f"Bearer {token}" if token else f"Basic {basic}"
        address = address.rpartition("/")[0]
    return credentials.login_for(registry)


def _mapping(document: object, key: str) -> dict[str, Any]:
    found = document.get(key) if isinstance(document, dict) else None
    return found if isinstance(found, dict) else {}


class NpmSource(PackageSource):
    option, withdrawn = "registry", "deprecated"

    def _list(self, registry: str | None) -> list[Release]:
        return [
            Release(version, prerelease=self.scheme.is_prerelease(version), yanked=_deprecation(manifest))
            for version, manifest in _mapping(self._document(registry), "versions").items()
            if self.scheme.parse(version) is not None
        ]

    def find(self, wanted: str) -> Release | None:
        """Also finds the release that a dist-tag stands for, such as `next`."""
        return super().find(wanted) or super().find(str(self._tags().get(wanted, wanted)))

    def _tags(self) -> dict[str, Any]:
        return _mapping(self._document(self._registries()[0]), "dist-tags")

    def candidates(self, pinned: str | None) -> list[Release]:
        """The releases up to the one tagged `latest`, unless the pin is beyond that already."""
        latest = str(self._tags().get("latest"))
        if pinned and self.scheme.is_lower(latest, pinned):
            return self.releases()
        return [each for each in self.releases() if not self.scheme.is_lower(latest, each.version)]

    def date(self, release: Release) -> datetime | None:
        return parse_date(self._details()[0].get(release.version))

    def project_links(self, release: Release) -> dict[str, str]:
        return self._details()[1].get(release.version, {})

    def _details(self) -> tuple[dict[str, Any], dict[str, dict[str, str]]]:
        """Dates and links by version. Only the full document has them, and it is many times larger."""

        def read() -> tuple[dict[str, Any], dict[str, dict[str, str]]]:
            document = self._fetch(self._registries()[0], "application/json")
            versions = _mapping(document, "versions")
            links = {each: _links(document) | _links(_mapping(versions, each)) for each in versions}
            return _mapping(document, "time"), links

        return self._once("details", read)

    def requirements(self, release: Release) -> list[Requirement]:
        """Its peers. Any other dependency gets a copy of its own, whatever the project pins."""
        manifest = _mapping(self._document(self._registries()[0]), "versions").get(release.version)
        return [Requirement(name, str(each)) for name, each in _mapping(manifest, "peerDependencies").items()]

    def _document(self, registry: str | None) -> dict[str, Any]:
        key = "npm document", self.name, registry
        return self._resources.once(key, lambda: self._fetch(registry, _ABBREVIATED))

    def _fetch(self, registry: str | None, accept: str) -> dict[str, Any]:
        settings = self._resources.once(user_settings, user_settings)
        own = settings.get(scope_key(self.name) or "") or settings.get("registry")
        url = registry or own or self._resources.once(_default_registry, _default_registry)
        page = f"{url.rstrip('/')}/{quote(self.name, safe='@')}"
        with http.request(
            self._resources.connections(), page, {"Accept": accept}, _login(url, settings)
        ) as answer:
            if answer.status in (404, 410):
                raise self._absent(url)
            answer.require_success()
            document = answer.json()
        if not _mapping(document, "versions"):
            raise self._absent(url) if "unpublished" in _mapping(document, "time") else self._invalid(url)
        return document


def _default_registry() -> str:
    instead = "Set `NPM_CONFIG_REGISTRY`."
    answer = ask_tool(["npm", "config", "get", "registry", "--global", "--no-update-notifier"], instead)
    if credentials.origin(url := answer.stdout.strip()) is None:
        raise Failed(f"`npm config get registry` gave no address. {instead}")
    return url


def _links(manifest: dict[str, Any]) -> dict[str, str]:
    repository = _mapping(manifest, "repository").get("url") or manifest.get("repository")
    if isinstance(repository, str):  # `OWNER/NAME` is short for a repository on GitHub
        repository = re.sub(r"^(?:github:)?(?=[\w-]+/[\w.-]+$)", "https://github.com/", repository)
    links = {"repository": repository, "homepage": manifest.get("homepage")}
    return {label: link for label, link in links.items() if isinstance(link, str)}


def _deprecation(manifest: object) -> str | None:
    reason = manifest.get("deprecated") if isinstance(manifest, dict) else None
    return None if not reason else reason[:500] if isinstance(reason, str) else ""
