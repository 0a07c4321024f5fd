"""The versions that a lock file holds. Only the lock's own tool writes them: an edit here is a draft."""

import re
from collections.abc import Callable, Iterator
from posixpath import basename
from typing import NamedTuple

from bot.core.markdown import code
from bot.pins.document import Document
from bot.pins.pin import Pin, Span


class Locked(NamedTuple):
    """A package from a registry. `start` is the offset of its version."""

    name: str
    version: str
    start: int


def _reader(pattern: str) -> Callable[[str], Iterator[Locked]]:
    def read(text: str) -> Iterator[Locked]:
        for found in re.finditer(pattern, text, re.MULTILINE):
            yield Locked(found["name"], found["version"], found.start("version"))

    return read


_TABLE = r'^\[\[package\]\]\nname = "(?P<name>[^"\n]+)"\nversion = "(?P<version>[^"\n]+)"\n'
_NPM_NAME = r"(?P<name>(?:@[\w.~-]+/)?[\w.~-]+)"
_npm_by_path = _reader(
    rf'node_modules/{_NPM_NAME}": ?\{{\s*+"version": ?"(?P<version>\d[^"\n]*)"'
    r'(?!,\s*+"resolved": ?"(?:git|file))'
)
_npm_by_name = _reader(rf'"{_NPM_NAME}": ?\{{\s*+"version": ?"(?P<version>\d[^"\n]*)"')
_go_lines = _reader(r"^(?P<name>\S+) v(?P<version>[^\s/]+)(?:/go\.mod)? h1:")
_pixi_conda = _reader(
    r"^- conda: \S+/(?P<name>[^\s/]+)-(?P<version>[^\s/-]+)-[^\s/-]+\.(?:conda|tar\.bz2)$",
)
_pixi_python = _reader(r"^- pypi: http\S+\n  name: (?P<name>\S+)\n  version: '?(?P<version>[^\s']+)")


def _npm(text: str) -> Iterator[Locked]:
    return (_npm_by_name if re.search(r'"lockfileVersion": ?1\b', text) else _npm_by_path)(text)


def _go(text: str) -> Iterator[Locked]:
    """A module's lines are sorted by version, and a build uses the highest."""
    return iter({each.name: each for each in _go_lines(text)}.values())


def _pixi(text: str) -> Iterator[Locked]:
    yield from sorted((*_pixi_conda(text), *_pixi_python(text)), key=lambda each: each.start)


_compiled = _reader(r"^(?P<name>[A-Za-z0-9][\w.-]*)(?:\[[^\]\n]*\])?==(?P<version>[^\s;\\]+)")
_READERS = {
    "uv.lock": _reader(_TABLE + r"source = \{ registry"),
    "poetry.lock": _reader(_TABLE),
    "pdm.lock": _reader(_TABLE),
    "Cargo.lock": _reader(_TABLE + r'source = "(?:registry|sparse)\+'),
    "package-lock.json": _npm,
    "npm-shrinkwrap.json": _npm,
    "yarn.lock": _reader(
        rf'^"?{_NPM_NAME}@(?:npm:(?=[^@a-zA-Z]|latest|[xv]\b)|(?![\w+]+:.|[\w.-]+/)).*:\n'
        r'  version:? "?(?P<version>[^"\s]+)'
    ),
    "pnpm-lock.yaml": _reader(rf"^  '?/?{_NPM_NAME}[@/](?P<version>\d[\w.+-]*+)\S*:\n    resolution:"),
    "go.sum": _go,
    "pixi.lock": _pixi,
}


def plain_name(path: str, package: str) -> str:
    """The one spelling of a package in this lock. To npm and Go, `a-b` and `a.b` are two packages."""
    is_exact = basename(path) in ("yarn.lock", "go.sum") or path.endswith((".json", ".yaml"))
    return package if is_exact else re.sub(r"[-_.]+", "-", package.lower())


def read(path: str, text: str) -> list[Locked]:
    """The packages in a lock, in its own order. A file of no known name is a compiled list."""
    return list(_READERS.get(basename(path), _compiled)(text))


def spans(document: Document, pin: Pin) -> Iterator[Span]:
    wanted = plain_name(document.path, pin.selector or "")
    for each in read(document.path, document.text):
        if plain_name(document.path, each.name) == wanted:
            yield Span(each.start, each.start + len(each.version))


def hint(document: Document, pin: Pin) -> str | None:
    return f"{code(document.path)} does not hold {code(pin.selector)}."


def fault(package: str) -> str | None:
    return None if re.fullmatch(r"@?\w[\w./~-]*", package) else f"{code(package)} is not a package name."
