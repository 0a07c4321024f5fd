"""Bazel's `http_archive` and `git_repository`."""

import ast
import re
import warnings
from collections.abc import Iterator

from bot.pins import archives, shapes
from bot.pins.mentions import DraftPin, Found, Location, TextFile, Unplaced

_RULE = re.compile(r"\w*(http_archive|http_file|git_repository)")
_USED = ("url", "urls", "sha256", "strip_prefix", "remote", "commit", "tag")
# What may lie between two arguments of one call: never the call's own closing bracket.
_FLAT, _NESTED = r"[^)]*?", r"(?:[^()]|\((?:[^()]|\([^()]*\))*\))*?"


def wants(path: str) -> bool:
    return path.endswith((".bzl", ".bazel", "WORKSPACE", "WORKSPACE.bzlmod"))


def scan(file: TextFile) -> Iterator[Found]:
    if not wants(file.path) or not re.search("http_archive|http_file|git_repository", file.content):
        return
    try:
        with warnings.catch_warnings(action="ignore"):
            module = ast.parse(file.content)  # Starlark's syntax is Python's
    except (SyntaxError, ValueError, RecursionError):
        yield Unplaced(file.at(0), "Bazel file", "it does not parse")
        return
    lines = file.content.split("\n")
    for call in ast.walk(module):
        # The rule is the callee, or the first argument of `maybe`.
        if isinstance(call, ast.Call) and any(map(_is_rule, [call.func, *call.args[:1]])):
            given = {keyword.arg: _strings(keyword.value) for keyword in call.keywords if keyword.arg}
            if given.get("name"):
                written = "\n".join(lines[call.lineno - 1 : call.end_lineno])
                yield _from_rule(Location(file.path, call.lineno), given, written)


def _is_rule(node: ast.expr) -> bool:
    return isinstance(node, ast.Name) and bool(_RULE.fullmatch(node.id))


def _strings(node: ast.expr) -> list[str]:
    """A string or a list of them. Empty if any is computed."""
    items = node.elts if isinstance(node, ast.List) else [node]
    strings = [item.value for item in items if isinstance(item, ast.Constant) and isinstance(item.value, str)]
    return strings if len(strings) == len(items) else []


def _from_rule(location: Location, given: dict[str, list[str]], written: str) -> Found:
    name = given["name"][0]
    between = _NESTED if written.count(")") > 1 else _FLAT
    quote = "[\"']" if f"'{name}'" in written else '"'

    def place(key: str) -> DraftPin | None:
        if key not in given:
            return None
        parts = [
            rf"\bname\s*=\s*{quote}{shapes.escape(name)}{quote}",
            rf"\b{key}\s*=\s*{quote}(?P<value>[\w./+-]+)",
        ]
        name_is_first = list(given).index("name") < list(given).index(key)
        return DraftPin.of(
            "regex", given[key][0], pattern=between.join(parts if name_is_first else parts[::-1])
        )

    if not all(given[key] for key in _USED if key in given):
        return Unplaced(location, name, "it is put together from variables; pin those with `variable`")
    if "integrity" in given:
        return Unplaced(location, name, "only a `sha256` checksum can be refreshed, not `integrity`")
    if urls := given.get("urls", []) + given.get("url", []):
        return archives.mention(
            archives.Archive(name, location, urls, place("sha256"), place("strip_prefix"))
        )
    if "remote" in given and (ref := place("commit") or place("tag")):
        return shapes.git_mention(location, given["remote"][0], ref.holds, ref)
    return Unplaced(location, name, "it names no commit or tag")
