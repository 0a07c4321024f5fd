"""`uses:` in GitHub Actions workflows."""

import re
from collections.abc import Iterator
from dataclasses import replace

from bot.features.init import shapes
from bot.features.init.mentions import DraftPin, Found, Mention, TextFile

_USES = re.compile(r"""\buses:[ \t]*["']?(?P<repo>\w[\w-]*/[\w.-]+)[\w./-]*@(?P<ref>[\w./-]+)(?P<rest>.*)""")
_FLOATING = {0: "{major}", 1: "{major}.{minor}"}  # by the number of dots


def scan(file: TextFile) -> Iterator[Found]:
    for found in _USES.finditer(file.content) if file.is_yaml else ():
        if file.is_comment(found.start()):
            continue
        repo, ref = found["repo"], found["ref"]
        place = DraftPin.of("action", ref, name=repo)
        seen = shapes.git_mention(file.at(found.start()), f"https://github.com/{repo}", ref, place)
        shape = shapes.shape_of(ref)
        if isinstance(seen, Mention) and shape and (floating := _FLOATING.get(shape.version.count("."))):
            value = shape.template.replace("{version}", floating)
            seen = replace(seen, places=(place.with_options(value=value),))
        yield shapes.commented(seen, found["rest"])
