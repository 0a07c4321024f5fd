"""A memo that threads can share."""

from collections.abc import Callable, Hashable
from threading import Lock
from typing import Any, TypeVar, cast

from bot.core.errors import RelbotError
from bot.core.waiting import waiting_on

T = TypeVar("T")


class Once:
    """Remembers answers and failures, so that each question is asked once however many threads want it."""

    def __init__(self) -> None:
        self._locks: dict[Hashable, Lock] = {}
        self._answers: dict[Hashable, Any] = {}

    def __call__(self, question: Hashable, ask: Callable[[], T]) -> T:
        lock = self._locks.setdefault(question, Lock())
        if not lock.acquire(blocking=False):
            with waiting_on(None):
                lock.acquire()
        try:
            if question not in self._answers:
                try:
                    self._answers[question] = ask()
                except RelbotError as error:
                    self._answers[question] = error
        finally:
            lock.release()
        answer = self._answers[question]
        if isinstance(answer, RelbotError):
            raise answer
        return cast(T, answer)
