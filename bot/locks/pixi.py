"""`pixi.lock`. pixi runs twice: with the version pinned exactly, and then with the real manifest."""

import re
from collections.abc import Iterator, Sequence
from typing import Any

from bot.core.errors import Refused
from bot.locks import pyproject
from bot.locks.files import table
from bot.locks.tool import Checkout, Lock, LockMove, LockTool

_NAME = "pixi.toml"


def _manifest(lock: Lock) -> str:
    return lock.beside(_NAME if lock.beside(_NAME) in lock.files else pyproject.NAME)


def _members(lock: Lock) -> Iterator[str]:
    yield _manifest(lock)
    for folder in re.findall(r"^- pypi: (\.\S*)$", lock.text, re.MULTILINE):
        yield lock.beside(folder, pyproject.NAME)


def _tables(data: dict[str, Any], name: str) -> Iterator[dict[str, Any]]:
    """The tables of this name, in every feature and target."""
    for key, value in data.items():
        yield from [value] if key == name and isinstance(value, dict) else _tables(table(value), name)


def _pin_exactly(settings: dict[str, Any], move: LockMove, *, is_conda: bool) -> None:
    exact, is_named = f"=={move.version}", False
    for listed in _tables(settings, "dependencies" if is_conda else "pypi-dependencies"):
        spec = listed.get(move.package)
        if re.search(rf"(?<![\d.]){re.escape(move.version)}(?!\d)", str(spec)):
            listed[move.package] = spec | {"version": exact} if isinstance(spec, dict) else exact
            is_named = True
    if not is_named:
        holder = settings if is_conda else settings.setdefault("pypi-options", {})
        holder.setdefault("constraints" if is_conda else "dependency-overrides", {})[move.package] = exact


def _refresh(checkout: Checkout, moves: Sequence[LockMove]) -> None:
    lock = checkout.lock
    path = _manifest(lock)
    pyproject.check_out(checkout, lock.members)
    for pinned in (moves, ()):
        data = lock.files.parsed(path) if path.endswith(_NAME) else pyproject.without_build(checkout, path)
        settings = data if path.endswith(_NAME) else table(data, "tool", "pixi")
        for key in (
            "workspace",
            "project",
        ):  # without it, pixi refuses a dependency that it would have to build
            table(settings, key).pop("preview", None)
        if "package" in settings:
            raise Refused("The workspace builds a package of its own, and I run no build.")
        for move in pinned:
            is_conda = any(map(lock.is_conda, lock.copies(move.package)))
            _pin_exactly(settings, move, is_conda=is_conda)
        pyproject.write_toml(checkout, path, data)
        checkout.run("lock", "--no-install", "--no-progress")


def _by_hand(lock: Lock, moves: Sequence[LockMove]) -> str:
    return " ".join(["pixi update", *(move.package for move in moves)]) if moves else "pixi lock"


PIXI = LockTool("pixi", "conda", _members, _refresh, _by_hand)
