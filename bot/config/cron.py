"""Reads a cron line with croniter, which is slow to import and so is loaded on first use."""

import time
from datetime import UTC, datetime

_FIELDS = ("minute", "hour", "day", "month", "weekday", "second")  # in the order of croniter's ranges


def tidied(line: str) -> str:
    return " ".join(line.lower().split())


def ticks_around(line: str, now: float) -> tuple[float, float]:
    """The newest tick up to `now`, and the one after it. A sixth field, in front, counts seconds.

    Raises ValueError, which says what is wrong with the line.
    """
    from croniter import CroniterBadDateError, croniter  # type: ignore[import-untyped]

    if any(field.startswith("r") for field in line.split()):
        raise ValueError("a random field would give each worker another time")
    try:
        ticks = croniter(line, datetime.fromtimestamp(now, UTC), second_at_beginning=True)
        following = ticks.get_next(float)
        return ticks.get_prev(float), following
    except CroniterBadDateError:
        raise ValueError("it names no date that exists") from None
    except ValueError:
        raise ValueError(_fault(line.split())) from None


def mistake_in(line: str | None) -> str | None:
    """Why the clock would refuse this schedule, if it would."""
    try:
        if line is not None:
            ticks_around(line, time.time())
    except ValueError as mistake:
        return str(mistake)
    return None


def _fault(fields: list[str]) -> str:
    """Names the field that croniter refuses, by giving it one at a time."""
    from croniter import croniter

    if len(fields) in (5, 6):
        for index, field in enumerate([*fields[-5:], *fields[:-5]]):
            if not croniter.is_valid(" ".join(field if at == index else "*" for at in range(6))):
                low, high = croniter.RANGES[index]
                return f"the {_FIELDS[index]} must be `*` or from {low} to {high}"
    return 'expected five cron fields, such as `"0 2 * * *"`'
