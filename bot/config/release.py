"""The `release` section."""

import re
from datetime import datetime
from typing import Annotated

from bot.config.base import Section, shaped


class ReleaseConfig(Section):
    branch: Annotated[str, shaped(r"[^{}]*\{major\}[^{}]*\{minor\}[^{}]*", "`{major}`, then `{minor}`")] = (
        "release/{major}.{minor}"
    )
    tag: Annotated[str, shaped(r"[^{}]*\{version\}[^{}]*", "a template with `{version}`")] = "v{version}"
    cutoffs: dict[str, datetime] = {}

    def series_of(self, branch: str) -> tuple[int, int] | None:
        """A release branch's major and minor version. None for any other branch."""
        pattern = r"(\d+)".join(map(re.escape, re.split(r"\{major\}|\{minor\}", self.branch)))
        found = re.fullmatch(pattern, branch)
        return (int(found[1]), int(found[2])) if found else None
