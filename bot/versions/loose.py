"""The order of tags, which follow no one standard."""

import re

from bot.core.regexes import lazy_regex
from bot.versions.pep440 import Pep440

_DATE = r"\d{4}-\d\d-\d\d"  # as RE2 tags its releases
_LETTER = r"z?[a-z]"  # tmux's 3.5a, tzdata's 2024b, OpenSSL's 1.0.2za
_UNLIKE_PEP_440 = lazy_regex(
    rf"(?<![\w.+-])v?(?:(?P<date>{_DATE})|(?P<numbers>\d+(?:\.\d+)*)(?P<letter>{_LETTER}))(?![\w.]|-\d)"
)
_BELOW_ANY_NUMBER = ".0" * 8


def _as_numbers(found: re.Match[str]) -> str:
    if found["date"]:
        return found["date"].replace("-", ".")
    return f"{found['numbers']}{_BELOW_ANY_NUMBER}.{int(found['letter'], 36)}"


class Loose(Pep440):
    """As PEP 440, but it also reads dates, and a bare letter marks a later release: 3.5 < 3.5a < 3.5.1."""

    name = "loose"
    tag_pattern = rf"{_DATE}|\d+(?:\.\d+)*{_LETTER}|{Pep440.tag_pattern}"

    def respelt(self, text: str) -> str:
        return _UNLIKE_PEP_440.sub(_as_numbers, text)
