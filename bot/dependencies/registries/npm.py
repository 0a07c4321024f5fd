"""The registry that a repository's npm, pnpm or yarn settings give a package."""

import re
from collections.abc import Mapping

from bot.core.regexes import lazy_regex
from bot.dependencies.pinned import PinnedFile
from bot.dependencies.registries.base import RegistryInstallation
from bot.pins.document import Document
from bot.pins.entries import table, text_of
from bot.pins.trees import Node, read_trees
from bot.sources.npm import npmrc, scope_key, user_settings

_CLASSIC = lazy_regex(r"""^["']?((?:@[\w.-]+:)?registry)["']?[ \t]+["']?([^\s"']+)""", re.MULTILINE)


class NpmInstallation(RegistryInstallation):
    def _named(self, place: PinnedFile) -> list[tuple[str, str]]:
        """As in npm, anyone's registry for the package's scope prevails over a general one."""
        files = [
            (file.path, _settings(file))
            for file in self._above(place.path, ".yarnrc.yml", "pnpm-workspace.yaml", ".npmrc", ".yarnrc")
        ]
        scope = scope_key(self._config.subject) or ""
        is_users = scope in self._project.sources.once(user_settings, user_settings)
        keys = [scope] if is_users else [scope, "registry"]
        return [(path, settings[key]) for key in keys for path, settings in files if settings.get(key)][:1]


def _settings(file: Document) -> dict[str, str]:
    """A file's registries, under npm's keys."""
    if file.path.endswith(".npmrc"):
        return npmrc(file.text)
    if file.path.endswith(".yarnrc"):
        return dict(_CLASSIC.findall(file.text))
    top = table(next(iter(read_trees(file)), None))
    if file.path.endswith("pnpm-workspace.yaml"):
        return _pnpm_settings(file, top)
    owners = {"registry": top} | {f"@{name}:registry": each for name, each in table(top, "npmScopes").items()}
    return {key: text_of(file, table(each).get("npmRegistryServer")) or "" for key, each in owners.items()}


def _pnpm_settings(file: Document, top: Mapping[str, Node]) -> dict[str, str]:
    """`registries` gives each scope an address, or each address its `scopes`."""
    by_scope = {"default": text_of(file, top.get("registry"))}
    for key, entry in table(top.get("registries")).items():
        if isinstance(scopes := table(entry).get("scopes"), list):
            by_scope |= {text_of(file, scope) or "": key for scope in scopes}
        else:
            by_scope[key] = text_of(file, entry)
    return {
        "registry" if scope in ("default", "@") else f"{scope}:registry": url
        for scope, url in by_scope.items()
        if url
    }
