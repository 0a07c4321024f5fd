"""V in `NAME[extras]==V`, and the ref in `git+URL@REF`, in any file."""

import re
from bisect import bisect_right
from collections.abc import Callable, Iterator
from functools import cache

from packaging.utils import canonicalize_name

from bot.core.markdown import code
from bot.core.regexes import lazy_regex
from bot.pins import archives, shapes
from bot.pins.assignments import Assignments
from bot.pins.document import Document
from bot.pins.formats import conda
from bot.pins.formats.names import near_name, starts_name
from bot.pins.hashes import hashes_after
from bot.pins.mentions import DraftPin, DraftSource, Found, Mention, TextFile, Unplaced, is_source
from bot.pins.pin import Pin, Span

NAME = r"[A-Za-z0-9](?:[A-Za-z0-9._-]*[A-Za-z0-9])?"
EXTRAS = r"(?:[ \t]*\[[\w \t,.-]*\])?[ \t]*\(?"
_ANY_CASE = re.IGNORECASE | re.ASCII
_VERSION = r"v?\d(?:[\w!*]|[.+-](?=[\w*]))*+(?!\.[$%{])"  # `1.${MINOR}` is not version 1
_VARIABLE = r"""[\w.]*[$%{][^\s"',;\\]*"""  # never fits `{version}`, but a hint can show it
_PIN = lazy_regex(
    rf"(?<![\w./$%{{:=-])(?P<name>[A-Za-z][\w.-]*+){EXTRAS}===?[ \t]*"
    r"(?P<version>\d[\w.!]*+\*?)(?<!\.)(?P<local>\+[\w.]+)?(?![$%{])"
)
_FROM_VARIABLE = lazy_regex(
    r"""(?<![\w./$%{:=-])(?P<name>[A-Za-z][\w.-]*+)(?:\[[\w,.-]*\])?=="?(\$[\w{}()]+)"""
)
_FROM_GIT = lazy_regex(
    r"""git\+(?P<url>(?:\w+://(?:[^\s/@]+@)?|git@)[\w.:/~-]+)@(?P<ref>(?:[\w./-]|\$\{\w+\}|\$)+)"""
)
_LISTS = lazy_regex(
    r"(req(?:uire(?:ment)?)?s|requirement|constraints?)[^/]*(/[^/]+)?\.(txt|in|pip)$", re.IGNORECASE
)
_MANIFESTS = ("pyproject.toml", "setup.py", "setup.cfg", "tox.ini", "noxfile.py")
_INSTALL = lazy_regex(
    r"(?:pip[\dx.]*(?:\b[^\n]{0,200}?|_)install\b|\buvx |\buv (?:add|run|tool) )(?:[^\n\\]|\\\r?\n|\\)*"
    r"|additional_dependencies:\s*(?:\[[^\n]*\][ \t]*(?:#.*)?$|\[[\s\S]{0,2000}?\][ \t]*$"
    r"|(?:\s*(?:- (?!id:|repo:)|#).*)+)"
    r"|^[ ]*- pip:.*+(?:\s*[-#].*)+",
    re.MULTILINE,
)
_INDEX = lazy_regex(r"^(?:--index-url|-i)[ =]+(https://[\w.:/+-]+)\s*$", re.MULTILINE)
_COMPILED = lazy_regex(r"^#.*\b(pip-compile|uv pip compile|uv export)\b|^ +# via\b", re.MULTILINE)
_MARKERS = lazy_regex(r"(?:python_(?:full_)?version|platform_\w+|implementation_\w+|extra|python)$")


def is_list(path: str) -> bool:
    return path.endswith((".txt", ".in", ".pip")) and bool(_LISTS.search(path))


def is_compiled(file: TextFile) -> bool:
    return is_list(file.path) and bool(_COMPILED.search(file.content))


def index_of(file: TextFile) -> str | None:
    found = _INDEX.search(file.content) if is_list(file.path) else None
    return found[1] if found else None


def wants(path: str) -> bool:
    return is_source(path) or is_list(path)


def sure_places(file: TextFile) -> Callable[[int], bool]:
    """Makes a test of whether an offset is in a list of requirements, or in a command that installs."""
    if is_list(file.path) or file.name in _MANIFESTS:
        return lambda offset: True
    edges = cache(lambda: [edge for found in _INSTALL.finditer(file.content) for edge in found.span()])

    def is_sure(offset: int) -> bool:
        is_item = file.name.endswith(".toml") and file.line_before(offset).strip() in ("'", '"')
        return is_item or bisect_right(edges(), offset) % 2 == 1

    return is_sure


