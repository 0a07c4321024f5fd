"""Has a tool rewrite one lock in a temporary folder, and checks what it wrote."""

from collections.abc import Sequence
from pathlib import Path

from bot.core.errors import Refused
from bot.core.markdown import code, codes
from bot.core.regexes import lazy_regex
from bot.locks.table import program_of
from bot.locks.tool import Checkout, Lock, LockMove, Runner, is_same

_LOGIN = lazy_regex(r"(?<=://)[^\s/@\"']{1,500}@")


def rewritten(lock: Lock, moves: Sequence[LockMove], folder: Path, runner: Runner) -> dict[str, bytes]:
    """The new contents of the lock, and of whatever else its tool writes. Raises Refused, with the cause."""
    if lock.tool.refresh is None:
        raise Refused(f"I cannot run {code(lock.tool)}.")
    if not (program := program_of(lock.tool)):
        raise Refused(f"{code(lock.tool)} is not installed, or is not on PATH.")
    checkout = Checkout(lock, folder, program, runner)
    checkout.copy([lock.path])
    lock.tool.refresh(checkout, moves)
    for move in moves:
        held = list(dict.fromkeys(checkout.versions(move.package)))
        is_stuck = move.old in held and held == lock.versions(move.package)
        if held and (checkout.missed([move]) or (is_stuck and not is_same(str(move.old), move.version))):
            raise Refused(
                f"{code(lock.tool)} left {code(move.package)} at {codes(held)}, not at {code(move.version)}. "
                "Something else in the lock may require that."
            )
    known = "".join(map(lock.files.text, (lock.path, *lock.members)))
    if any(login not in (known + "git@") for login in set(_LOGIN.findall(checkout.read(lock.path)))):
        raise Refused(f"{code(lock.tool)} wrote a login into it, which must not be committed.")
    paths = [lock.path, *map(lock.beside, lock.tool.also_writes)]
    return {path: _saved_like(lock.files.data(path), checkout.read(path)) for path in paths}


def _saved_like(old: bytes, text: str) -> bytes:
    data = text.encode("utf-8", "surrogateescape")
    return data.replace(b"\n", b"\r\n") if b"\r\n" in old[:4000] else data
