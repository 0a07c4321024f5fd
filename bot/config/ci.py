"""The `ci` section."""

from bot.config.base import Section


class CiConfig(Section):
    pass
