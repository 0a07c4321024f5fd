"""What all sections of the configuration share."""

import re
from collections.abc import Iterable
from typing import Annotated, Any, TypeVar

from pydantic import AfterValidator, BaseModel, BeforeValidator, ConfigDict, model_validator
from pydantic.plugin import _loader

from bot.core.markdown import codes, suggestion

# Pydantic would read every installed package's metadata to look for plugins, which slows start-up.
# Its public switch is an environment variable, which child processes would inherit.
_loader._plugins = {}

T = TypeVar("T")


class KeyMistake(ValueError):
    """A mistake in one key below the value being validated, so that the report can give that key's line."""

    def __init__(self, key: str | tuple[str | int, ...], message: str) -> None:
        super().__init__(message)
        self.path = (key,) if isinstance(key, str) else key


def unknown_key(key: str, known: Iterable[str]) -> str:
    return "unknown key." + (suggestion(key, known) or f" Known keys are {codes(known)}.")


class Section(BaseModel):
    model_config = ConfigDict(extra="forbid", frozen=True, defer_build=True)

    @model_validator(mode="before")
    @classmethod
    def _empty_means_default(cls, given: Any) -> Any:
        if not isinstance(given, dict):
            return given
        known = cls.key_names()
        return {key: value for key, value in given.items() if value is not None or key not in known}

    @classmethod
    def key_names(cls) -> list[str]:
        return [field.alias or name for name, field in cls.model_fields.items()]


def shaped(pattern: str, expected: str) -> AfterValidator:
    def check(text: str) -> str:
        if not re.fullmatch(pattern, text):
            raise ValueError(f"expected {expected}")
        return text

    return AfterValidator(check)


OneOrMany = Annotated[
    tuple[T, ...], BeforeValidator(lambda given: given if isinstance(given, list) else [given])
]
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
