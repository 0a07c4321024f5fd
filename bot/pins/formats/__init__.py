"""The table of formats. A format is one module, which finds what a file pins and says where the values are.

Fitting, splicing and confirming are shared. A module is imported on first use, to keep start-up quick.
"""

from collections.abc import Iterable
from importlib import import_module
from typing import TYPE_CHECKING, Protocol, cast

from bot.core.frozen import frozen
from bot.pins.document import Document
from bot.pins.pin import Pin, Span

if TYPE_CHECKING:
    from bot.pins.mentions import Found, TextFile


class Scanner(Protocol):
    """A module that finds pins."""

    def wants(self, path: str) -> bool:
        """Whether to read this file. It is asked of every path in the tree, so it must be quick."""

    def scan(self, file: "TextFile") -> "Iterable[Found]":
        """What a wanted file pins. The answer is cached, so it may depend on nothing but the file."""


class Locator(Protocol):
    """A module that is a kind of pin."""

    def spans(self, document: Document, pin: Pin) -> Iterable[Span]:
        """Where the values are: in order, and never overlapping."""

    def hint(self, document: Document, pin: Pin) -> str | None:
        """Explains a file with no spans."""

    def fault(self, selector: str) -> str | None:
        """What is wrong with a selector. Only a kind that has one needs this."""


@frozen
class Format:
    """A row of the table. A format that is no kind of pin describes its places with the others' kinds."""

    module: str
    selector: str | None = None  # the pin's key that says what to look for
    example: str = ""
    fixed_value: str | None = None
    is_kind: bool = True
    scans: bool = True
    whole_versions: bool = False  # a suffix such as `-beta.1` is part of the version, and no flavour

    @property
    def locator(self) -> Locator:
        return cast(Locator, import_module(f"{__name__}.{self.module}"))


FORMATS = {
    # A submodule's data is the gitlink, in hex. It is found in the tree, and not in one file.
    "submodule": Format("file", fixed_value="{sha}", scans=False),
    "file": Format("file"),
    "requirement": Format("requirement", "package", "numpy"),
    "range": Format("range", "package", "numpy"),
    "poetry": Format("poetry", "package", "numpy"),
    "conda": Format("conda", "package", "numpy"),
    "pixi": Format("pixi", "package", "numpy"),
    "npm": Format("npm", "package", "react", whole_versions=True),
    "go": Format("go", "package", "golang.org/x/net", whole_versions=True),
    "cargo": Format("cargo", "package", "serde", whole_versions=True),
    "lock": Format("lock", "package", "numpy", scans=False),
    "variable": Format("variable", "name", "CUDA_VERSION"),
    "key": Format("key", "at", "image.tag", scans=False),
    "image": Format("image", "name", "nvidia/cuda"),
    "action": Format("action", "name", "actions/checkout"),
    "regex": Format("pattern", "pattern", r"'GIT_TAG v(?P<value>\S+)'", scans=False),
    "bazel": Format("bazel", is_kind=False),
    "cmake": Format("cmake", is_kind=False),
    "manifest": Format("manifest", is_kind=False),
    "pre-commit": Format("pre_commit", is_kind=False),
    "script": Format("script", is_kind=False),
    "tool": Format("tool", is_kind=False),
}
KINDS = {name: row for name, row in FORMATS.items() if row.is_kind}


def scanners() -> list[Scanner]:
    return [cast(Scanner, import_module(f"{__name__}.{row.module}")) for row in FORMATS.values() if row.scans]
