"""Finds the listeners: a feature's `listeners.py`, or each file in its `listeners/`.

A listener is a function `listen(ctx, event)`. The annotation of `event` names the event types that it takes.
What it returns is for the job's record: a listener posts its own comments.

An event is only a reason to look: it may be late, repeated or out of order, so the current state decides.
"""

import importlib
from collections.abc import Callable, Mapping
from functools import cache
from pathlib import Path
from typing import get_args, get_type_hints

from bot.context import HostedContext
from bot.core.events import TypedEvent
from bot.core.frozen import frozen
from bot.core.model import Event, Outcome


@frozen
class Listener:
    listen: Callable[[HostedContext, TypedEvent], Outcome | None]
    event_types: Mapping[str, type[TypedEvent]]  # by name

    def tell(self, ctx: HostedContext, event: Event) -> Outcome | None:
        """Calls the listener with the event, read as the type that it declared."""
        return self.listen(ctx, self.event_types[event.name].read(event))


def _load(module: str) -> Listener:
    listen = importlib.import_module(f"{__package__}.{module}").listen
    declared = get_type_hints(listen)["event"]
    return Listener(listen, {each.NAME: each for each in get_args(declared) or [declared]})


@cache
def _all() -> list[Listener]:
    folder = Path(__file__).parent
    files = sorted([*folder.glob("*/listeners.py"), *folder.glob("*/listeners/[!_]*.py")])
    return [_load(".".join(file.relative_to(folder).with_suffix("").parts)) for file in files]


def wanted() -> frozenset[str]:
    return frozenset(name for listener in _all() for name in listener.event_types)


def listening_to(event: Event) -> list[Listener]:
    return [listener for listener in _all() if event.name in listener.event_types]
