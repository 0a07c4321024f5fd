"""Runs users' regular expressions under real limits on time and memory.

Nothing can be told from a pattern's text, and even compiling one can take gigabytes. So all of that happens
in a child process, which the system ends at a limit. Children are kept for the patterns that follow.
"""

import atexit
import marshal
import os
import signal
import subprocess
import sys
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from contextvars import ContextVar
from dataclasses import dataclass
from pathlib import Path
from threading import Semaphore
from typing import Any

from bot.core.errors import Refused
from bot.core.markdown import clip, code, plain

COMPILE_SECONDS = 0.5
MEMORY_BYTES = 100 * 2**20  # besides the text
MOST_MATCHES = 100_000
_MOST_CHILDREN = 4


class PatternStopped(Refused):
    """A pattern went past a limit."""


@dataclass
class _Budget:
    seconds: float
    spent: float = 0


_budget: ContextVar[_Budget | None] = ContextVar("pattern budget", default=None)


@contextmanager
def budget(seconds: float) -> Iterator[None]:
    """Limits the CPU time that the patterns within the block take together."""
    token = _budget.set(_Budget(seconds))
    try:
        yield
    finally:
        _budget.reset(token)


@contextmanager
def charged(pattern: str) -> Iterator[None]:
    """Counts the block towards the budget, for a pattern that runs in this process."""
    shared, started = _budget.get(), time.thread_time()
    if shared:
        _require_time(pattern, shared)
    try:
        yield
    finally:
        if shared:
            shared.spent += time.thread_time() - started


def _require_time(pattern: str, shared: _Budget) -> None:
    if shared.spent >= shared.seconds:
        raise _stopped(pattern, f"the patterns before it took their limit of {shared.seconds:g} s together")


def group_names(pattern: str) -> list[str]:
    """Compiles a pattern and lists its named groups. Raises Refused if it is wrong or too costly."""
    return list(_ask(pattern, 0, None, 0, 0, COMPILE_SECONDS))


def is_found(pattern: str, text: str, seconds: float) -> bool:
    return bool(_ask(pattern, 0, text, 0, 1, seconds))


def places(pattern: str, flags: int, text: str, group: str, seconds: float) -> list[tuple[int, int]]:
    """Where a group matched some text, for each match of the pattern."""
    found = list(_ask(pattern, flags, text, group, MOST_MATCHES + 1, seconds))
    if len(found) > MOST_MATCHES:
        raise _stopped(pattern, f"it matches more than {MOST_MATCHES:,} times")
    return found


def _ask(pattern: str, flags: int, text: str | None, group: int | str, most: int, seconds: float) -> Any:
    shared = _budget.get() or _Budget(seconds)
    _require_time(pattern, shared)
    memory = MEMORY_BYTES + sys.getsizeof(text)
    with _children.borrowed() as child:
        assert child.stdin
        assert child.stdout
        try:
            marshal.dump((seconds, memory, pattern, int(flags), text, group, most), child.stdin)
            child.stdin.flush()
            answer, spent = marshal.load(child.stdout)
        except (EOFError, BrokenPipeError):
            shared.spent += seconds
            is_slow = child.wait() == -signal.SIGPROF
            cost = f"it takes over {seconds:g} s" if is_slow else f"it needs over {MEMORY_BYTES >> 20} MB"
            advice = (
                "Look for a repeat within a repeat, such as `(a+)+`, or counts in braces that are too large"
            )
            raise _stopped(pattern, f"{cost}. {advice}") from None
    shared.spent += spent
    if isinstance(answer, str):
        raise Refused(f"{code(clip(pattern, 200))} is not a regular expression: {plain(clip(answer, 200))}.")
    return answer


def _stopped(pattern: str, why: str) -> PatternStopped:
    return PatternStopped(f"The pattern {code(clip(pattern, 200))} was stopped: {why}.")


class _Children:
    """The child processes. Each ends when its pipe closes, and so with this process."""

    def __init__(self) -> None:
        self.forget()

    def forget(self) -> None:
        self._idle: list[subprocess.Popen[bytes]] = []
        self._room = Semaphore(_MOST_CHILDREN)

    def close(self) -> None:
        while self._idle:
            _end(self._idle.pop())

    @contextmanager
    def borrowed(self) -> Iterator["subprocess.Popen[bytes]"]:
        with self._room:
            child = self._take()
            try:
                yield child
            except BaseException:
                _end(child)
                raise
            self._idle.append(child)

    def _take(self) -> "subprocess.Popen[bytes]":
        with suppress(IndexError):
            while (child := self._idle.pop()).poll() is not None:
                _end(child)
            return child
        from importlib.util import find_spec

        library = find_spec("regex")
        assert library
        program, packages = (
            Path(__file__).with_name("pattern_server.py"),
            Path(str(library.origin)).parents[1],
        )
        return subprocess.Popen(
            [sys.executable, "-I", "-S", program, packages],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=subprocess.DEVNULL,
            start_new_session=True,  # a signal for the worker must not stop a job that may still finish
        )


def _end(child: "subprocess.Popen[bytes]") -> None:
    with suppress(BrokenPipeError), child:
        child.kill()


_children = _Children()
atexit.register(_children.close)
os.register_at_fork(after_in_child=_children.forget)
