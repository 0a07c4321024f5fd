"""Checks a cron expression's form. The job engine reads it; importing that here would slow every command."""

import re

_FIELDS = {"minute": (0, 59), "hour": (0, 23), "day": (1, 31), "month": (1, 12), "weekday": (0, 7)}
_NAMES = {
    "month": "jan feb mar apr may jun jul aug sep oct nov dec",
    "weekday": "sun mon tue wed thu fri sat",
}
_TERM = re.compile(r"(?:\*|(\w+)(?:-(\w+))?)(?:/0*[1-9]\d*)?")


def checked(expression: str) -> str:
    """Raises ValueError, naming the field at fault. A sixth field, in front, counts seconds."""
    parts = expression.lower().split()
    fields = {"second": (0, 59), **_FIELDS} if len(parts) == 6 else _FIELDS
    if len(parts) != len(fields):
        raise ValueError('expected five cron fields, such as `"0 2 * * *"`')
    for part, (field, (low, high)) in zip(parts, fields.items(), strict=True):
        for term in part.split(","):
            found = _TERM.fullmatch(term)
            if not found or not all(_fits(end, field, low, high) for end in found.groups() if end):
                raise ValueError(f"the {field} must be `*` or from {low} to {high}")
    return " ".join(parts)


def _fits(value: str, field: str, low: int, high: int) -> bool:
    return low <= int(value) <= high if value.isdecimal() else value in _NAMES.get(field, "").split()
