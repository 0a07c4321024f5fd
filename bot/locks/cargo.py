"""`Cargo.lock`."""

import posixpath
import re
from collections.abc import Iterator, Sequence
from typing import Any

from bot.locks.files import folders_above, joined, table
from bot.locks.pyproject import write_toml
from bot.locks.tool import Checkout, Lock, LockMove, LockTool, is_same

_NAME = "Cargo.toml"
_SETTINGS = {"source", "patch", "resolver"}


def _paths_in(data: Any) -> Iterator[str]:
    for key, value in table(data).items():
        if key == "path" and isinstance(value, str):
            yield value
        else:
            yield from _paths_in(value)


def _members(lock: Lock) -> set[str]:
    files = lock.files
    listed = table(files.parsed(lock.beside(_NAME)), "workspace").get("members", [])
    waiting, found = [*files.manifests(lock.folder, [".", *listed], _NAME)], set()
    files.load(waiting)
    while waiting:
        if (path := waiting.pop()) not in found:
            found.add(path)
            waiting += files.manifests(posixpath.dirname(path), _paths_in(files.parsed(path)), _NAME)
    return found


def _shaping(lock: Lock, manifest: bytes) -> bytes:
    """The lock does not record the oldest supported Rust."""
    return re.sub(rb"(?m)^rust-version *=.*", b"", manifest)


def _check_out(checkout: Checkout) -> None:
    """Cargo needs to see that each crate has sources, so they are there, and empty."""
    lock, files = checkout.lock, checkout.files
    crates = {posixpath.dirname(path) for path in lock.members}
    roots = {joined(folder, _NAME) for path in lock.members for folder in folders_above(path)}
    checkout.copy(roots)  # a crate may inherit from another workspace
    for path in files.entries:
        if path.endswith(".rs") and not crates.isdisjoint(folders_above(path)):
            checkout.write(path, "")
    for folder in folders_above(lock.path):
        for path in (joined(folder, ".cargo", name) for name in ("config", "config.toml")):
            if given := files.parsed(path):  # the other keys name programs: wrappers, runners, providers
                kept = {key: value for key, value in given.items() if key in _SETTINGS}
                indexes = {
                    name: table(each).get("index") for name, each in table(given, "registries").items()
                }
                kept["registries"] = {name: {"index": index} for name, index in indexes.items() if index}
                write_toml(checkout, path, kept)


def _series(version: str) -> list[str]:
    """The numbers up to the first that is not zero. Cargo locks one version of a crate in each series."""
    numbers = version.partition("-")[0].split(".")
    return numbers[: next((index for index, each in enumerate(numbers) if each != "0"), 2) + 1]


def _refresh(checkout: Checkout, moves: Sequence[LockMove]) -> None:
    _check_out(checkout)

    def make_precise(move: LockMove, held: Sequence[str]) -> None:
        old = next((each for each in held if _series(each) == _series(move.version)), move.old)
        if old in held and not is_same(str(old), move.version):
            checkout.run("update", "--package", f"{move.package}@{old}", "--precise", move.version)

    # Within a series this moves the least. A new series must first be resolved, which takes its newest.
    if len(moves) == 1 and _series(moves[0].version) in map(_series, checkout.versions(moves[0].package)):
        make_precise(moves[0], checkout.versions(moves[0].package))
    checkout.run("update", "--workspace")
    for move in moves:
        make_precise(move, checkout.versions(move.package))


def _by_hand(lock: Lock, moves: Sequence[LockMove]) -> str:
    names = [move.package + (f"@{move.old}" if move.old else "") for move in moves]
    steps = [f"cargo update {name} --precise {move.version}" for name, move in zip(names, moves, strict=True)]
    return " && ".join(steps) or "cargo update --workspace"


CARGO = LockTool("cargo", "cargo", _members, _refresh, _by_hand, shaping=_shaping)
