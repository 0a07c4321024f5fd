"""Finds the release that a comment names after a commit, as in `@SHA # v1.0.0`."""

import re

from bot.core.regexes import lazy_regex
from bot.pins.template import Template

_COMMENT = lazy_regex(
    r"""(?P<lead>["'\]}), \t]*(?:\#|//)(?P<words>.*?))(?<![A-Za-z0-9.])"""
    r"(?P<version>[vV]\d+(?:\.\d+)*+|\d+(?:\.\d+)++)"
    r"(?P<rest>(?:[-.+]?[A-Za-z0-9])*)"
)
_LABEL = lazy_regex(
    "aka|as|at|current(?:ly)?|frozen|from|is|latest|of|pin(?:ned)?|ratchet|ref|released?|renovate|rev|stable"
    "|tag(?:ged)?|the|to|v|ver(?:sion)?"
)
_LOCATION = lazy_regex(r"\S*[@/]\Z")  # `acme/tool@`, a URL, or a tag's prefix


def comment_template(before: str, after: str) -> tuple[Template, int] | None:
    """The template of a commit with its comment, and how much of `after` that takes.

    `before` and `after` are the rest of the commit's line. Only labels and the line's own words may precede
    the release: `# do not move to v2.0` is a remark.
    """
    found = _COMMENT.match(after)
    if not found:
        return None
    words = set(re.findall(r"\w+", _LOCATION.sub("", found["words"]).lower()))
    if not all(map(_LABEL.fullmatch, words - set(re.findall(r"[^\W_]+", before.lower())))):
        return None
    prefix = found["version"].rstrip("0123456789.")
    if re.fullmatch(r"-\d+", found["rest"]):
        release = "{tag}"  # with a packaging revision
    else:
        release = prefix + ("{version}" if "." in found["version"] or found["rest"] else "{major}")
    return Template("{sha}" + found["lead"] + release), found.end()
