"""Temporary limits on a dependency's versions."""

from collections.abc import Iterable, Sequence
from datetime import date

from bot.core.frozen import frozen
from bot.versions.scheme import Scheme
from bot.versions.schemes import LOOSE
from bot.versions.values import Value


@frozen
class Hold:
    name: str
    specifier: str | None  # the versions to keep out; None is all
    reason: str
    by: str
    since: date
    until: date | None = None  # its last day, in UTC

    def is_active(self, today: date) -> bool:
        return self.until is None or today <= self.until

    def is_on(self, name: str) -> bool:
        return self.name.lower() == name.lower()

    def covers(self, value: Value, scheme: Scheme = LOOSE) -> bool:
        if self.specifier is None or value.is_named(self.specifier):
            return True
        return value.version is not None and scheme.satisfies(value.version, self.specifier)


def with_hold(holds: Sequence[Hold], new: Hold) -> list[Hold]:
    """Adds a hold to a list. A hold on the same versions gives way, unless it already says the same."""
    same = [hold for hold in holds if hold.is_on(new.name) and hold.specifier == new.specifier]
    if any((hold.reason, hold.until) == (new.reason, new.until) for hold in same):
        return list(holds)
    return [*(hold for hold in holds if hold not in same), new]


def hold_on(holds: Iterable[Hold], name: str, value: Value, scheme: Scheme = LOOSE) -> Hold | None:
    return next((hold for hold in holds if hold.is_on(name) and hold.covers(value, scheme)), None)
