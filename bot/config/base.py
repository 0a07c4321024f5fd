"""What all sections of the configuration share."""

import re
from collections.abc import Iterable
from typing import Annotated, TypeVar

from bot.core.markdown import codes, suggestion
from bot.core.schemas import After, Before

T = TypeVar("T")


class KeyMistake(ValueError):
    """A mistake in one key below the value being validated, so that the report can give that key's line."""

    def __init__(self, key: str | tuple[str | int, ...], message: str) -> None:
        super().__init__(message)
        self.path = (key,) if isinstance(key, str) else key


def unknown_key(key: str, known: Iterable[str]) -> str:
    return "unknown key." + (suggestion(key, known) or f" Known keys are {codes(known)}.")


def shaped(pattern: str, expected: str) -> After:
    def check(text: str) -> str:
        if not re.fullmatch(pattern, text):
            raise ValueError(f"expected {expected}")
        return text

    return After(check)


OneOrMany = Annotated[tuple[T, ...], Before(lambda given: given if isinstance(given, list) else [given])]
Name = Annotated[
    str, shaped(r"(?!.*\.\.)\w([\w.-]*\w)?(?<!\.lock)", "a name of letters, digits, `.`, `_` and `-`")
]
DependencyName = Annotated[
    str,
    shaped(
        r"(?!.*(\.\.|\.lock(/|$)))@?\w([\w.-]*\w)?(/\w([\w.-]*\w)?)*",
        "a name of letters, digits, `.`, `_` and `-`",
    ),
]
RepoName = Annotated[str, shaped(r"[\w-][\w.-]*/(?!\.+$)[\w.-]+", "OWNER/NAME")]
BranchName = Annotated[str, shaped(r"(?!.*\.\.)\w[\w./+@-]*", "a branch name")]
Label = Annotated[str, shaped(r"\S(.{0,48}\S)?", "a label of at most 50 characters")]
