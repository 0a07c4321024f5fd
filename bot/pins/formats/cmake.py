"""CMake's `FetchContent_Declare` and `ExternalProject_Add`."""

import re
from collections.abc import Iterator

from bot.pins import archives, shapes
from bot.pins.mentions import DraftPin, Found, TextFile, Unplaced

_CALL = re.compile(
    r"^[ \t]*(?P<command>FetchContent_Declare|ExternalProject_Add)\s*\(\s*(?P<name>[\w.-]+)"
    r"(?P<arguments>(?:[^)#]|#.*+)*+)\)",
    re.MULTILINE | re.IGNORECASE,
)
_ARGUMENT = re.compile(r'#.*|\b(GIT_REPOSITORY|GIT_TAG|URL|URL_HASH|URL_MD5)\s+"?([^\s"]+)(?=(.*))')
_VARIABLE = re.compile(r"\$\{(\w+)\}")
_COMPUTED = "it is put together from variables; pin those with `variable`"


def wants(path: str) -> bool:
    return path.endswith(("CMakeLists.txt", "CMakeLists.txt.in", ".cmake", ".cmake.in"))


def scan(file: TextFile) -> Iterator[Found]:
    for call in _CALL.finditer(file.content) if wants(file.path) else ():
        given = {key: (value, rest) for key, value, rest in _ARGUMENT.findall(call["arguments"])}
        within = rf"{call['command']}\s*\(\s*{shapes.escape(call['name'])}\s(?:[^)#]|#.*\n)*?"
        if "GIT_REPOSITORY" in given:
            yield _from_git(file, call, given, within)
        elif "URL" in given:
            yield _from_archive(file, call, {key: value for key, (value, _) in given.items()}, within)


def _from_git(file: TextFile, call: re.Match[str], given: dict[str, tuple[str, str]], within: str) -> Found:
    location = file.at(call.start())
    written, rest = given.get("GIT_TAG", ("its default branch", ""))
    url, ref = _expanded(file, given["GIT_REPOSITORY"][0]), _expanded(file, written)
    variable = _VARIABLE.fullmatch(written)
    if "$" in url + ref or (ref != written and not variable):
        return Unplaced(location, call["name"], _COMPUTED)
    if variable:
        return shapes.git_mention(location, url, ref, DraftPin.of("variable", ref, name=variable[1]))
    place = DraftPin.of("regex", ref, pattern=within + r'GIT_TAG\s+"?(?P<value>[\w./-]+)')
    return shapes.commented(shapes.git_mention(location, url, ref, place), rest)


def _from_archive(file: TextFile, call: re.Match[str], given: dict[str, str], within: str) -> Found:
    location, checksum = file.at(call.start()), given.get("URL_HASH", "")
    if "$" in given["URL"] + checksum:
        return Unplaced(location, call["name"], _COMPUTED)
    algorithm, _, digest = checksum.partition("=")
    if "URL_MD5" in given or (checksum and algorithm != "SHA256"):
        return Unplaced(location, call["name"], "only a SHA256 checksum can be refreshed")
    place = DraftPin.of("regex", digest, pattern=within + r"SHA256=(?P<value>\w+)") if checksum else None
    mirrors = re.search(r'\bURL((?:\s+"?https?://[^\s"]+"?)+)', re.sub("#.*", "", call["arguments"]))
    urls = mirrors[1].replace('"', "").split() if mirrors else [given["URL"]]
    return archives.mention(archives.Archive(call["name"], location, urls, place))


def _expanded(file: TextFile, text: str) -> str:
    """The text, with each variable that this file sets to a single value filled in."""

    def value_of(variable: re.Match[str]) -> str:
        values = set(re.findall(rf'(?i:\bset)\s*\(\s*{variable[1]}\s+"?([^\s")]+)', file.content))
        return str(values.pop()) if len(values) == 1 else variable[0]

    return _VARIABLE.sub(value_of, text)
