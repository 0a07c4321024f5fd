"""The `bisect` section."""

from pydantic import Field

from bot.config.base import Section


class BisectConfig(Section):
    probes: int = Field(default=1, ge=1, le=8)
    max_runs: int = Field(default=30, ge=4, le=60)
    timeout_hours: int = Field(default=72, ge=1, le=336)
