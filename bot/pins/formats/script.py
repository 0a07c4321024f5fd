"""What scripts fetch: `git clone` with the ref that is checked out, and download URLs."""

import re
from collections.abc import Iterator
from dataclasses import replace

from bot.core.regexes import lazy_regex
from bot.pins import archives, shapes
from bot.pins.assignments import Assignments
from bot.pins.formats import bazel, cmake
from bot.pins.mentions import DraftPin, Found, Mention, TextFile, is_source

_WORD = r"""(?:\$\{\{[^}\n]{0,200}\}\}|\$\(\w+\)|[^\s"'`;&|()<>\\,]){1,500}+"""
_REST_OF_COMMAND = r"(?:[^\n;&|\\]|\\\n){0,600}"
_CLONE = lazy_regex(rf"\bgit[ ]+clone\b({_REST_OF_COMMAND})")
_ADDRESS = lazy_regex(rf"(?:(?:https?|git|ssh)://|git@){_WORD}")
_BRANCH = r"""\s(?:-b|--branch)[ =]+["']?"""
_CHECKOUT = (
    r"""\bgit[ ]+(?:-C[ ]+\S+[ ]+)?(?:checkout|reset|switch)[ ]+(?:(?:-[qf]|--\w+)[ ]+)*["']?(?:tags/)?"""
)
_BETWEEN = r"(?:(?!git +clone)[\s\S]){0,400}?"
_DOWNLOAD = lazy_regex(rf"https://{_WORD}")
_IS_DOWNLOAD = lazy_regex(rf"/releases/download/|{archives.ENDING}$")
_VALUE = r"(?P<value>[\w./-]+)"


def wants(path: str) -> bool:
    return is_source(path) and not (
        path.endswith((".json", ".txt")) or cmake.wants(path) or bazel.wants(path)
    )


def scan(file: TextFile) -> Iterator[Found]:
    clones = list(_CLONE.finditer(file.content)) if "clone" in file.content else []
    downloads = [url for url in _DOWNLOAD.finditer(file.content) if _IS_DOWNLOAD.search(url[0])]
    if not clones and not downloads:
        return
    variables = Assignments.of(file)
    for clone in clones:
        if not file.is_comment(clone.start()):
            yield from _from_clone(file, clone, variables)
    for url in downloads:
        if not file.is_comment(url.start()):
            yield from _from_download(file, url, variables)


def _from_clone(file: TextFile, clone: re.Match[str], variables: Assignments) -> Iterator[Found]:
    words = re.findall(_WORD, clone[1])
    url = next((word for word in words if _ADDRESS.fullmatch(variables.expanded(word))), None)
    if url is None:
        return
    named = shapes.escape(url) + r"(?![\w.-])"
    leads = [
        (named + _BETWEEN + _CHECKOUT, ""),
        (named + _REST_OF_COMMAND + "?" + _BRANCH, ""),
        (_BRANCH, rf"{_REST_OF_COMMAND}?{named}"),
    ]
    for before, after in leads:
        end = clone.end() + (600 if _CHECKOUT in before else 0)
        if ref := re.search(f"{before}((?!-){_WORD}){after}", file.content[clone.start() : end]):
            place = DraftPin.of("regex", ref[1], pattern=before + _VALUE.replace("+", "++") + after)
            yield archives.ref_mention(file.at(clone.start() + ref.start(1)), url, place, variables)
            return


def _from_download(file: TextFile, url: re.Match[str], variables: Assignments) -> Iterator[Found]:
    found = archives.mention(archives.Archive(None, file.at(url.start()), [url[0]]), variables)
    if not isinstance(found, Mention):
        if re.search(r"\d\.\d|(?i:ver)\w{0,80}\}", url[0].rpartition("/")[2]):  # else it pins nothing
            yield found
        return
    # The lines that unpack an archive repeat its name, or that of its folder.
    held = found.commit or str(found.version)
    stem = rf"(?i:{shapes.escape(found.name)})[-_]v?"
    if re.search(stem + re.escape(held), file.content.replace(url[0], "")):
        shape, value = ("[0-9a-f]{40}", "{sha}") if found.commit else (r"\d+(?:\.\d+)+", "{version}")
        repeat = DraftPin.of("regex", held, pattern=rf"(?<![\w-]){stem}(?P<value>{shape})", value=value)
        found = replace(found, places=(*found.places, repeat))
    yield found
