"""The `bisect` section."""

from typing import Annotated

from bot.config.section import Section
from bot.core.schemas import Limits


class BisectConfig(Section):
    probes: Annotated[int, Limits(ge=1, le=8)] = 1
    max_runs: Annotated[int, Limits(ge=4, le=60)] = 30
    timeout_hours: Annotated[int, Limits(ge=1, le=336)] = 72
