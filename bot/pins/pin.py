"""A configured pin, and what finding and rewriting one give."""

from collections.abc import Mapping
from dataclasses import field
from functools import cached_property

from bot.core.frozen import frozen
from bot.pins.template import Template

DEFAULT_VALUE = "{version}"


@frozen
class Pin:
    """A configured place where a version is written.

    `selector` is the kind's own key: its `package`, `name`, `at` or `pattern`.
    """

    kind: str
    paths: tuple[str, ...]
    selector: str | None = None
    value: str = DEFAULT_VALUE
    where: str | None = None
    of: str | None = None
    scope: str | None = None  # of a pin that was found: its sub-project or file, or "" for the top project
    on_request: bool = False  # it moves only to a version that a person names

    @property
    def is_discovered(self) -> bool:
        return self.scope is not None

    @cached_property
    def template(self) -> Template:
        return Template(self.value)

    @property
    def placeholders(self) -> frozenset[str]:
        return self.template.placeholders


@frozen
class Span:
    """Where a kind saw a value, as offsets into `Document.text`."""

    start: int
    end: int
    digest: tuple[int, int] | None = None  # an image's, where the value leaves it out
    hashes: tuple[int, int] | None = None  # from a requirement's first `--hash` to its last
    unquoted_in: str | None = None  # the language that would read this value as a number
    commented: bool = False
    bounds: str | None = None  # the whole range, where the value is only its lower bound


@frozen
class Match:
    """A value that fits its pin. It is good only for the bytes in which it was found."""

    path: str
    line: int
    text: str
    fields: Mapping[str, str]
    line_text: str
    span: Span
    template: Template = field(compare=False, repr=False)  # the pin's own, or the wider one that fitted

    @property
    def hashed(self) -> bool:
        return self.span.hashes is not None


@frozen
class Edit:
    data: bytes
    warnings: tuple[str, ...] = ()
