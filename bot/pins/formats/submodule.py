"""`.gitmodules`, with the commits that the tree holds for it."""

import posixpath
import re
from collections.abc import Iterator, Mapping

from bot.core.regexes import lazy_regex
from bot.pins import shapes
from bot.pins.mentions import DraftPin, DraftSource, Found, Location, Mention, Unplaced

_SETTING = lazy_regex(r'^[ \t]*(path|url|branch)[ \t]*=[ \t]*"?([^"\r\n#;]*)', re.MULTILINE | re.IGNORECASE)
_BRANCH = lazy_regex(r"(?!.*\.\.)\w[\w./+@-]*")


def scan(gitmodules: str, gitlinks: Mapping[str, str], origin: str) -> Iterator[Found]:
    """Yields a mention for each submodule. `origin` is what relative URLs start from."""
    sections = re.split(r"(?m)^[ \t]*\[", gitmodules)
    settings = [{key.lower(): value.strip() for key, value in _SETTING.findall(each)} for each in sections]
    by_path = {each["path"].rstrip("/"): each for each in settings if "path" in each}
    for path, commit in gitlinks.items():
        declared = by_path.get(path, {})
        url = _absolute(declared.get("url", ""), origin)
        if not url:
            yield Unplaced(Location(".gitmodules", 1), f"submodule {path}", "it has no URL")
            continue
        branch = declared.get("branch")
        upstream = DraftSource("git", url, branch=branch if branch and _BRANCH.fullmatch(branch) else None)
        name = posixpath.basename(path)
        yield Mention(name, Location(path, 1), (DraftPin.of("submodule", commit),), upstream, commit=commit)


def _absolute(url: str, origin: str) -> str:
    if not url.startswith(("./", "../")):
        return shapes.git_url(url)
    scheme, separator, place = shapes.git_url(origin).rpartition("://")
    return shapes.git_url(scheme + separator + posixpath.normpath(f"{place}/{url}"))
