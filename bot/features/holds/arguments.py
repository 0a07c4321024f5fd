"""Reads the `NAME [SPECIFIER]` that `hold` and `unhold` take."""

import re
from collections.abc import Sequence

from bot.context import Context
from bot.core.errors import Invalid
from bot.core.markdown import code
from bot.sources.git import is_sha


def name_and_specifier(words: Sequence[str]) -> tuple[str, str | None]:
    """Splits the words into a name and a specifier.

    People also write `pillow>=8.3` and `pillow >= 8.3, < 9`.
    """
    name, *rest = re.split(r"\s+|(?=[<>=!~^])", " ".join(words).strip(), maxsplit=1)
    specifier = re.sub(r"\s*([<>=!~,]+)\s*", r"\1", "".join(rest))
    return name, re.sub(r"^={1,2}(?=[^=,][^,]*$)", "", specifier) or None


def checked_specifier(ctx: Context, name: str, typed: str) -> str:
    """Checks a typed specifier, and returns it as it is stored.

    A tag becomes its version. One that could match nothing is a mistake, since it would hold nothing.
    """
    dependency = ctx.config.dependencies[name]
    source = dependency.source
    upstream = ctx.sources.git(source)
    if upstream and (version := upstream.version_of_tag(typed)):
        return version
    if is_sha(typed) and (upstream or source is None):
        return typed.lower()
    if dependency.scheme.is_range(typed):
        return typed.removeprefix("v") if source else typed
    is_word = re.fullmatch(r"\w[\w.+:/-]*", typed)
    if is_word and (source is None or ctx.sources.get(source).could_be_version(typed)):
        return typed
    raise Invalid(
        f"{code(typed)} names no versions. Write one, such as `2.28.3`, or a range, such as `>=8.3`; "
        "and the reason after `-m`."
    )
