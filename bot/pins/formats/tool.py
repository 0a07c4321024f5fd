"""The versions of tools: `with:` inputs in workflows, and the files that version managers read."""

import re
from collections.abc import Iterator

from bot.core.regexes import lazy_regex
from bot.pins import shapes
from bot.pins.mentions import DraftPin, Found, Mention, TextFile, Unplaced

_VERSION = r"""(?P<held>(?P<prefix>v?)(?P<version>\d+(?:\.\d+)*(?:(?:a|b|rc)\d+)?)(?P<any>\.x)?)"""
_ALONE = rf"""["']?{_VERSION}["']?[ \t]*(?=$|[#,}}])"""
_INPUT = lazy_regex(
    rf"(?:^[ \t]++|[{{,][ ]*)(?P<key>(?P<name>[a-z][\w-]{{0,40}})[-_]version):[ ]+{_ALONE}", re.MULTILINE
)
_SETUP = lazy_regex(r"""\buses:[ ]*["']?(?P<action>[\w-]+/(?P<repo>[\w.-]++))[\w/-]*@""")
_OWN_INPUT = r""".{0,200}+(?:\n(?![ \t]*- ).*){0,15}?\n[ \t]+(?:version|toolchain):[ ]+["']?"""
_OPEN_INPUT = lazy_regex(
    r"""^[ \t]++(?P<name>[a-z][\w-]{0,40})[-_]version:[ ]++(?:["']?[>^~\[]|\|)[=\s"'-]{0,40}v?\d""",
    re.MULTILINE,
)
_OTHER_ROW = lazy_regex(r"^(?P<name>[a-z][\w-]*+)[ \t]++(?=[^#\n]*\d)", re.MULTILINE)
_LISTED = lazy_regex(rf"^[ \t]*(?P<name>[a-z][\w-]*)(?P<gap>[ \t]+){_ALONE}", re.MULTILINE)
_ASSIGNED = lazy_regex(rf"^(?P<name>[a-z][\w-]*)(?P<gap>[ \t]*=[ \t]*){_ALONE}", re.MULTILINE)
_FILES = {".nvmrc": "node", ".bazelversion": "bazel", "rust-toolchain": "rust"}
_MANAGED = lazy_regex(r"\.(python|node|ruby|go|java|terraform)-version")
_CHANNEL = r"""^[ \t]*channel[ \t]*=[ \t]*["']"""
_NOT_PLAIN = "it is not one plain version; `bump --from` may find it"
_NO_TOOLS = ("api", "cache", "config", "schema")
_SPELLINGS = {"nodejs": "node", "golang": "go", "rust-toolchain": "rust"}


def wants(path: str) -> bool:
    return path.endswith((".yml", ".yaml", ".tool-versions", "mise.toml")) or bool(tool_of(path))


def tool_of(path: str) -> str | None:
    """The tool whose version is all that this file holds."""
    name = path.rpartition("/")[2]
    managed = _MANAGED.fullmatch(name)
    return managed[1] if managed else _FILES.get(name.removesuffix(".toml"))


def scan(file: TextFile) -> Iterator[Found]:
    if tool := tool_of(file.path):
        if found := re.search(_CHANNEL + _ALONE, file.content, re.MULTILINE):
            yield _mention(file, tool, found, "regex", pattern=rf"{_CHANNEL}(?P<value>[\w.]+)")
        elif found := re.search(rf"^[ \t]*{_ALONE}", file.content, re.MULTILINE):
            is_alone = file.content.strip() == found["held"]
            first = {} if is_alone else {"pattern": r"\A(?:\s|#.*+)*(?P<value>[\w.]+)"}
            yield _mention(file, tool, found, "file" if is_alone else "regex", **first)
        elif re.search(r"\d", file.content):
            yield Unplaced(file.at(0), tool, _NOT_PLAIN)
    elif not file.is_yaml:
        section = re.search(r"^\[tools\].*\n(?:(?!\[).*\n?)*", file.content, re.MULTILINE)
        rows = (
            _ASSIGNED.finditer(file.content, *section.span()) if section else _LISTED.finditer(file.content)
        )
        for found in rows:
            pattern = rf"""^[ \t]*{found["name"]}[ \t=]+["']?(?P<value>[\w.]+)"""
            yield _mention(file, found["name"], found, "regex", pattern=pattern)
        for row in _OTHER_ROW.finditer(file.content) if file.name.endswith(".tool-versions") else ():
            if not _LISTED.match(file.content, row.start()):
                yield Unplaced(file.at(row.start()), row["name"], _NOT_PLAIN)
    elif "uses:" in file.content:
        yield from _inputs(file)


def _inputs(file: TextFile) -> Iterator[Found]:
    for found in _INPUT.finditer(file.content):
        if not file.is_comment(found.start("key")) and found["name"] not in _NO_TOOLS:
            yield _mention(file, found["name"], found, "variable", name=found["key"])
    for found in _OPEN_INPUT.finditer(file.content):
        yield Unplaced(file.at(found.start("name")), found["name"], _NOT_PLAIN)
    own = re.compile(_OWN_INPUT + _ALONE, re.MULTILINE)
    for step in _SETUP.finditer(file.content):
        is_installer = re.search("setup|install|action|toolchain", step["repo"])
        given = is_installer and own.match(file.content, step.end())
        if given and not file.is_comment(step.start()):
            name = re.sub(r"(?:^|-)(?:setup|install(?:er)?|actions?)(?=-|$)", "", step["repo"].lower())
            pattern = rf"{shapes.escape(step['action'])}[\w/-]*@{_OWN_INPUT}(?P<value>[\w.]+)"
            name = name.strip("-") or step["action"].partition("/")[0]
            yield _mention(file, name, given, "regex", pattern=pattern)


def _mention(file: TextFile, tool: str, found: re.Match[str], kind: str, /, **options: str) -> Mention:
    series = "{major}.{minor}.x" if "." in found["version"] else "{major}.x"
    value = found["prefix"] + (series if found["any"] else "{version}")
    place = DraftPin.of(kind, found["held"], **options, value=value)
    location = file.at(found.start("held"))
    return Mention(_SPELLINGS.get(tool, tool), location, (place,), version=found["version"], is_tool=True)
