"""What the scanners read and report."""

import re
from dataclasses import dataclass
from posixpath import basename
from typing import Literal

_SOURCE = re.compile(
    r"\.(ya?ml|toml|cfg|ini|py|sh|bash|bat|cmd|ps1|mk|env|tf|go|json|groovy|j2|jinja2?|tpl)$"
    r"|(docker|container|jenkins|make)file[^/]*$"
)


def is_source(path: str) -> bool:
    """Whether a file is a script or a configuration, in which anything may be pinned."""
    return bool(_SOURCE.search(path.lower()))


@dataclass(frozen=True)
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
        return Location(self.path, self.content.count("\n", 0, offset) + 1)

    def line_before(self, offset: int) -> str:
        return self.content[self.content.rfind("\n", 0, offset) + 1 : offset]

    def is_comment(self, offset: int) -> bool:
        before = self.line_before(offset)
        return before.lstrip().startswith("#") or " # " in before


@dataclass(frozen=True, order=True)
class Location:
    path: str
    line: int

    def __str__(self) -> str:
        return f"{self.path}:{self.line}"


@dataclass(frozen=True)
class DraftSource:
    """A source, as the configuration spells it."""

    kind: Literal["git", "pypi", "image"]
    location: str
    tag: str | None = None
    branch: str | None = None
    index: str | None = None

    def as_config(self) -> dict[str, str]:
        options = {"tag": self.tag, "branch": self.branch, "index": self.index}
        return {self.kind: self.location, **{key: value for key, value in options.items() if value}}


@dataclass(frozen=True)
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


@dataclass(frozen=True)
class Mention:
    """One mention of a dependency. Its places move together, so it is kept whole or not at all."""

    name: str
    location: Location
    places: tuple[DraftPin, ...]
    upstream: DraftSource | None = None
    version: str | None = None
    commit: str | None = None
    variant: str | None = None
    note: str | None = None
    is_guess: bool = False  # about its upstream
    is_echo: bool = False  # counts only if a surer mention has the same name and version

    @property
    def pinned(self) -> str:
        return self.version or (self.commit or "")[:7]


@dataclass(frozen=True, order=True)
class Unplaced:
    location: Location
    what: str
    why: str


Found = Mention | Unplaced
