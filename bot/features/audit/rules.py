"""What an audit found, as plain values."""

from collections.abc import Sequence
from dataclasses import dataclass, field

from bot.osv.records import Advisory


@dataclass
class Row:
    """One advisory and one dependency. Each affected branch has its versions, each with its lowest fix."""

    advisory: Advisory
    name: str
    affected: dict[str, dict[str, str | None]] = field(default_factory=dict)
    shipped: Sequence[str] = ()  # the tags of the releases


@dataclass(frozen=True)
class Obstacle:
    """Why some advisories stay unfixed, in Markdown."""

    advisories: Sequence[Advisory]
    reason: str
