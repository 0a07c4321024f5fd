"""What npm, yarn and pnpm share: workspaces, `.npmrc`, and manifests that name nothing to run."""

import json
import posixpath
import re
from collections.abc import Iterator
from typing import Any

from bot.core.regexes import lazy_regex
from bot.locks.files import table
from bot.locks.tool import Checkout, Lock, LockMove

NAME = "package.json"
# No git, since every one of these tools runs the `prepare` script of a dependency that it clones.
# npm fetches a forge's commit without git too, and prepares it despite `--ignore-scripts`, under the
# package's own `.npmrc`. Variables outrank that file, and this shell runs nothing.
VARIABLES = {
    "GIT_ALLOW_PROTOCOL": "none",
    "npm_config_git": "/usr/bin/false",
    "npm_config_ignore_scripts": "true",
    "npm_config_script_shell": "/usr/bin/true",
    "COREPACK_ENABLE_PROJECT_SPEC": "0",
    "COREPACK_ENABLE_NETWORK": "0",
    "npm_config_update_notifier": "false",
}
_SECTIONS = ("dependencies", "devDependencies", "optionalDependencies")
_NPMRC = lazy_regex(
    r"[ \t]*(?:(?:@[\w.-]+:)?registry|legacy-peer-deps|strict-peer-dep(?:endencie)?s|auto-install-peers"
    r"|lockfile-version|omit-lockfile-registry-resolved|install-(?:links|strategy)|prefer-dedupe|before"
    r"|resolution-mode|dedupe-peer-dependents|(?:link|prefer)-workspace-packages|exclude-links-from-lockfile"
    r"|shared-workspace-lockfile|lockfile-include-tarball-url|inject-workspace-packages"
    r"|resolve-peers-from-workspace-root|peers-suffix-max-length)[ \t]*=[^$]*"
)


def members(lock: Lock) -> set[str]:
    """The root's manifest, its workspaces', and those that any of them names by a path."""
    files = lock.files
    listed = files.parsed(lock.beside(NAME)).get("workspaces") or []
    if lock.path.endswith("pnpm-lock.yaml"):
        listed = files.parsed(lock.beside("pnpm-workspace.yaml"))
    patterns = listed.get("packages") or [] if isinstance(listed, dict) else listed
    waiting, found = [*files.manifests(lock.folder, [*patterns, "."], NAME)], set()
    files.load(waiting)
    while waiting:
        if (path := waiting.pop()) not in found:
            found.add(path)
            specs = (str(spec) for section in _sections(files.parsed(path)) for spec in section.values())
            local = [
                spec.partition(":")[2] for spec in specs if spec.startswith(("file:", "link:", "portal:"))
            ]
            waiting += files.manifests(posixpath.dirname(path), local, NAME)
    return found


def _sections(manifest: dict[str, Any]) -> Iterator[dict[str, Any]]:
    return (table(manifest, section) for section in _SECTIONS)


def manifests(lock: Lock) -> dict[str, dict[str, Any]]:
    """The lock's manifests, with no script that does anything and no program of their own choosing."""
    every = {path: lock.files.parsed(path) for path in lock.members if path.endswith(NAME)}
    for manifest in every.values():
        if "scripts" in manifest:  # npm records whether there are any
            manifest["scripts"] = dict.fromkeys(table(manifest, "scripts"), "exit 0")
        for key in ("packageManager", "devEngines", "volta"):
            manifest.pop(key, None)
        for key in ("configDependencies", "executionEnv"):
            table(manifest, "pnpm").pop(key, None)
    return every


def pin_exactly(every: dict[str, dict[str, Any]], move: LockMove) -> list[str]:
    """Makes exact the ranges that a bump wrote; failing those, all that admit the version. Gives them."""
    named = [section for manifest in every.values() for section in ranges_of(manifest, move.package)]
    admitting = [section for section in named if admits(str(section[move.package]), move.version)]
    written = [section for section in admitting if move.version in section[move.package]]
    ranges = []
    for section in admitting if move.old or not written else written:
        ranges.append(section[move.package])
        section[move.package] = move.version
    return ranges


def admits(allowed: str, version: str) -> bool:
    from nodesemver import satisfies  # type: ignore[import-untyped]

    is_range = len(allowed) <= 200 and re.fullmatch(r"[\w\s.^~<>=|*+-]*", allowed)  # not a path or a URL
    return bool(is_range and satisfies(version, allowed, loose=True))


def ranges_of(manifest: dict[str, Any], package: str) -> list[dict[str, Any]]:
    """The sections of a manifest that name a package."""
    return [section for section in _sections(manifest) if package in section]


def old_version(lock: Lock, move: LockMove) -> str:
    return move.old or lock.versions(move.package)[-1]


def write(checkout: Checkout, every: dict[str, dict[str, Any]]) -> None:
    for path, manifest in every.items():
        indent = re.search(r'\n([ \t]+)"', checkout.files.text(path))  # npm indents the lock alike
        checkout.write(path, json.dumps(manifest, indent=indent[1] if indent else 2) + "\n")


def check_out_settings(checkout: Checkout) -> None:
    """Checks out the patches, and the lines of `.npmrc` that bear on what is resolved."""
    lock = checkout.lock
    lines = checkout.files.text(lock.beside(".npmrc")).splitlines()
    checkout.write(lock.beside(".npmrc"), "".join(f"{line}\n" for line in lines if _NPMRC.fullmatch(line)))
    for path in checkout.files.entries:
        if path.endswith((".patch", ".tgz")) and posixpath.basename(path) in lock.text:
            checkout.copy_bytes(path)
