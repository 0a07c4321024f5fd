"""Dates as indexes and registries give them."""

from datetime import UTC, datetime

_EARLIEST_YEAR = 1990  # reproducible builds stamp 1970 or 1980, which says nothing about their age


def parse_date(value: object) -> datetime | None:
    """An aware time, or None where the value is missing, malformed or a placeholder."""
    try:
        date = value if isinstance(value, datetime) else datetime.fromisoformat(str(value))
    except ValueError:
        return None
    if date.year < _EARLIEST_YEAR:
        return None
    return date if date.tzinfo else date.replace(tzinfo=UTC)
