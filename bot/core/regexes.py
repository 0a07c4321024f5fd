"""Declares a module's regexes without compiling them. A command uses few of those that it imports."""

import re
from typing import AnyStr, cast


class LazyRegex:
    """Stands for a compiled regex. Each method is looked up once, so later calls cost nothing extra."""

    def __init__(self, pattern: str | bytes, flags: int) -> None:
        self.pattern = pattern
        self._flags = flags

    def __getattr__(self, name: str) -> object:
        value = vars(self)[name] = getattr(re.compile(self.pattern, self._flags), name)
        return value


def lazy_regex(pattern: AnyStr, flags: int = 0) -> re.Pattern[AnyStr]:
    """Like `re.compile`, but compiles on first use. Call its methods: `re`'s functions do not take it."""
    return cast("re.Pattern[AnyStr]", LazyRegex(pattern, flags))
