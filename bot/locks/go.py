"""`go.sum`, and the indirect requirements in `go.mod`."""

import posixpath
import re
from bisect import bisect
from collections.abc import Iterator, Sequence

from bot.core.errors import Refused
from bot.locks.files import folders_above, joined
from bot.locks.tool import Checkout, Lock, LockMove, LockTool

_NAME = "go.mod"
# With any other GOTOOLCHAIN, a line of `go.mod` has go download another toolchain and run it.
_VARIABLES = {"GOTOOLCHAIN": "local", "GOWORK": "off", "GOFLAGS": "-modcacherw", "CGO_ENABLED": "0"}


def _members(lock: Lock) -> Iterator[str]:
    replaced = re.findall(r'=>[ \t]*"?(\.[^\s"]*)', lock.files.text(lock.beside(_NAME)))
    return (lock.beside(folder, _NAME) for folder in (".", *replaced))


def _has_vendor(lock: Lock) -> bool:
    return lock.beside("vendor/modules.txt") in lock.files


def _shaping(lock: Lock, manifest: bytes) -> bytes:
    """Go's own version matters only where it passes 1.17, which prunes the graph, or 1.14 for `vendor`."""
    turns = (14, 17) if _has_vendor(lock) else (17,)
    manifest = re.sub(rb"(?m)^toolchain \S+", b"", manifest)
    return re.sub(
        rb"(?m)^go 1\.(\d{1,3})\S*", lambda found: b"go %d" % bisect(turns, int(found[1])), manifest
    )


def _specs(moves: Sequence[LockMove]) -> list[str]:
    return [f"{move.package}@v{move.version.removeprefix('v')}" for move in moves]


def _refresh(checkout: Checkout, moves: Sequence[LockMove]) -> None:
    lock, files = checkout.lock, checkout.files
    if _has_vendor(lock):
        raise Refused("The module has a `vendor` folder, which I do not rewrite.")

    def module_of(path: str) -> str | None:
        return next(
            (each for folder in folders_above(path) if (each := joined(folder, _NAME)) in files), None
        )

    # `go mod tidy` reads the imports. It compiles nothing.
    sources = (path for path in files.entries if path.endswith(".go") and module_of(path) in lock.members)
    sums = (joined(posixpath.dirname(path), "go.sum") for path in lock.members)
    checkout.copy([*lock.members, *sums, *sources])
    if moves:
        checkout.run("get", *_specs(moves), **_VARIABLES)
    checkout.run("mod", "tidy", **_VARIABLES)


def _by_hand(lock: Lock, moves: Sequence[LockMove]) -> str:
    steps = [" ".join(["go get", *_specs(moves)])] if moves else []
    vendor = ["go mod vendor"] if _has_vendor(lock) else []
    return " && ".join([*steps, "go mod tidy", *vendor])


GO = LockTool("go", "go", _members, _refresh, _by_hand, also_writes=(_NAME,), shaping=_shaping)
