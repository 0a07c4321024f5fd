"""V in `NAME=V`, `NAME==V` or `NAME>=V` among the dependencies of a conda environment file."""

import re
from collections.abc import Iterator

from bot.core.markdown import code, suggestion
from bot.pins.document import Document
from bot.pins.mentions import DraftPin, Found, Mention, TextFile, Unplaced
from bot.pins.pin import Pin, Span

_LIST = re.compile(
    r"^dependencies:.*\n(?:[ \t]*(?:#.*)?\n)*+(?=(?P<indent>[ ]*)- )(?:[ \t#-].*\n?|\n)*+", re.MULTILINE
)
_SPEC = re.compile(
    r"""^(?P<indent>[ ]*)-[ ]+["']?(?:[\w/-]+::)?(?P<name>\w[\w.-]*+)[ ]*"""
    r"""(?P<bounds>(?P<operator>==?|>=|(?<=[ ]))[ ]*(?P<version>\d[\w.-]*+\*?)(?:,[ ]*[<!]=?[\w.*]+)*)"""
    r"(?P<build>[= ][\w*]+)?",
    re.MULTILINE,
)


def wants(path: str) -> bool:
    return path.endswith((".yml", ".yaml"))


def is_environment(text: str) -> bool:
    return "dependencies:" in text and bool(_LIST.search(text))


def _specs(text: str) -> Iterator[re.Match[str]]:
    """The conda packages. Those that are indented further are pip's."""
    if "dependencies:" in text and (listed := _LIST.search(text)):
        yield from (
            spec for spec in _SPEC.finditer(text, *listed.span()) if spec["indent"] == listed["indent"]
        )


def scan(file: TextFile) -> Iterator[Found]:
    for spec in _specs(file.content):
        location, name, held = file.at(spec.start("name")), spec["name"].lower(), spec["version"]
        if re.search(r"h[0-9a-f]{7}|_\d+$", spec["build"] or ""):
            yield Unplaced(location, f"{name} {held}", "it names one build, which no other version has")
        else:
            place, is_range = DraftPin.of("conda", held, package=name), spec["operator"] == ">="
            yield Mention(
                name, location, (place,), version=held.rstrip(".*"), is_tool=True, is_range=is_range
            )


def spans(document: Document, pin: Pin) -> Iterator[Span]:
    for spec in _specs(document.text):
        if spec["name"].lower() == (pin.selector or "").lower():
            yield Span(*spec.span("version"), bounds=spec["bounds"] if spec["operator"] == ">=" else None)


def hint(document: Document, pin: Pin) -> str:
    close = suggestion(pin.selector or "", [spec["name"] for spec in _specs(document.text)])
    return f"The `dependencies` of {code(document.path)} give {code(pin.selector)} no version.{close}"


def fault(package: str) -> str | None:
    if re.fullmatch(r"\w[\w.-]*", package):
        return None
    return f"{code(package)} is not a package name. Give the name alone, without a channel or a version."
