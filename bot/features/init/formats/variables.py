"""`NAME_VERSION=1.2` in Dockerfiles and scripts. Nothing there says whose version it is but the name."""

import re
from collections.abc import Iterator

from bot.features.init.sightings import Found, Place, Sighting, Text, Unplaced

_ASSIGNMENT = re.compile(
    r"""^[ \t]*(?:(?:ARG|ENV|export|set)[ \t]+)?(?P<variable>(?P<name>[A-Z][A-Z\d_]*)_VERSION)"""
    r"""[ \t]*[:?]?[=:][ \t]*["']?(?P<version>\d+(?:\.\d+)+)["']?[ \t]*(?:\r?$|[#\\])""",
    re.MULTILINE,
)


def scan(file: Text) -> Iterator[Found]:
    for found in _ASSIGNMENT.finditer(file.content) if "_VERSION" in file.content else ():
        spot, version = file.at(found.start()), found["version"]
        place = Place.of("variable", version, name=found["variable"])
        yield Sighting(found["name"].lower(), spot, (place,), version=version, is_echo=True)
        if file.is_dockerfile:
            yield Unplaced(
                spot, f"{found['variable']}={version}", "its source is unknown; a `variable` pin fits"
            )
