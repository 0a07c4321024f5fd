"""Temporary limits on a dependency's versions."""

from collections.abc import Iterable
from dataclasses import dataclass
from datetime import date

from bot.rules import versions
from bot.rules.values import Value


@dataclass(frozen=True)
class Hold:
    name: str
    specifier: str | None  # the versions to keep out; None is all
    reason: str
    by: str
    since: date
    until: date | None = None  # its last day, in UTC

    def is_active(self, today: date) -> bool:
        return self.until is None or today <= self.until

    def covers(self, value: Value) -> bool:
        if self.specifier is None or value.is_named(self.specifier):
            return True
        return value.version is not None and versions.satisfies(value.version, self.specifier)


def hold_on(holds: Iterable[Hold], name: str, value: Value) -> Hold | None:
    return next((hold for hold in holds if hold.name.lower() == name.lower() and hold.covers(value)), None)
