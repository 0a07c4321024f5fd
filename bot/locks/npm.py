"""`package-lock.json` and `pnpm-lock.yaml`.

Neither tool can be told which version of a range to lock. So each runs twice: once with the version pinned
exactly, and once with the real manifests, when it keeps what is locked.
"""

from collections.abc import Sequence
from typing import Any

import yaml

from bot.core.errors import Refused
from bot.locks import package_json
from bot.locks.files import table
from bot.locks.tool import Checkout, Lock, LockMove, LockTool

_NPM = ("install", "--package-lock-only", "--ignore-scripts", "--no-audit", "--no-fund")
_PNPM = (
    *("install", "--lockfile-only", "--no-frozen-lockfile", "--ignore-scripts", "--ignore-pnpmfile"),
    *("--config.manage-package-manager-versions=false", "--reporter=append-only"),
)
_WORKSPACE = "pnpm-workspace.yaml"
_WORKSPACE_KEYS = """
    packages catalog catalogs overrides packageExtensions patchedDependencies peerDependencyRules
    autoInstallPeers dedupePeerDependents excludeLinksFromLockfile ignoredOptionalDependencies
    injectWorkspacePackages linkWorkspacePackages preferWorkspacePackages resolutionMode
    strictPeerDependencies minimumReleaseAge minimumReleaseAgeExclude lockfileIncludeTarballUrl
    peersSuffixMaxLength resolvePeersFromWorkspaceRoot
"""


def _refresh_npm(checkout: Checkout, moves: Sequence[LockMove]) -> None:
    lock = checkout.lock
    package_json.check_out_settings(checkout)
    pinned = package_json.manifests(lock)
    root = pinned[lock.beside(package_json.NAME)]
    for move in moves:
        if package_json.pin_exactly(pinned, move):
            continue
        holders = [pinned[path] for path in _holders(lock, move) if path in pinned]
        for manifest in holders:  # an override would not reach through a workspace
            for section in package_json.ranges_of(manifest, move.package) or [
                manifest.setdefault("dependencies", {})
            ]:
                section[move.package] = move.version
        if not holders:
            root["overrides"] = table(root, "overrides") | _override(lock, move)
    for manifests in (pinned, package_json.manifests(lock)):
        package_json.write(checkout, manifests)
        checkout.run(*_NPM, **package_json.VARIABLES)


def _holders(lock: Lock, move: LockMove) -> list[str]:
    """The manifest beside each `node_modules` that has the old version."""
    old, ending = package_json.old_version(lock, move), f"node_modules/{move.package}"
    return [
        lock.beside(place.removesuffix(ending), package_json.NAME)
        for place, entry in table(lock.files.parsed(lock.path), "packages").items()
        if place.endswith(ending) and table(entry).get("version") == old
    ]


def _override(lock: Lock, move: LockMove) -> dict[str, str]:
    return {f"{move.package}@{package_json.old_version(lock, move)}": move.version}


def _refresh_pnpm(checkout: Checkout, moves: Sequence[LockMove]) -> None:
    lock = checkout.lock
    if "\npnpmfileChecksum:" in lock.text:
        raise Refused("It was made with a `.pnpmfile.cjs`, which is code that I do not run.")
    package_json.check_out_settings(checkout)
    listed = lock.files.parsed(lock.beside(_WORKSPACE))
    settings = {key: value for key, value in listed.items() if key in _WORKSPACE_KEYS.split()}
    pinned = package_json.manifests(lock)
    overrides: dict[str, str] = {}
    for move in moves:
        if not package_json.pin_exactly(pinned, move):
            overrides |= _override(lock, move)

    def install(manifests: dict[str, dict[str, Any]], more: dict[str, str]) -> None:
        root, own = manifests[lock.beside(package_json.NAME)], dict(settings)
        if more:
            holder = own if "overrides" in own else root.setdefault("pnpm", {})
            holder["overrides"] = table(holder, "overrides") | more
        if listed:
            checkout.write(lock.beside(_WORKSPACE), yaml.safe_dump(own, sort_keys=False))
        package_json.write(checkout, manifests)
        checkout.run(*_PNPM, **package_json.VARIABLES)

    install(pinned, overrides)
    install(package_json.manifests(lock), {})


def _names(moves: Sequence[LockMove]) -> str:
    return " ".join(move.package for move in moves)


NPM = LockTool(
    "npm",
    "npm",
    package_json.members,
    _refresh_npm,
    lambda _, moves: f"npm {f'update {_names(moves)}' if moves else 'install'} --package-lock-only",
)
PNPM = LockTool(
    "pnpm",
    "npm",
    lambda lock: {*package_json.members(lock), lock.beside(_WORKSPACE)},
    _refresh_pnpm,
    lambda _, moves: f"pnpm {f'update -r {_names(moves)}' if moves else 'install'} --lockfile-only",
)
