"""Which git tags are releases, and of what version."""

import re
from functools import lru_cache

from bot.core.frozen import frozen
from bot.versions.pep440 import looks_unstable
from bot.versions.scheme import Scheme
from bot.versions.schemes import LOOSE

_REVISION = r"(?:-(?P<revision>\d+))?"  # NCCL's 2.17.1 is tagged v2.17.1-1


@frozen
class ReleaseTag:
    name: str
    version: str
    rest: str  # a packaging revision, or whatever `{*}` stood for
    prerelease: bool

    @property
    def rank(self) -> tuple[bool, bool, list[int], str]:
        """A sort key. Among one version's tags, the highest plain revision is the release."""
        numbers = [int(digits) for digits in re.findall(r"\d+", self.rest)]
        return not self.prerelease, self.rest.isdecimal() or not self.rest, numbers, self.name


@lru_cache(maxsize=256)
def _pattern(template: str | None, scheme: Scheme) -> re.Pattern[str]:
    version = f"(?P<version>{scheme.tag_pattern})"
    if template is None:
        return re.compile(f"v?{version}{_REVISION}")
    parts = {"{version}": version, "{*}": "(.*?)"}
    pattern = "".join(
        parts.get(part) or re.escape(part) for part in re.split(r"(\{version\}|\{\*\})", template)
    )
    return re.compile(pattern + (_REVISION if template.endswith("{version}") else ""))


def read_tag(name: str, template: str | None = None, scheme: Scheme = LOOSE) -> ReleaseTag | None:
    """Reads a tag as a release.

    None for a tag of another shape. With no template, `v{version}` and `{version}` both fit.
    """
    pattern = _pattern(template, scheme)
    found = pattern.fullmatch(name)
    if not found or scheme.parse(found["version"]) is None:
        return None
    others = (text for index, text in enumerate(found.groups(), 1) if index != pattern.groupindex["version"])
    version, rest = found["version"], "-".join(filter(None, others))
    return ReleaseTag(name, version, rest, scheme.is_prerelease(version) or looks_unstable(rest))
