"""What the scanners read and report."""

import re
from bisect import bisect_left
from collections.abc import Iterator
from functools import cached_property
from posixpath import basename

from bot.core.frozen import frozen
from bot.core.regexes import lazy_regex

_LONGEST_LINE = 20_000  # a longer one is data
_SOURCE = lazy_regex(
    r"\.(?:ya?ml|toml|cfg|conf|ini|in|txt|json|env|properties|py|ipynb|rb|go|groovy|gradle|nix|spec|def|tf|hcl"
    r"|sh|bash|zsh|bat|cmd|ps1|mk|cmake|bzl|bazel|j2|jinja2?|tpl|tmpl|template)$"
    r"|(?:docker|container|jenkins|make)file|^(?:\.env.*|[^.]+)$"
)


def is_source(path: str) -> bool:
    """Whether a file is a script or a configuration, in which anything may be pinned."""
    return bool(_SOURCE.search(path.rpartition("/")[2].lower()))


@frozen
class TextFile:
    """A file of the repository."""

    path: str
    content: str

    @property
    def name(self) -> str:
        return basename(self.path).lower()

    @property
    def is_dockerfile(self) -> bool:
        return "dockerfile" in self.name or "containerfile" in self.name

    @property
    def is_yaml(self) -> bool:
        return self.name.endswith((".yml", ".yaml"))

    def at(self, offset: int) -> "Location":
        return Location(self.path, bisect_left(self._line_ends, offset) + 1)

    @cached_property
    def _line_ends(self) -> list[int]:
        return [found.start() for found in re.finditer("\n", self.content)]

    def matches(self, pattern: re.Pattern[str], sign: str) -> Iterator[re.Match[str]]:
        """Yields a pattern's matches on the lines that have `sign`, a pattern that is far quicker to find."""
        for line in re.finditer(f"(?:{sign}).*", self.content):
            start = self.content.rfind("\n", 0, line.start()) + 1
            if line.end() - start <= _LONGEST_LINE:
                yield from pattern.finditer(self.content, start, line.end())

    def line_before(self, offset: int) -> str:
        return self.content[max(0, offset - 400) : offset].rpartition("\n")[2]

    def is_comment(self, offset: int) -> bool:
        before = self.line_before(offset)
        return before.lstrip().startswith(("#", "//", "::", "REM ", "rem ")) or " # " in before


@frozen
class Location:
    path: str
    line: int

    def __str__(self) -> str:
        return f"{self.path}:{self.line}"


@frozen
class DraftSource:
    """A source, as the configuration spells it."""

    kind: str  # a row of the table of sources
    location: str
    tag: str | None = None
    branch: str | None = None
    index: str | None = None

    def as_config(self) -> dict[str, str]:
        options = {"tag": self.tag, "branch": self.branch, "index": self.index}
        return {self.kind: self.location, **{key: value for key, value in options.items() if value}}


@frozen
class DraftPin:
    """A pin in the mention's file. `holds` is the text that it should match there."""

    kind: str
    holds: str
    options: tuple[tuple[str, str], ...]

    @classmethod
    def of(cls, kind: str, holds: str, /, **options: str) -> "DraftPin":
        return cls(kind, holds, tuple(item for item in options.items() if item != ("value", "{version}")))

    def with_options(self, **options: str) -> "DraftPin":
        return DraftPin.of(self.kind, self.holds, **{**dict(self.options), **options})

    def as_config(self, paths: str | list[str]) -> dict[str, str | list[str]]:
        return {self.kind: paths, **dict(self.options)}


@frozen
class Mention:
    """One mention of a dependency. Its places move together, so it is kept whole or not at all."""

    name: str
    location: Location
    places: tuple[DraftPin, ...]
    upstream: DraftSource | None = None
    version: str | None = None
    commit: str | None = None
    variant: str | None = None
    is_guess: bool = False  # about its upstream
    is_echo: bool = False  # counts only if a surer mention has the same name and version
    is_range: bool = False  # `version` is only a lower bound
    is_tool: bool = False  # it has no upstream of its own, and may differ from its namesakes on purpose
    on_request: bool = False  # it moves only to a version that a person names
    is_hook: bool = False
    image: str | None = None
    scope: str = ""  # the folder of its sub-project

    @property
    def pinned(self) -> str:
        return self.version or (self.commit or "")[:7]


@frozen
class Unplaced:
    location: Location
    what: str
    why: str


Found = Mention | Unplaced
