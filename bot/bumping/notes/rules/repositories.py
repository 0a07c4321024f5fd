"""Finds a package's repository among the links of its metadata, and its releases among that one's tags."""

import re
from collections.abc import Collection, Iterable, Mapping

from bot.bumping.notes.rules.changelogs import version_key
from bot.core.regexes import lazy_regex

_LONGEST_LINK = 300
_CODE_HOSTS = ("github.com", "gitlab.com", "codeberg.org", "bitbucket.org")
_SOURCE_LABEL = lazy_regex(r"source|repo|code$|^git", re.IGNORECASE)
_LINK = lazy_regex(
    r"(?:git\+)?(?P<scheme>https?://|git://|ssh://git@|git@)(?:www\.)?(?P<host>(?:[a-z0-9-]+\.)+[a-z]+)[/:]"
    r"(?P<path>(?!sponsors/|orgs/)\w[\w.-]*/\w[\w.-]*?)(?:\.git)?(?:[/#?].*)?",
    re.ASCII | re.IGNORECASE,
)
_TAG = lazy_regex(r"(?P<prefix>.*?[-_/@])??v?(?P<version>\d+(?:[._]\d+)+[\w.-]*)")


def repository_among(links: Mapping[str, str]) -> str | None:
    """The https address of the repository that labelled links point to.

    A package's author wrote them, so the address is made anew, with no login, port or other protocol.
    """
    for label, link in sorted(links.items(), key=lambda each: not _SOURCE_LABEL.search(each[0])):
        if len(link) <= _LONGEST_LINK and (found := _LINK.fullmatch(link.strip())):
            host, is_https = found["host"].lower(), found["scheme"] == "https://"
            is_named = is_https and _SOURCE_LABEL.search(label) and not host.endswith(".localhost")
            if host in _CODE_HOSTS or (is_named and f"{host}/" in link.lower()):
                return f"https://{host}/{found['path']}"
    return None


def short_name(package: str) -> str:
    """A package's name without its scope, or a module's without its path and major version."""
    return re.sub(r"/v\d+$", "", package).rpartition("/")[2].lower()


def tags_of(versions: Collection[str], tags: Iterable[str], package: str) -> dict[str, str]:
    """The tag of each version that has one. A tag that names the package goes before a bare one."""
    by_key = {version_key(version): version for version in versions}
    own = {_letters(package), _letters(short_name(package))}
    named, bare = {}, {}
    for tag in tags:
        found = _TAG.fullmatch(tag[:_LONGEST_LINK])
        if found and (version := by_key.get(version_key(found["version"].replace("_", ".")))):
            prefix = _letters(found["prefix"] or "")
            if prefix in own:
                named[version] = tag
            elif prefix in ("", "rel", "release", "releases", "version"):
                bare[version] = tag
    return named or bare


def _letters(name: str) -> str:
    return re.sub(r"[\W_]", "", name.lower())
