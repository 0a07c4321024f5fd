"""`poetry.lock`."""

import re
from collections.abc import Iterator, Sequence
from typing import Any

from bot.locks import pyproject
from bot.locks.files import table
from bot.locks.tool import Checkout, Lock, LockMove, LockTool

# Poetry has no switch against source builds. Each needs a new environment, which this keeps from being made.
_NO_BUILDS = {"VIRTUALENV_DISCOVERY": "relbot-runs-no-source-build", "POETRY_VIRTUALENVS_CREATE": "false"}


def _members(lock: Lock) -> Iterator[str]:
    local = re.findall(r'^type = "directory"\nurl = "([^"\n]+)"', lock.text, re.MULTILINE)
    return (lock.beside(folder, pyproject.NAME) for folder in (".", *local))


def _exactly(lock: Lock, move: LockMove) -> dict[str, Any]:
    """A dependency on the very version, from the source and for the platforms that the lock has it."""
    copies = [each for each in lock.files.parsed(lock.path)["package"] if each["name"] == move.package]
    copy = next((each for each in copies if each["version"] == move.old), copies[-1])
    keys = {"source": table(copy, "source").get("reference"), "markers": copy.get("markers")}
    return {"version": move.version} | {key: text for key, text in keys.items() if isinstance(text, str)}


def _refresh(checkout: Checkout, moves: Sequence[LockMove]) -> None:
    lock = checkout.lock
    manifest = lock.beside(pyproject.NAME)

    def relock(pinned: Sequence[LockMove] = ()) -> None:
        data = pyproject.without_build(checkout, manifest)
        if pinned:
            groups = data.setdefault("tool", {}).setdefault("poetry", {}).setdefault("group", {})
            groups["relbot"] = {"dependencies": {move.package: _exactly(lock, move) for move in pinned}}
        pyproject.write_toml(checkout, manifest, data)
        # Only Poetry 2 has `--project`. Poetry 1 would update every package.
        checkout.run("lock", "--project=.", "--no-plugins", "--no-interaction", **_NO_BUILDS)

    def exact() -> None:
        relock(moves)
        relock()

    pyproject.check_out(checkout, lock.members)
    checkout.either(moves, exact, relock)


def _by_hand(lock: Lock, moves: Sequence[LockMove]) -> str:
    return " ".join(["poetry update --lock", *(move.package for move in moves)]) if moves else "poetry lock"


POETRY = LockTool("poetry", "pypi", _members, _refresh, _by_hand)
