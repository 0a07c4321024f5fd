"""What differs between two states of a lock."""

from typing import NamedTuple

from bot.locks.tool import Lock


class PackageChange(NamedTuple):
    """The versions of a package that went, and those that came. Either may be empty."""

    package: str
    old: tuple[str, ...]
    new: tuple[str, ...]


def package_changes(before: Lock, after: Lock) -> list[PackageChange]:
    changes = []
    for name in sorted({each.name for each in (*before.packages, *after.packages)}):
        old, new = before.versions(name), after.versions(name)
        went, came = (
            tuple(each for each in one if each not in other) for one, other in ((old, new), (new, old))
        )
        if went or came:
            changes.append(PackageChange(name, went, came))
    return changes
