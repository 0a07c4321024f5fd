"""Reads where each entry of a lock comes from: a registry, a git repository or a path."""

import json
import re
from collections.abc import Callable, Iterator
from posixpath import basename
from typing import Any, Literal, NamedTuple
from urllib.parse import unquote

from bot.core.errors import Refused
from bot.core.markdown import code
from bot.core.regexes import lazy_regex
from bot.locks.compile_command import HEADER_LENGTH
from bot.locks.files import table

_GIT = lazy_regex(r"git[+:@]|ssh://|github:|https?://[^#]+(?:\.git#|#commit=)")
_ARCHIVE = lazy_regex(r"https://codeload\.(github\.com/[^/]+/[^/]+)/tar\.gz/(.+)")
_COMMIT = lazy_regex(r"(?:[#@]|commit=)([0-9a-f]{40})(?![0-9a-f])")
_NPM_NAME = r"(?:@[\w.~-]+/)?[\w.~-]+"
_OWN_FOLDER = (".", "./", "file:.", "workspace:.", "link:.")


class Origin(NamedTuple):
    """One entry. `address` is as the lock spells it, and empty for the default registry."""

    name: str
    version: str
    address: str

    @property
    def kind(self) -> Literal["registry", "git", "path"]:
        if _GIT.match(self.address) or _ARCHIVE.match(self.address):
            return "git"
        return "registry" if not self.address or self.address.startswith(("https://", "http://")) else "path"

    @property
    def repository(self) -> str:
        """A git entry's repository, by its web address where it has one, and without a login."""
        address = _ARCHIVE.sub(r"https://\1", self.address).removeprefix("git+")
        address = re.sub(r"^github:", "https://github.com/", re.split(r"[?#]", address)[0])
        address = re.sub(r"^(https?://)[^/]*@", r"\1", address)
        address = re.sub(
            r"^(?:(?:ssh|git)://(?:[^/]*@)?|git@)([^/:]+)(?::\d+/|[/:])", r"https://\1/", address
        )
        return address.partition("@")[0]

    @property
    def commit(self) -> str | None:
        commits = _COMMIT.findall(_ARCHIVE.sub(r"#\2", self.address))
        return commits[-1] if commits else None


def origins(path: str, text: str) -> list[Origin]:
    """A lock's entries, less the project itself. A file of no known name is a compiled list."""
    try:
        found = list(_READERS.get(basename(path), _compiled)(text.replace("\r\n", "\n")))
    except (ValueError, RecursionError):
        raise Refused(f"I cannot read {code(path)}.") from None
    return [each for each in found if each.name and each.address not in _OWN_FOLDER]


def _first(pattern: str, text: str) -> str:
    found = re.search(pattern, text, re.MULTILINE)
    return found[1] if found else ""


def _key(name: str, entry: str) -> str:
    return _first(rf'^{name} = "([^"\n]*)"', entry)


def _tables(address: Callable[[str], str]) -> Callable[[str], Iterator[Origin]]:
    def read(text: str) -> Iterator[Origin]:
        for entry in f"\n{text}".split("\n[[package]]\n")[1:]:
            head = entry.partition("\n[")[0]
            yield Origin(_key("name", head), _key("version", head), address(entry))

    return read


def _uv(entry: str) -> str:
    found = re.search(r'^source = \{ (\w+) = "([^"\n]*)"', entry, re.MULTILINE)
    return ("git+" if found[1] == "git" else "") + found[2] if found else ""


def _poetry(entry: str) -> str:
    source = entry.partition("\n[package.source]\n")[2].partition("\n[")[0]
    url = _key("url", source)
    if _key("type", source) == "git":
        return f"git+{url}#{_key('resolved_reference', source) or _key('reference', source)}"
    return url


def _pdm(entry: str) -> str:
    if url := _key("git", entry):
        return f"git+{url}#{_key('revision', entry)}"
    return _key("(?:path|url)", entry) or _first(r'^ +\{url = "([^"\n]+)"', entry)


def _cargo(entry: str) -> str:
    return re.sub(r"^(?:registry|sparse)\+", "", _key("source", entry)) or "file:"


def _npm(text: str) -> Iterator[Origin]:
    data = table(json.loads(text))
    if not (packages := table(data, "packages")):
        yield from _npm_nested(data)
    for place, given in packages.items():
        entry, (_, is_installed, name) = table(given), place.rpartition("node_modules/")
        if is_installed:
            address = str(entry.get("resolved") or "")
            yield Origin(str(entry.get("name", name)), str(entry.get("version", "")), address)


