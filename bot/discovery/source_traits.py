"""What the table of sources says of a drafted source."""

from bot.config.sources import KINDS
from bot.pins.mentions import DraftSource


def has_commits(source: DraftSource) -> bool:
    return KINDS[source.kind].has_commits


def is_package(source: DraftSource) -> bool:
    """Whether it lists versions, and not tags."""
    return "tag" not in KINDS[source.kind].options
