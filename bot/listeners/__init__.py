"""What the bot does unasked. One file a concern, with `EVENTS` (names) and `listen(ctx, event)`.

An event is only a reason to look: it may be late, repeated or out of order, so the current state decides.
"""

import importlib
import pkgutil
from collections.abc import Collection
from functools import cache
from typing import Protocol, cast

from bot.context import Context
from bot.model import Event, Outcome


class Listener(Protocol):
    EVENTS: Collection[str]

    def listen(self, ctx: Context, event: Event) -> Outcome | None:
        """The outcome is for the job's record: a listener posts its own comments."""


@cache
def _all() -> list[Listener]:
    modules = (
        importlib.import_module(f"{__name__}.{module.name}") for module in pkgutil.iter_modules(__path__)
    )
    return [cast(Listener, module) for module in modules]


def wanted() -> frozenset[str]:
    return frozenset(name for listener in _all() for name in listener.EVENTS)


def listening_to(event: Event) -> list[Listener]:
    return [listener for listener in _all() if event.name in listener.EVENTS]