def _npm_nested(holder: dict[str, Any]) -> Iterator[Origin]:
    """In the first format, whatever is not a plain version stands in the version's place."""
    for name, given in table(holder, "dependencies").items():
        version, address = str(table(given).get("version", "")), str(table(given).get("resolved") or "")
        if version.startswith("npm:"):
            name, _, version = version.removeprefix("npm:").rpartition("@")
        yield Origin(name, version, address) if version[:1].isdigit() else Origin(name, "", version)
        yield from _npm_nested(table(given))


def _yarn(text: str) -> Iterator[Origin]:
    for entry in text.split("\n\n"):
        version = _first(r'^  version:? "?([^"\s]+)', entry)
        if found := re.search(rf'^  resolution: "({_NPM_NAME})@([^"\n]+)"', entry, re.MULTILINE):
            name, spec = found.groups()
            if spec.startswith("npm:"):
                yield Origin(name, version, unquote(spec.partition("__archiveUrl=")[2]))
            elif not spec.startswith("patch:"):  # what it patches has an entry of its own
                yield Origin(name, version, spec)
        elif found := re.search(rf'^"?(?:{_NPM_NAME}@npm:)?({_NPM_NAME})@([^",\n]*)', entry, re.MULTILINE):
            local = found[2] if found[2].startswith(("file:", "link:", ".")) else ""
            yield Origin(found[1], version, local.rstrip(":") or _first(r'^  resolved "?([^"\s]+)', entry))


def _pnpm(text: str) -> Iterator[Origin]:
    for found in re.finditer(r"^  '?(\S.*?)'?:\n    resolution: \{(.*)\}((?:\n    .*)*)", text, re.MULTILINE):
        key, resolution, rest = found.groups()
        given = dict(re.findall(r"(\w+): '?([^,'\s]+)", resolution))
        address = given.get("tarball") or given.get("directory", "")
        yield Origin(
            _first(r"^    name: '?([^'\s]+)", rest) or _first(rf"^/?({_NPM_NAME})[@/]", key),
            _first(r"^    version: '?([^'\s]+)", rest) or _first(rf"^/?{_NPM_NAME}[@/](\d[\w.+-]*)", key),
            f"git+{given['repo'].removeprefix('git+')}#{given.get('commit')}" if "repo" in given else address,
        )
    linked = rf"^ +'?({_NPM_NAME})'?:\n +specifier: .*\n +version: (link:.*)"
    yield from (Origin(name, "", path) for name, path in re.findall(linked, text, re.MULTILINE))


def _pixi(text: str) -> Iterator[Origin]:
    pattern = r"^- pypi: (?:direct\+)?(\S+)\n  name: (\S+)(?:\n  version: '?([^\s']+))?"
    return (Origin(name, version, url) for url, name, version in re.findall(pattern, text, re.MULTILINE))


def _compiled(text: str) -> Iterator[Origin]:
    """uv leaves the index out of a list, so the command in its header may be all that names it."""
    option = r"^#.* (?:-i|--index|--(?:extra-)?index-url|--default-index)[ =]'?(?:[\w-]+=)?(https?://[^\s']+)"
    index = _first(option, text[:HEADER_LENGTH])
    for line, rest in re.findall(r"^([^\s#].*)((?:\n[ \t].*)*)", text, re.MULTILINE):
        if found := re.match(r"(\w[\w.-]*)(?:\[[^\]]*\])?(?:==([^\s;\\]+)| *@ *([^\s;]+))", line):
            address = found[3] or _first(r"# from (https?://\S+)", rest) or index
            yield Origin(found[1], found[2] or "", address)
        elif address := _first(
            r"^(?:(?:-e|--editable)[ =]+)?((?:\.|/|file:|git\+|https?://)[^\s;\[]*)", line
        ):
            name = _first(r"egg=([\w.-]+)", address) or re.split(r"[?#@]", basename(address.rstrip("/")))[0]
            yield Origin(name.removesuffix(".git"), "", address)


_READERS: dict[str, Callable[[str], Iterator[Origin]]] = {
    "uv.lock": _tables(_uv),
    "poetry.lock": _tables(_poetry),
    "pdm.lock": _tables(_pdm),
    "Cargo.lock": _tables(_cargo),
    "package-lock.json": _npm,
    "npm-shrinkwrap.json": _npm,
    "yarn.lock": _yarn,
    "pnpm-lock.yaml": _pnpm,
    "pixi.lock": _pixi,
    "go.sum": lambda _: iter(()),  # it names no address, and has no line for a folder
}
