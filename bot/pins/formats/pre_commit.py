"""The `rev` of each hook repository in `.pre-commit-config.yaml`."""

import re
from collections.abc import Iterator

from bot.pins import shapes
from bot.pins.mentions import DraftPin, Found, TextFile

_REPO = re.compile(
    r"""\brepo:[ \t]*["']?(?P<url>https://[\w./-]+)["']?\s+(?:#.*+\s+)*"""
    r"""rev:[ \t]*["']?(?P<rev>[\w./-]+)(?P<rest>.*)"""
)


def wants(path: str) -> bool:
    return path.endswith(".pre-commit-config.yaml")


def scan(file: TextFile) -> Iterator[Found]:
    for found in _REPO.finditer(file.content) if file.name == ".pre-commit-config.yaml" else ():
        if file.is_comment(found.start()):
            continue
        location, url, rev = file.at(found.start("rev")), found["url"], found["rev"]
        # A `key` pin cannot reach the comment in which `autoupdate --freeze` names the tag.
        pattern = rf"{shapes.escape(url)}\s+rev:\s*(?P<value>\w+)"
        by_regex = shapes.git_mention(location, url, rev, DraftPin.of("regex", rev, pattern=pattern))
        frozen = shapes.commented(by_regex, found["rest"])
        by_key = DraftPin.of("key", rev, at=f"repos[repo={url}].rev")
        yield shapes.git_mention(location, url, rev, by_key) if frozen is by_regex else frozen