def scan(file: TextFile) -> Iterator[Found]:
    if is_compiled(file):
        yield Unplaced(file.at(0), "lock file", "a tool compiles it; regenerate it with `run` commands")
        return
    if "git+" not in file.content and not re.search(r'==(?:[ \t]*\d|"?\$)', file.content):
        return
    is_sure, index = sure_places(file), index_of(file)
    is_conda = file.is_yaml and conda.is_environment(file.content)
    variables = cache(lambda: Assignments.of(file))
    for found in file.matches(_PIN, r"==[ \t]*\d"):
        if is_requirement(file, found) and (is_sure(found.start()) or not is_conda):
            yield _mention(file, found, is_sure(found.start()), index)
    for found in file.matches(_FROM_VARIABLE, r'=="?\$'):
        if is_sure(found.start()) and not file.is_comment(found.start()):
            yield _through_variable(file, found, variables())
    for found in _FROM_GIT.finditer(file.content):
        if not file.is_comment(found.start()):
            pattern = rf"git\+{shapes.escape(found['url'])}@(?P<value>[\w./-]+)"
            place = DraftPin.of("regex", found["ref"], pattern=pattern)
            yield archives.ref_mention(file.at(found.start()), found["url"], place, variables())


def is_requirement(file: TextFile, found: re.Match[str]) -> bool:
    """Whether a match is a requirement: not a comment, a marker, or a comparison in code."""
    before = file.line_before(found.start())
    is_quoted, is_spaced = before.endswith(("'", '"')), bool(re.search(r"\s(?:[=~]=|>)|[=>]\s", found[0]))
    is_listed = is_list(file.path) or file.name.endswith((".cfg", ".ini")) or before.strip() == "-"
    if file.name.endswith(".py"):
        is_plausible = is_quoted or (not is_spaced and "." in found["version"])
    else:
        is_plausible = is_quoted or not is_spaced or is_listed
    return is_plausible and not _MARKERS.match(found["name"]) and not file.is_comment(found.start())


def _mention(file: TextFile, found: re.Match[str], is_sure: bool, index: str | None) -> Mention:
    package, version, local = canonicalize_name(found["name"]), found["version"], found["local"] or ""
    name, variant = shapes.split_variant(package)
    wildcards = {1: "{major}.*", 2: "{major}.{minor}.*"}
    value = wildcards.get(version.count("."), "{version}.*") if version.endswith(".*") else "{version}"
    return Mention(
        name,
        file.at(found.start()),
        (DraftPin.of("requirement", version + local, package=package, value=value + local),),
        DraftSource("pypi", package, index=index),
        version.removesuffix(".*"),
        variant=variant,
        is_echo=not (is_sure or variant),
    )


def _through_variable(file: TextFile, found: re.Match[str], variables: Assignments) -> Found:
    package, location = canonicalize_name(found["name"]), file.at(found.start())
    version = variables.expanded(found[2])
    if re.fullmatch(r"\d[\w.]*", version) and (places := variables.places(found[2], version, "{version}")):
        return Mention(package, location, tuple(places), DraftSource("pypi", package), version)
    return Unplaced(location, package, archives.COMPUTED)


def after_name(document: Document, package: str, rest: str) -> Iterator[tuple[int, re.Match[str]]]:
    """Yields where a package's name starts, and what follows it, wherever that fits `rest`."""
    name = "[-_.]+".join(map(re.escape, re.split(r"[-_.]+", package)))
    following = re.compile(EXTRAS + rest, _ANY_CASE)  # without the name, so all packages share it
    end = 0
    for named in re.finditer(name, document.text, _ANY_CASE):
        if named.start() >= end and (found := following.match(document.text, named.end())):
            end, before = found.end(), document.before(named.start())
            if starts_name(before) and not before.endswith("$"):
                yield named.start(), found


def spans(document: Document, pin: Pin) -> Iterator[Span]:
    for start, found in after_name(document, pin.selector or "", rf"===?[ \t]*({_VERSION}|{_VARIABLE})"):
        hashes = hashes_after(document.text, found.end())
        yield Span(*found.span(1), hashes=hashes, commented=document.in_comment(start))


def hint(document: Document, pin: Pin) -> str | None:
    package = pin.selector or ""
    for start, found in after_name(document, package, r"([<>~!]=|[<>=])[ \t]*(\d[\w.*+]*)"):
        lead = re.sub(r"([\[\]().])", r"\\\1", document.text[start : found.start(2)])
        instead = f"{{regex: {document.path}, pattern: '{lead}(?P<value>[0-9][\\w.]*)'}}"
        what = "not an `==` pin" if found[1] == "=" else "a range, not a pin"
        return (
            f"{code(document.text[start : found.end()])} on line {document.line_number(start)} of "
            f"{code(document.path)} is {what}. To move that number, pin it with `regex`: {code(instead)}."
        )
    for start, _ in after_name(document, package, r"""(?m:(?=[ \t]*(?:$|["';#@\\])))"""):
        if not document.in_comment(start):
            return (
                f"Line {document.line_number(start)} of {code(document.path)} names {code(package)} "
                f"without a version. Write it as {code(package + '==VERSION')} first."
            )
    return near_name(document, package, r"(?<![\w.-])([\w.-]++)(?:\[[\w, .-]*\])?[ \t]*==")


def fault(package: str) -> str | None:
    if re.fullmatch(NAME, package):
        return None
    return f"{code(package)} is not a package name. Give the name alone, without extras or a version."
