"""CMake's `FetchContent_Declare`, `ExternalProject_Add`, and any macro that takes their arguments."""

import re
from collections.abc import Iterator

from bot.core.regexes import lazy_regex
from bot.pins import archives, shapes
from bot.pins.assignments import Assignments
from bot.pins.mentions import DraftPin, Found, TextFile, Unplaced

_CALL = lazy_regex(
    r"^[ \t]*+(?P<command>\w++)\s*+\(\s*+(?P<name>(?:NAME\s+)?[^\s()#]++)(?P<arguments>(?:[^()#]|#.*+)*+)\)",
    re.MULTILINE,
)
_ARGUMENT = lazy_regex(
    r'#.*|\b(GIT(?:HUB)?_REPOSITORY|GIT_TAG|VERSION|URL|URL_HASH|URL_MD5)\s+"?([^\s"]+)(?=(.{0,200}))'
)
_SHORTHAND = lazy_regex(r'"gh:(?P<repo>[\w.-]+/[\w.-]+)(?P<sign>[@#])(?P<ref>[\w.${}-]+)"')  # CPM's


def wants(path: str) -> bool:
    return path.endswith(("CMakeLists.txt", "CMakeLists.txt.in", ".cmake", ".cmake.in"))


def scan(file: TextFile) -> Iterator[Found]:
    if not re.search(r'_REPOSITORY|URL\s|"gh:', file.content):
        return
    variables = Assignments.of(file)
    for call in _CALL.finditer(file.content):
        given = {key: (value, rest) for key, value, rest in _ARGUMENT.findall(call["arguments"])}
        name = r"\s+".join(map(shapes.escape, call["name"].split()))
        within = rf"{call['command']}\s*\(\s*{name}\s(?:[^)#]|#.*\n)*?"
        if given.keys() & {"GIT_REPOSITORY", "GITHUB_REPOSITORY"}:
            yield _from_git(file, call, given, within, variables)
        elif "URL" in given and re.match(r"\w+://|\$", given["URL"][0]):
            yield _from_archive(file, call, {key: each[0] for key, each in given.items()}, within, variables)
    for found in _SHORTHAND.finditer(file.content):
        if not file.is_comment(found.start()):
            pattern = rf"gh:{shapes.escape(found['repo'])}{found['sign']}(?P<value>[\w.-]+)"
            yield _at_github(file, found.start(), found["repo"], found["ref"], pattern, variables)


def _at_github(file: TextFile, at: int, repo: str, ref: str, pattern: str, variables: Assignments) -> Found:
    """A version that CPM turns into a tag, so it is written without the tag's `v`."""
    place = DraftPin.of("regex", ref, pattern=pattern)
    found = archives.ref_mention(file.at(at), f"https://github.com/{repo}", place, variables)
    return shapes.as_version(found) if variables.expanded(ref)[0].isdigit() else found


def _from_git(
    file: TextFile,
    call: re.Match[str],
    given: dict[str, tuple[str, str]],
    within: str,
    variables: Assignments,
) -> Found:
    repo = given.get("GITHUB_REPOSITORY", ("", ""))[0]
    if repo and "VERSION" in given and "GIT_TAG" not in given:
        pattern = within + r'\bVERSION\s+"?(?P<value>[\w.-]+)'
        return _at_github(file, call.start(), repo, given["VERSION"][0], pattern, variables)
    url = f"https://github.com/{repo}" if repo else given["GIT_REPOSITORY"][0]
    ref, rest = given.get("GIT_TAG", ("its default branch", ""))
    place = DraftPin.of("regex", ref, pattern=within + r'GIT_TAG\s+"?(?P<value>[\w./-]+)')
    found = archives.ref_mention(file.at(call.start()), url, place, variables)
    return found if "$" in ref else shapes.commented(found, rest)


def _from_archive(
    file: TextFile, call: re.Match[str], given: dict[str, str], within: str, variables: Assignments
) -> Found:
    location, name = file.at(call.start()), variables.expanded(call["name"].split()[-1])
    checksum = given.get("URL_HASH", "")
    algorithm, _, digest = checksum.partition("=")
    if "URL_MD5" in given or (checksum and algorithm != "SHA256"):
        return Unplaced(location, name, "only a SHA256 checksum can be refreshed")
    place = DraftPin.of("regex", digest, pattern=within + r"SHA256=(?P<value>\w+)") if checksum else None
    mirrors = re.search(r'\bURL((?:\s+"?https?://[^\s"]+"?)+)', re.sub("#.*", "", call["arguments"]))
    urls = mirrors[1].replace('"', "").split() if mirrors else [given["URL"]]
    return archives.mention(archives.Archive(None if "$" in name else name, location, urls, place), variables)
