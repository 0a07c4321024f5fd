"""Which git tags are releases, and of what version."""

import re
from dataclasses import dataclass
from functools import lru_cache

from bot.versions import ordering

_STAGE = r"[-._]?(?:alpha|beta|rc|pre|preview|dev|post|a|b)[-._]?\d*"
_DATE = r"\d{4}-\d\d-\d\d"  # as RE2 tags its releases
_VERSION = rf"(?P<version>{_DATE}|\d+(?:\.\d+)*(?i:{_STAGE}){{0,2}})"
_REVISION = r"(?:-(?P<revision>\d+))?"  # NCCL's 2.17.1 is tagged v2.17.1-1


@dataclass(frozen=True)
class ReleaseTag:
    name: str
    version: str
    rest: str  # a packaging revision, or whatever `{*}` stood for

    @property
    def prerelease(self) -> bool:
        return ordering.is_prerelease(self.version) or ordering.looks_unstable(self.rest)

    @property
    def rank(self) -> tuple[bool, bool, list[int], str]:
        """A sort key. Among one version's tags, the highest plain revision is the release."""
        numbers = [int(digits) for digits in re.findall(r"\d+", self.rest)]
        return not self.prerelease, self.rest.isdecimal() or not self.rest, numbers, self.name


@lru_cache(maxsize=256)
def _pattern(template: str | None) -> re.Pattern[str]:
    if template is None:
        return re.compile(f"v?{_VERSION}{_REVISION}")
    parts = {"{version}": _VERSION, "{*}": "(.*?)"}
    pattern = "".join(
        parts.get(part) or re.escape(part) for part in re.split(r"(\{version\}|\{\*\})", template)
    )
    return re.compile(pattern + (_REVISION if template.endswith("{version}") else ""))


def read_tag(name: str, template: str | None = None) -> ReleaseTag | None:
    """Reads a tag as a release.

    None for a tag of another shape. With no template, `v{version}` and `{version}` both fit.
    """
    pattern = _pattern(template)
    found = pattern.fullmatch(name)
    if not found:
        return None
    others = (text for index, text in enumerate(found.groups(), 1) if index != pattern.groupindex["version"])
    return ReleaseTag(name, found["version"], "-".join(filter(None, others)))
