"""`uv.lock`."""

import re
import shlex
from collections.abc import Iterator, Sequence

from bot.locks import pyproject
from bot.locks.tool import Checkout, Lock, LockMove, LockTool

SAFELY = ("--no-build", "--no-python-downloads", "--keyring-provider=disabled", "--no-progress")


def upgrades(moves: Sequence[LockMove], operator: str = "==") -> list[str]:
    return [word for move in moves for word in ("--upgrade-package", move.package + operator + move.version)]


def members(lock: Lock) -> Iterator[str]:
    local = re.findall(r'^source = \{ (?:editable|virtual|directory) = "([^"\n]+)"', lock.text, re.MULTILINE)
    return (lock.beside(folder, pyproject.NAME) for folder in (".", *local))


def _refresh(checkout: Checkout, moves: Sequence[LockMove]) -> None:
    lock = checkout.lock
    pyproject.check_out(checkout, lock.members)
    highest = [move for move in moves if move.old or len(lock.versions(move.package)) == 1]
    checkout.either(
        moves,
        lambda: checkout.run("lock", *SAFELY, *upgrades(moves)),
        lambda: checkout.run("lock", *SAFELY, *upgrades(highest, "<=")),
    )


UV = LockTool("uv", "pypi", members, _refresh, lambda _, moves: shlex.join(["uv", "lock", *upgrades(moves)]))
