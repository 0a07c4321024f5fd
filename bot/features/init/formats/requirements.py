"""`NAME==VERSION` and `git+URL@REF`, in requirements files and wherever pip is run."""

import re
from collections.abc import Iterator

from packaging.utils import canonicalize_name

from bot.features.init import shapes
from bot.features.init.mentions import DraftPin, DraftSource, Found, Mention, TextFile, Unplaced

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
