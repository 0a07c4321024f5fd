"""V in `NAME=V`, `NAME==V` or `NAME>=V` among the dependencies of a conda environment file."""

import re
from collections.abc import Iterator

from bot.core.regexes import lazy_regex
from bot.pins import entries
from bot.pins.document import Document
from bot.pins.entries import Entry
from bot.pins.formats.names import CONDA_PACKAGE
from bot.pins.mentions import DraftSource, Found, TextFile
from bot.pins.pin import Pin, Span
from bot.pins.trees import read_trees

ONE_BUILD = "it names one build, which no other version has"

_LIST = lazy_regex(
    r"^dependencies:.*\n(?:[ \t]*(?:#.*)?\n)*+(?=(?P<indent>[ ]*)- )(?:[ \t#-].*\n?|\n)*+", re.MULTILINE
)
_SPEC = lazy_regex(
    r"""^(?P<indent>[ ]*)-[ ]+["']?(?:(?P<channel>[\w/.-]++(?:://[\w/.-]++(?::\d[\w/.-]*+)?)?)::)?"""
    r"""(?P<name>\w[\w.-]*+)[ ]*+"""
    r"""(?P<bounds>(?P<operator>==?|>=?|(?<=[ ]))[ ]*(?P<version>\d[\w.-]*+\*?)(?:,[ ]*[<!]=?[\w.*]+)*)"""
    r"(?:[= ](?P<build>[\w*][\w.*+]*))?",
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


def source_of(package: str) -> DraftSource | None:
    """An interpreter is a tool, whose version people choose."""
    return None if package == "python" else DraftSource("conda", package)


def is_one_build(build: str | None) -> bool:
    return bool(build and "*" not in build and re.search(r"h[0-9a-f]{7}|_\d+$", build))


def read(document: Document) -> Iterator[Entry]:
    for spec in _specs(document.text):
        name, version, build = spec["name"].lower(), spec["version"], spec["build"]
        source, bounds = source_of(name), spec["bounds"] if ">" in spec["operator"] else None
        if source and spec["operator"] == "=" and not build and re.fullmatch(r"\d+(?:\.\d+)?", version):
            bounds = spec["bounds"]  # `=1.26` admits 1.26.4
        span, doubt = Span(*spec.span("version"), bounds=bounds), ONE_BUILD if is_one_build(build) else None
        yield Entry(name, source, span, doubt=doubt, registry=spec["channel"], build=build)


def channels(document: Document) -> list[str]:
    listed = entries.table(next(iter(read_trees(document)), None)).get("channels")
    names = (entries.text_of(document, each) for each in listed) if isinstance(listed, list) else ()
    return list(filter(None, names))


def scan(file: TextFile) -> Iterator[Found]:
    return entries.scan(file, "conda", read) if is_environment(file.content) else iter(())


def spans(document: Document, pin: Pin) -> list[Span]:
    return [each.span for each in read(document) if each.package == (pin.selector or "").lower()]


def hint(document: Document, pin: Pin) -> str:
    return entries.hint(document, pin, read)


def fault(package: str) -> str | None:
    return entries.fault(package, CONDA_PACKAGE)
