"""Path patterns: `*`, `?` and `[abc]` stay within a folder; `**` crosses any number of them."""

from fnmatch import fnmatchcase
from itertools import takewhile


def is_glob(pattern: str) -> bool:
    return any(special in pattern for special in "*?[")


def static_prefix(pattern: str) -> str:
    """The literal path, or the folder that holds every match; empty for the top folder."""
    return "/".join(takewhile(lambda part: not is_glob(part), pattern.split("/")))


def matches(pattern: str, path: str) -> bool:
    if pattern == path:
        return True
    parts, names = pattern.split("/"), path.split("/")
    if not fnmatchcase(names[-1], parts[-1]):
        return False
    reached = {0}  # how many of the path's folders the pattern so far can stand for
    for part in parts[:-1]:
        if part == "**":
            reached = set(range(min(reached), len(names)))
        else:
            reached = {at + 1 for at in reached if at < len(names) - 1 and fnmatchcase(names[at], part)}
        if not reached:
            return False
    return parts[-1] == "**" or len(names) - 1 in reached
