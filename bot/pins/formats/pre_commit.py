"""The hook repositories of `.pre-commit-config.yaml`, and the npm packages that its hooks add."""

import re
from collections.abc import Iterator
from dataclasses import replace

from bot.core.regexes import lazy_regex
from bot.pins import shapes
from bot.pins.mentions import DraftPin, DraftSource, Found, Mention, TextFile, Unplaced

_ITEM = lazy_regex(r"^([ ]*)-[ ]+(?=(?:repo|rev):).*\n?(?:\1[ ].*\n?|[ \t]*(?:#.*)?\n)*+", re.MULTILINE)
_REPO = lazy_regex(r"""^[ -]*repo:[ \t]*["']?([\w@:./~-]+)""", re.MULTILINE)
_REV = lazy_regex(r"""^[ -]*rev:[ \t]*["']?([\w./+-]+)(.*)""", re.MULTILINE)
_ID = lazy_regex(r"""\bid:[ \t]*+["']?([\w-]++)""")
_ITEM_START = r"""(?:- |[\[,] ?|^ +)["']?"""
_NPM_PACKAGE = lazy_regex(
    rf"{_ITEM_START}(?P<name>(?:@[\w.-]++/)?[a-z][\w.-]*+)@(?P<version>\d++\.\d[\w.-]*+)", re.MULTILINE
)
_WRAPPING = lazy_regex(r"^(?:pre-commit-)?mirrors?-|^pre-commit-(?!hooks$)|(?:-pre-?commit)?(?:-mirror)?$")


def wants(path: str) -> bool:
    return path.endswith((".pre-commit-config.yaml", ".pre-commit-config.yml"))


def scan(file: TextFile) -> Iterator[Found]:
    hooks = []
    for item in _ITEM.finditer(file.content):
        repo, rev = (each.search(file.content, *item.span()) for each in (_REPO, _REV))
        if not (repo and rev):
            continue
        location, url = file.at(rev.start(1)), repo[1]
        place = DraftPin.of("key", rev[1], at=f"repos[repo={url}].rev")
        found = shapes.commented(shapes.git_mention(location, url, rev[1], place), rev[2])
        if isinstance(found, Mention):
            found = replace(found, name=_name(url, _ID.findall(item[0])), is_hook=True)
            hooks.append(found)
        yield found
    tools, revs = {each.name for each in hooks}, {each.version for each in hooks}
    for package in _NPM_PACKAGE.finditer(file.content):
        extra = _from_npm(file, package)
        if file.is_comment(package.start("name")) or extra.version in revs:
            continue  # a search moves it with its hook
        if extra.name in tools:
            yield Unplaced(extra.location, f"{extra.name} {extra.version}", "its hook is at another version")
        else:
            yield extra


def _from_npm(file: TextFile, package: re.Match[str]) -> Mention:
    """One of a hook's `additional_dependencies`. Those of Python are requirements like any other."""
    name, version = package["name"], package["version"]
    pattern = rf"{_ITEM_START}{shapes.escape(name)}@(?P<value>\d[\w.-]*)"
    place = DraftPin.of("regex", version, pattern=pattern)
    return Mention(name, file.at(package.start("name")), (place,), DraftSource("npm", name), version)


def _name(url: str, hooks: list[str]) -> str:
    """`mirrors-mypy` is released with its tool. A collection such as `pre-commit-terraform` is not."""
    owner, name = re.split("[/:]", url.rstrip("/").removesuffix(".git"))[-2:] if "/" in url else ("", url)
    if name == "pre-commit":
        return f"{owner}-{name}"
    tool = _WRAPPING.sub("", name) or name
    return name if name == f"pre-commit-{tool}" and tool not in hooks else tool
