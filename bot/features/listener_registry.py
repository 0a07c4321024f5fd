"""Finds the listeners: a feature's `listeners.py`, or each file in its `listeners/`.

A listener has `EVENTS` (names) and `listen(ctx, event)`.

An event is only a reason to look: it may be late, repeated or out of order, so the current state decides.
"""

import importlib
from collections.abc import Collection
from functools import cache
from pathlib import Path
from typing import Protocol, cast

from bot.context import Context
from bot.core.model import Event, Outcome


class Listener(Protocol):
    EVENTS: Collection[str]

    def listen(self, ctx: Context, event: Event) -> Outcome | None:
        """The outcome is for the job's record: a listener posts its own comments."""


@cache
def _all() -> list[Listener]:
    folder = Path(__file__).parent
    files = sorted([*folder.glob("*/listeners.py"), *folder.glob("*/listeners/[!_]*.py")])
    names = (".".join(file.relative_to(folder).with_suffix("").parts) for file in files)
    modules = (importlib.import_module(f"{__package__}.{name}") for name in names)
    return [cast(Listener, module) for module in modules]


def wanted() -> frozenset[str]:
    return frozenset(name for listener in _all() for name in listener.EVENTS)


def listening_to(event: Event) -> list[Listener]:
    return [listener for listener in _all() if event.name in listener.EVENTS]
