"""Finds a repository's changelogs, and each release's section in them."""

import re
from collections.abc import Collection, Iterable, Iterator
from pathlib import PurePosixPath

from bot.core.frozen import frozen
from bot.core.regexes import lazy_regex

_MOST_FILES = 4  # that cover many releases
_LONGEST_HEADING = 300
_NAME = r"(?:change[-_]?logs?|changes|history|news|releases?|release[-_]?notes?|whats[-_]?new)"
_DOCS = r"(?:(?:docs?|documentation)/(?:(?:source|src|en|docs|about)/){0,2})?"
_NUMBER = r"\d{1,9}(?:\.\d{1,9}){1,4}(?:[-.]?(?:a|b|rc|alpha|beta|dev|post|pre)\.?\d{0,9})?"
_SUFFIX = r"(?:\.(?:md|markdown|rst|txt|adoc))?"
_WHOLE = lazy_regex(rf"{_DOCS}{_NAME}{_SUFFIX}", re.IGNORECASE)
_PART = lazy_regex(
    rf"{_DOCS}{_NAME}[-_/](?:[a-z]{{1,20}}[-_])?v?({_NUMBER}|\d{{1,9}})(?:\.x)?(?:-[a-z]{{1,20}})?{_SUFFIX}",
    re.IGNORECASE,
)
_VERSION_HEADING = lazy_regex(
    rf"(?P<prefix>(?:\S+ ){{0,4}}?(?:\S*[@/_-])??)[\[(*`]*v?(?P<version>{_NUMBER})(?:-\d{{1,3}})?"
    r"(?![\w+]|\.\w)(?! +(?!release|on |jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[a-z])",
    re.IGNORECASE,
)
_USUAL_PREFIXES = ("", "version", "release", "changesin", "changesinversion", "newinversion")
_UNDERLINE = lazy_regex(r"([-=~^*+#])\1{2,}")


@frozen
class _Heading:
    key: str
    style: str  # its hashes, or the character that underlines it; empty for a bare line
    prefix: str

    def ends(self, section: "_Heading") -> bool:
        """Whether it starts the next release, and is no subheading such as "Python 3.12"."""
        if not self.style:
            return not section.style
        return self.style == section.style or self.prefix in (section.prefix, *_USUAL_PREFIXES)


def version_key(version: str) -> str:
    """One spelling for a version, so that `1.2` finds `1.2.0`, and `1.0-rc.1` finds `1.0rc1`."""
    found = re.match(r"([\d.]*\d)?(.*)", version.lower().partition("+")[0])
    numbers, rest = found.groups("") if found else ("", "")
    parts = [part.lstrip("0") for part in numbers.split(".")]
    return ".".join(parts).rstrip(".") + re.sub(r"[-._]|(?<=a)lpha|(?<=b)eta", "", rest)


def changelog_files(paths: Iterable[str], versions: Collection[str], package: str) -> dict[str, str | None]:
    """The files that may hold these versions' notes, best first, each with the version that it is named for.

    Where a repository holds several packages, the package's own folder goes before the top.
    """
    by_key = {version_key(version): version for version in versions}
    series = {version_key(".".join(each.split(".")[:length])) for each in versions for length in (1, 2)}
    whole, parts = [], {}
    for path in paths:
        _, folder, within = f"/{path}".rpartition(f"/{package}/")
        name = within if folder and path.count("/") - within.count("/") <= 2 else path
        if _WHOLE.fullmatch(name):
            is_process = PurePosixPath(name).stem.lower() == "release"  # often how to make one
            whole.append((name == path, is_process, path.count("/"), path))
        elif (part := _PART.fullmatch(name)) and (key := version_key(part[1])) in (*by_key, *series):
            parts[path] = None if ".x" in name else by_key.get(key)
    return dict.fromkeys(each[-1] for each in sorted(whole)[:_MOST_FILES]) | parts


def sections(text: str, versions: Collection[str]) -> dict[str, str]:
    """The text under each of these versions' headings, in Markdown, reStructuredText or plain text."""
    lines = [line.rstrip() for line in text.splitlines()]
    starts: list[tuple[int, _Heading]] = []
    for at, heading in _headings(lines):
        if not starts or heading.ends(starts[-1][1]):
            starts.append((at, heading))
    by_key = {version_key(version): version for version in versions}
    found: dict[str, str] = {}
    for (at, heading), end in zip(starts, [*(at for at, _ in starts[1:]), len(lines)], strict=False):
        if heading.key in by_key and (body := _trimmed(lines[at + 1 : end])):
            found.setdefault(by_key[heading.key], body)
    return found


def is_underline(line: str) -> bool:
    return bool(_UNDERLINE.fullmatch(line[:_LONGEST_HEADING]))


def outside_fences(lines: list[str]) -> Iterator[tuple[int, str, str]]:
    """Yields each line that is not fenced code, between its index and its style if it is a heading."""
    is_fenced = False
    for at, (line, below) in enumerate(zip(lines, [*lines[1:], ""], strict=False)):
        if line.lstrip().startswith("```") and line.count("```") == 1:
            is_fenced = not is_fenced
        elif not is_fenced and not is_underline(line):
            marks = re.match(r"(?:#{1,6}|={1,6})(?= )", line)
            is_underlined = line and not line.startswith(("- ", "* ", "  ")) and is_underline(below)
            yield at, line, marks[0] if marks else below[:3] if is_underlined else ""


def _headings(lines: list[str]) -> Iterator[tuple[int, _Heading]]:
    for at, line, style in outside_fences(lines):
        follows_gap = at == 0 or not lines[at - 1] or is_underline(lines[at - 1])
        if style or (follows_gap and len(line) < 80 and not line.startswith((" ", "\t", "- ", "* "))):
            title = re.sub(r"<[^<>]*>", "", line[:_LONGEST_HEADING]).lstrip("#= ")
            if found := _VERSION_HEADING.match(title):
                prefix = re.sub(r"[^a-z]", "", found["prefix"].lower())
                if style or prefix in _USUAL_PREFIXES:
                    yield at, _Heading(version_key(found["version"]), style, prefix)


def _trimmed(lines: list[str]) -> str:
    """Joins lines, less the underlines, anchors and gaps that belong to the headings around them."""
    words = [
        at
        for at, line in enumerate(lines)
        if line and not is_underline(line) and not line.startswith((".. _", "<a "))
    ]
    return "\n".join(lines[words[0] : words[-1] + 1]) if words else ""
