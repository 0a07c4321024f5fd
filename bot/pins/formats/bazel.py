"""Bazel's `http_archive`, `git_repository` and `bazel_dep`, and any macro that takes their arguments."""

import ast
import re
import warnings
from collections import defaultdict
from collections.abc import Iterator

from bot.pins import archives, shapes
from bot.pins.assignments import Assignments
from bot.pins.mentions import DraftPin, Found, Location, Mention, TextFile, Unplaced

_UNKNOWN = "${?}"
# What may lie between two arguments of one call: never the call's own closing bracket.
_FLAT, _NESTED = r"[^)]*?", r"(?:[^()]|\((?:[^()]|\([^()]*\))*\))*?"


def wants(path: str) -> bool:
    return path.endswith((".bzl", ".bazel", "WORKSPACE", "WORKSPACE.bzlmod"))


def scan(file: TextFile) -> Iterator[Found]:
    if not re.search(r"\b(?:urls?|remote|commit)\s*=|bazel_dep", file.content):
        return
    try:
        with warnings.catch_warnings(action="ignore"):
            nodes = list(ast.walk(ast.parse(file.content)))  # Starlark's syntax is Python's
        variables = _assignments(nodes)
        calls = [
            (call, {keyword.arg: _texts(keyword.value) for keyword in call.keywords if keyword.arg})
            for call in nodes
            if isinstance(call, ast.Call)
        ]
    except (SyntaxError, ValueError, RecursionError):
        yield Unplaced(file.at(0), "Bazel file", "it does not parse")
        return
    lines = file.content.split("\n")
    for call, given in calls:
        name = given.get("name", given.get("module_name", ["$"]))[0]
        if "$" not in name:  # else it is the inside of a macro
            written = "\n".join(lines[call.lineno - 1 : call.end_lineno])
            yield from _from_rule(Location(file.path, call.lineno), name, given, written, variables)


def _assignments(nodes: list[ast.AST]) -> Assignments:
    seen = defaultdict(set)
    for node in nodes:
        if isinstance(node, ast.Assign) and isinstance(node.targets[0], ast.Name):
            seen[node.targets[0].id].add(_text(node.value))
    return Assignments({name: texts.pop() for name, texts in seen.items() if len(texts) == 1})


def _texts(node: ast.expr) -> list[str]:
    match node:
        case ast.List(elts=[_, *_] as items):
            return list(map(_text, items))
        case ast.Call(func=ast.Name(), args=[url]):  # a helper that adds mirrors
            return [_text(url)]
    return [_text(node)]


def _text(node: ast.expr) -> str:
    """A string expression, with `${NAME}` for each variable in it."""
    match node:
        case ast.Constant(value=str(text)):
            return text
        case ast.Name(id=name):
            return f"${{{name}}}"
        case ast.BinOp(left, ast.Add(), right):
            return _text(left) + _text(right)
        case ast.BinOp(left, ast.Mod(), right):
            rest = map(_text, right.elts if isinstance(right, ast.Tuple) else [right])
            return re.sub("%s", lambda _: next(rest, _UNKNOWN), _text(left))
        case ast.Call(func=ast.Attribute(ast.Constant(value=str(text)), "format")):
            given = {str(index): _text(each) for index, each in enumerate(node.args)}
            rest = map(_text, node.args)
            given |= {str(each.arg): _text(each.value) for each in node.keywords}
            return re.sub(r"\{(\w*)\}", lambda slot: given.get(slot[1]) or next(rest, _UNKNOWN), text)
    return _UNKNOWN


def _from_rule(
    location: Location, name: str, given: dict[str, list[str]], written: str, variables: Assignments
) -> Iterator[Found]:
    between = _NESTED if written.count(")") > 1 else _FLAT
    quote = "[\"']" if f"'{name}'" in written else '"'
    naming = "name" if "name" in given else "module_name"

    def place(key: str) -> DraftPin | None:
        if not given.get(key, [""])[0]:
            return None
        parts = [
            rf"\b{naming}\s*=\s*{quote}{shapes.escape(name)}{quote}",
            rf"\b{key}\s*=\s*{quote}(?P<value>[\w./+-]+)",
        ]
        name_is_first = list(given).index(naming) < list(given).index(key)
        pattern = between.join(parts if name_is_first else parts[::-1])
        return DraftPin.of("regex", given[key][0], pattern=pattern)

    urls = given.get("urls", []) + given.get("url", [])
    repository = next((given[key][0] for key in ("remote", "repository", "repo") if key in given), "")
    ref = place("commit") or place("tag")
    if urls and "integrity" in given:
        yield Unplaced(location, name, "only a `sha256` checksum can be refreshed, not `integrity`")
    elif urls:
        archive = archives.Archive(name, location, urls, place("sha256"), place("strip_prefix"))
        yield archives.mention(archive, variables)
    elif repository and ref and place("sha256"):
        yield Unplaced(location, name, "a macro makes its URL, so its checksum cannot be refreshed")
    elif repository and ref:
        is_short = re.fullmatch(r"[\w-]+/[\w.-]+", repository)
        url = f"https://github.com/{repository}" if is_short else repository
        yield archives.ref_mention(location, url, ref, variables)
    elif "remote" in given:
        yield Unplaced(location, name, "it names no commit or tag")
    elif "bazel_dep" in written and (version := place("version")) and version.holds[0].isdigit():
        yield Mention(name, location, (version,), version=version.holds)
