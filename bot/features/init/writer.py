"""Writes the configuration's text."""

from collections.abc import Mapping, Sequence
from typing import Any

import yaml

from bot.core.markdown import clip

_WIDTH = 110
_MOST_LEFT_OUT = 25
_ORDER = (
    "discover",
    "commit",
    "release",
    "schedule",
    "max_open_prs",
    "dashboard",
    "defaults",
    "ignore",
    "groups",
)
_HEADER = """\
# relbot finds the pins itself at each run, and `relbot status` lists them.
# This file holds only what it cannot find. `relbot validate` checks it.
"""


def write(keys: Mapping[str, Any], left_out: Sequence[str]) -> str:
    sections = [_section(key, keys[key]) for key in _ORDER if keys.get(key) not in (None, {}, [])]
    lines = [clip(line, 200) for line in left_out[:_MOST_LEFT_OUT]]
    if more := len(left_out) - len(lines):
        lines.append(f"and {more} more, which `relbot init` printed")
    ending = ["# Not imported:\n" + "".join(f"#   {_printable(line)}\n" for line in lines)] if lines else []
    return "\n".join([_HEADER, *sections, *ending])


def _section(key: str, value: Any) -> str:
    if key == "defaults" and len(value) == 1:
        (value,) = value
    if isinstance(value, list):
        return f"{key}:\n" + "".join(f"  - {_flow(each)}\n" for each in value)
    if isinstance(value, dict):
        return f"{key}:\n" + "".join(f"  {_flow(name)}: {_flow(each)}\n" for name, each in value.items())
    return f"{key}: {_flow(value)}\n"


def _flow(value: Any) -> str:
    """Writes a value on one line, or on several indented ones if it is long."""
    text = yaml.safe_dump([value], default_flow_style=True, sort_keys=False, allow_unicode=True, width=_WIDTH)
    return text.strip()[1:-1].replace("\n", "\n  ")


def _printable(text: str) -> str:
    return "".join(character if character.isprintable() else "?" for character in text)
