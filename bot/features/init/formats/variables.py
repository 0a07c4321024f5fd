"""`NAME_VERSION=1.2` in Dockerfiles and scripts. Nothing there says whose version it is but the name."""

import re
from collections.abc import Iterator

from bot.features.init.mentions import DraftPin, Found, Mention, TextFile, Unplaced

_ASSIGNMENT = re.compile(
    r"""^[ \t]*(?:(?:ARG|ENV|export|set)[ \t]+)?(?P<variable>(?P<name>[A-Z][A-Z\d_]*)_VERSION)"""
    r"""[ \t]*[:?]?[=:][ \t]*["']?(?P<version>\d+(?:\.\d+)+)["']?[ \t]*(?:\r?$|[#\\])""",
    re.MULTILINE,
)


def scan(file: TextFile) -> Iterator[Found]:
    for found in _ASSIGNMENT.finditer(file.content) if "_VERSION" in file.content else ():
        location, version = file.at(found.start()), found["version"]
        place = DraftPin.of("variable", version, name=found["variable"])
        yield Mention(found["name"].lower(), location, (place,), version=version, is_echo=True)
        if file.is_dockerfile:
            yield Unplaced(
                location, f"{found['variable']}={version}", "its source is unknown; a `variable` pin fits"
            )
