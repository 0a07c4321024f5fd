"""The `rev` of each hook repository in `.pre-commit-config.yaml`."""

import re
from collections.abc import Iterator
from dataclasses import replace

from bot.core.regexes import lazy_regex
from bot.pins import shapes
from bot.pins.mentions import DraftPin, Found, Mention, TextFile

_ITEM = lazy_regex(r"^([ ]*)-[ ]+(?=(?:repo|rev):).*\n?(?:\1[ ].*\n?|[ \t]*(?:#.*)?\n)*+", re.MULTILINE)
_REPO = lazy_regex(r"""^[ -]*repo:[ \t]*["']?([\w@:./~-]+)""", re.MULTILINE)
_REV = lazy_regex(r"""^[ -]*rev:[ \t]*["']?([\w./+-]+)(.*)""", re.MULTILINE)
_WRAPPING = lazy_regex(r"^mirrors?-|^pre-commit-(?!hooks$)|(?:-pre-?commit)?(?:-mirror)?$")


def wants(path: str) -> bool:
    return path.endswith((".pre-commit-config.yaml", ".pre-commit-config.yml"))


def scan(file: TextFile) -> Iterator[Found]:
    for item in _ITEM.finditer(file.content):
        repo, rev = (each.search(file.content, *item.span()) for each in (_REPO, _REV))
        if not (repo and rev):
            continue
        location, url = file.at(rev.start(1)), repo[1]
        place = DraftPin.of("key", rev[1], at=f"repos[repo={url}].rev")
        found = shapes.commented(shapes.git_mention(location, url, rev[1], place), rev[2])
        if isinstance(found, Mention):  # `mirrors-mypy` and `ruff-pre-commit` are released with their tools
            found = replace(found, name=_WRAPPING.sub("", found.name) or found.name, is_hook=True)
        yield found
