"""The table of formats. A format is one module, which finds what a file pins and says where the values are.

Fitting, splicing and confirming are shared.
"""

from collections.abc import Callable, Iterable
from dataclasses import dataclass
from importlib import import_module
from typing import Protocol, cast

from bot.pins.document import Document
from bot.pins.formats import action, conda, file, image, key, pattern, poetry, requirement, variable
from bot.pins.formats import range as lower_bound
from bot.pins.mentions import Found, TextFile
from bot.pins.pin import Pin, Span


@dataclass(frozen=True)
class Kind:
    """A kind of pin, as the configuration names it."""

    spans: Callable[[Document, Pin], Iterable[Span]]  # in order, and never overlapping
    hint: Callable[[Document, Pin], str | None]  # for a file with no spans
    selector: str | None = None  # the key that says what to look for
    example: str = ""
    fault: Callable[[str], str | None] = lambda selector: None
    fixed_value: str | None = None


@dataclass(frozen=True)
class Format:
    """A row of the table. A format with no kind of its own describes its places with the others' kinds."""

    kind: Kind | None = None
    scans: bool = True  # the module of this name is a `Scanner`


class Scanner(Protocol):
    def wants(self, path: str) -> bool:
        """Whether to read this file. It is asked of every path in the tree, so it must be quick."""

    def scan(self, file: TextFile) -> Iterable[Found]:
        """What a wanted file pins. The answer is cached, so it may depend on nothing but the file."""


FORMATS = {
    # A submodule's data is the gitlink, in hex. It is found in the tree, and not in one file.
    "submodule": Format(Kind(file.spans, file.hint, fixed_value="{sha}"), scans=False),
    "file": Format(Kind(file.spans, file.hint)),
    "requirement": Format(Kind(requirement.spans, requirement.hint, "package", "numpy", requirement.fault)),
    "range": Format(Kind(lower_bound.spans, requirement.hint, "package", "numpy", requirement.fault)),
    "poetry": Format(Kind(poetry.spans, poetry.hint, "package", "numpy", requirement.fault)),
    "conda": Format(Kind(conda.spans, conda.hint, "package", "numpy")),
    "variable": Format(Kind(variable.spans, variable.hint, "name", "CUDA_VERSION", variable.fault)),
    "key": Format(Kind(key.spans, key.hint, "at", "image.tag", key.fault), scans=False),
    "image": Format(Kind(image.spans, image.hint, "name", "nvidia/cuda", image.fault)),
    "action": Format(Kind(action.spans, action.hint, "name", "actions/checkout", action.fault)),
    "regex": Format(
        Kind(pattern.spans, pattern.hint, "pattern", r"'GIT_TAG v(?P<value>\S+)'", pattern.fault), scans=False
    ),
    "bazel": Format(),
    "cmake": Format(),
    "manifest": Format(),
    "pre_commit": Format(),
    "script": Format(),
    "tool": Format(),
}
KINDS = {name: row.kind for name, row in FORMATS.items() if row.kind}


def scanners() -> list[Scanner]:
    """Loads the formats that find pins. A run that discovers nothing never pays for them."""
    return [cast(Scanner, import_module(f"{__name__}.{name}")) for name, row in FORMATS.items() if row.scans]
