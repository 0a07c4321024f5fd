"""Follows the variables of one file, to find where a version that is used in one place is written."""

import re
from collections import defaultdict
from collections.abc import Iterator, Mapping
from typing import Self

from bot.core.regexes import lazy_regex
from bot.pins import shapes
from bot.pins.mentions import DraftPin, TextFile

_USE = lazy_regex(
    r"\$\{\{[ ]*env\.(?P<workflow>\w+)[ ]*\}\}|\$\{(?P<braced>\w+)(?::?[-=](?P<default>[^{}\n]{0,200}))?\}"
    r"|\$\((?P<make>\w+)\)|\$(?P<bare>\w+)|%(?P<batch>[A-Za-z_]\w{2,})%"
)
_ASSIGNMENT = lazy_regex(
    r"""^[ \t]*+(?:(?i:set)[ \t]*\([ \t]*(?P<called>\w+)\s+|ENV[ \t]+(?P<spaced>\w+)[ \t]+(?!=)"""
    r"""|(?:(?:ARG|ENV|RUN|&&|export|readonly|local|(?i:set))[ \t]+)*"""
    r"""["$]?(?P<name>\w++)[ \t]*(?:[:?]?=[ \t]*|:[ ]+))"""
    r"""["']?(?P<value>(?:\$\{\{[^}\n]{0,200}\}\}|\$\(\w+\)|[^\s"';)])*+)""",
    re.MULTILINE,
)
_DEEPEST, _LONGEST = 4, 1000


def _name(use: re.Match[str]) -> str:
    return use["workflow"] or use["braced"] or use["make"] or use["bare"] or use["batch"]


def has_variable(text: str) -> bool:
    return "$" in text or "{" in text or bool(_USE.search(text))


class Assignments:
    """The variables to which a file gives exactly one value."""

    def __init__(self, values: Mapping[str, str]) -> None:
        self._values = values

    @classmethod
    def of(cls, file: TextFile) -> Self:
        seen = defaultdict(set)
        for found in _ASSIGNMENT.finditer(file.content):
            name = found["called"] or found["spaced"] or found["name"]
            own = _USE.fullmatch(found["value"])
            if found["value"] and not (own and _name(own) == name and not own["default"]):  # `ENV A=$A`
                seen[name].add(found["value"])
        return cls({name: values.pop() for name, values in seen.items() if len(values) == 1})

    def expanded(self, text: str, within: tuple[str, ...] = ()) -> str:
        """The text, with each variable that is known filled in."""

        def value_of(use: re.Match[str]) -> str:
            name = _name(use)
            if name in self._values and name not in within and len(within) < _DEEPEST:
                return self.expanded(self._values[name], (*within, name))[:_LONGEST]
            return use["default"] or use[0]

        return _USE.sub(value_of, text[:_LONGEST]) if len(_USE.findall(text)) <= 8 else text

    def places(self, text: str, held: str, placeholder: str) -> list[DraftPin]:
        """Pins for the variables that bring `held` into the text."""
        return [
            DraftPin.of("variable", value, name=name, value=template)
            for name, value in dict(self._reached(text, set())).items()
            if (template := shapes.template_of(value, held, placeholder)) != value
        ]

    def _reached(self, text: str, seen: set[str]) -> Iterator[tuple[str, str]]:
        for name in map(_name, _USE.finditer(text)):
            if name in self._values and name not in seen and len(seen) < 30:
                seen.add(name)
                yield name, self._values[name]
                yield from self._reached(self._values[name], seen)
