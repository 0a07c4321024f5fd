"""The `merge` section."""

from bot.config.base import Section


class MergeConfig(Section):
    pass
