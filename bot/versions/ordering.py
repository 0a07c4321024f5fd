"""Compares texts that belong to no dependency, in the loose order. A dependency's versions use its scheme."""

from bot.versions.pep440 import looks_unstable
from bot.versions.schemes import LOOSE

__all__ = ["is_lower", "is_prerelease", "looks_unstable", "nearest", "order", "parse", "same", "satisfies"]

parse, order, same, is_lower = LOOSE.parse, LOOSE.order, LOOSE.same, LOOSE.is_lower
is_prerelease, satisfies, nearest = LOOSE.is_prerelease, LOOSE.satisfies, LOOSE.nearest
