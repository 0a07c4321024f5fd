"""The code names of Ubuntu's and Debian's releases, which files use in place of the numbers."""

import re
from collections.abc import Iterator

from bot.search.names import Name
from bot.search.spellings import Spelling

_RELEASES = {
    "ubuntu": {
        "14.04": "trusty",
        "16.04": "xenial",
        "18.04": "bionic",
        "20.04": "focal",
        "22.04": "jammy",
        "24.04": "noble",
        "26.04": "resolute",
    },
    "debian": {"9": "stretch", "10": "buster", "11": "bullseye", "12": "bookworm", "13": "trixie"},
}


def code_names(name: Name, old: str, new: str) -> Iterator[Spelling]:
    for system, names in _RELEASES.items():
        if name.is_all_of(system) and old in names and new in names:
            word = names[old]
            yield Spelling("code name", word, names[new], re.compile(rf"{word}(?<![a-z]{word})(?![a-z])"))
