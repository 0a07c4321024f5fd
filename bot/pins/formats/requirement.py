"""V in `NAME[extras]==V`, in any file."""

import re
from collections.abc import Iterator

from packaging.utils import canonicalize_name

from bot.core.markdown import code
from bot.pins import shapes
from bot.pins.document import Document
from bot.pins.formats.names import near_name, starts_name
from bot.pins.hashes import hashes_after
from bot.pins.mentions import DraftPin, DraftSource, Found, Mention, TextFile, Unplaced, is_source
from bot.pins.pin import Pin, Span

NAME = r"[A-Za-z0-9](?:[A-Za-z0-9._-]*[A-Za-z0-9])?"
_EXTRAS = r"(?:[ \t]*\[[\w \t,.-]*\])?[ \t]*\(?"
_VERSION = r"v?\d(?:[\w!*]|[.+-](?=[\w*]))*+(?!\.[$%{])"  # `1.${MINOR}` is not version 1
_VARIABLE = r"""[\w.]*[$%{][^\s"',;\\]*"""  # never fits `{version}`, but a hint can show it
_PIN = re.compile(
    r"(?<![\w./$%{:=-])(?P<name>[A-Za-z][\w.-]*+)(?:\[[\w, .-]*\])?[ \t]*==[ \t]*"
    r"(?P<version>\d[\w.!]*+\*?)(?<!\.)(?P<local>\+[\w.]+)?(?![$%{])"
)
_FROM_GIT = re.compile(r"git\+(?P<url>https://[\w./-]+)@(?P<ref>[\w./-]+)")
_LISTS = re.compile(r"(requirements?|constraints?)[^/]*(/[^/]+)?\.(txt|in|pip)$", re.IGNORECASE)
_MANIFESTS = ("pyproject.toml", "setup.py", "setup.cfg", "tox.ini", "noxfile.py")
_INSTALL = re.compile(r"\bpip[\dx.]*\b[^\n]{0,200}?install\b(?:[^\n\\]|\\\r?\n|\\)*")
_INDEX = re.compile(r"^(?:--index-url|-i)[ =]+(https://[\w.:/+-]+)\s*$", re.MULTILINE)
_COMPILED = re.compile(r"^#.*\b(pip-compile|uv pip compile|uv export)\b", re.MULTILINE)


def is_list(path: str) -> bool:
    return bool(_LISTS.search(path))


def wants(path: str) -> bool:
    return is_source(path) or is_list(path)


def scan(file: TextFile) -> Iterator[Found]:
    if is_list(file.path) and _COMPILED.search(file.content):
        why = "a tool compiles it; regenerate it with `run` commands"
        yield Unplaced(file.at(0), "lock file", why)
        return
    if not re.search(r"==[ \t]*\d|git\+https", file.content):
        return
    commands = [found.span() for found in _INSTALL.finditer(file.content)]

    def is_sure(offset: int) -> bool:
        listed = is_list(file.path) or file.name in _MANIFESTS
        return listed or any(start < offset < end for start, end in commands)

    index = _INDEX.search(file.content) if is_list(file.path) else None
    for found in _PIN.finditer(file.content):
        if _is_requirement(file, found):
            yield _mention(file, found, is_sure(found.start()), index[1] if index else None)
    for found in _FROM_GIT.finditer(file.content):
        if is_sure(found.start()) and not file.is_comment(found.start()):
            pattern = rf"git\+{shapes.escape(found['url'])}@(?P<value>[\w./-]+)"
            place = DraftPin.of("regex", found["ref"], pattern=pattern)
            yield shapes.git_mention(file.at(found.start()), found["url"], found["ref"], place)


def _is_requirement(file: TextFile, found: re.Match[str]) -> bool:
    """Whether a match is a requirement: not a comment, nor a comparison in code."""
    is_quoted = file.content[found.start() - 1 : found.start()] in ("'", '"')
    is_spaced = bool(re.search(r"\s==|==\s", found[0]))
    if file.name.endswith(".py"):
        is_plausible = is_quoted or (not is_spaced and "." in found["version"])
    else:
        is_plausible = is_quoted or not is_spaced or is_list(file.path) or file.name in _MANIFESTS
    return is_plausible and not file.is_comment(found.start())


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


def _after_name(document: Document, package: str, rest: str) -> Iterator[re.Match[str]]:
    name = "[-_.]+".join(map(re.escape, re.split(r"[-_.]+", package)))
    for found in re.finditer(name + _EXTRAS + rest, document.text, re.IGNORECASE | re.ASCII):
        before = document.before(found.start())
        if starts_name(before) and not before.endswith("$"):
            yield found


def spans(document: Document, pin: Pin) -> Iterator[Span]:
    for found in _after_name(document, pin.selector or "", rf"===?[ \t]*({_VERSION}|{_VARIABLE})"):
        hashes = hashes_after(document.text, found.end())
        yield Span(*found.span(1), hashes=hashes, commented=document.in_comment(found.start()))


def hint(document: Document, pin: Pin) -> str | None:
    package = pin.selector or ""
    for found in _after_name(document, package, r"([<>~!]=|[<>=])[ \t]*(\d[\w.*+]*)"):
        lead = re.sub(r"([\[\]().])", r"\\\1", document.text[found.start() : found.start(2)])
        instead = f"{{regex: {document.path}, pattern: '{lead}(?P<value>[0-9][\\w.]*)'}}"
        what = "not an `==` pin" if found[1] == "=" else "a range, not a pin"
        return (
            f"{code(found[0])} on line {document.line_number(found.start())} of {code(document.path)} is "
            f"{what}. To move that number, pin it with `regex`: {code(instead)}."
        )
    for found in _after_name(document, package, r"""(?m:(?=[ \t]*(?:$|["';#@\\])))"""):
        if not document.in_comment(found.start()):
            return (
                f"Line {document.line_number(found.start())} of {code(document.path)} names {code(package)} "
                f"without a version. Write it as {code(package + '==VERSION')} first."
            )
    return near_name(document, package, r"(?<![\w.-])([\w.-]++)(?:\[[\w, .-]*\])?[ \t]*==")


def fault(package: str) -> str | None:
    if re.fullmatch(NAME, package):
        return None
    return f"{code(package)} is not a package name. Give the name alone, without extras or a version."
