"""A configured pin, and what finding and rewriting one give."""

from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property

from bot.pins.template import Template

DEFAULT_VALUE = "{version}"


@dataclass(frozen=True)
class Pin:
    """`selector` is the kind's own key: its `package`, `name`, `at` or `pattern`."""

    kind: str
    paths: tuple[str, ...]
    selector: str | None = None
    value: str = DEFAULT_VALUE
    where: str | None = None
    of: str | None = None

    @cached_property
    def template(self) -> Template:
        return Template(self.value)

    @property
    def placeholders(self) -> frozenset[str]:
        return self.template.placeholders

    def describe(self) -> str:
        """Plain text, in the flow form of the configuration."""
        from bot.pins.kinds import KINDS  # the kinds import this module

        kind = KINDS[self.kind]
        shown = [*self.paths[:3], "..."] if len(self.paths) > 3 else self.paths
        parts = [f"{self.kind}: " + (shown[0] if len(shown) == 1 else f"[{', '.join(shown)}]")]
        if kind.selector:
            parts.append(f"{kind.selector}: {self.selector}")
        if self.value != (kind.fixed_value or DEFAULT_VALUE):
            parts.append(f'value: "{self.value}"')
        if self.where:
            parts.append(f'where: "{self.where}"')
        return "{" + ", ".join(parts) + "}"


@dataclass(frozen=True)
class Span:
    """Where a kind saw a value, as offsets into `Document.text`."""

    start: int
    end: int
    digest: tuple[int, int] | None = None  # an image's, where the value leaves it out
    hashes: tuple[int, int] | None = None  # from a requirement's first `--hash` to its last
    unquoted_in: str | None = None  # the language that would read this value as a number
    commented: bool = False


@dataclass(frozen=True)
class Match:
    """A value that fits its pin. It is good only for the bytes in which it was found."""

    path: str
    line: int
    text: str
    fields: Mapping[str, str]
    line_text: str
    span: Span

    @property
    def hashed(self) -> bool:
        return self.span.hashes is not None


@dataclass(frozen=True)
class Edit:
    data: bytes
    warnings: tuple[str, ...] = ()
