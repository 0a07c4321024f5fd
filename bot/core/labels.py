"""Which labels a change gets."""

from collections.abc import Iterable, Mapping, Sequence

from bot.core import globs


def for_paths(rules: Mapping[str, Sequence[str]], paths: Iterable[str]) -> list[str]:
    changed = list(paths)
    matching = (
        labels for glob, labels in rules.items() if any(globs.matches(glob, path) for path in changed)
    )
    return distinct(label for labels in matching for label in labels)


def distinct(labels: Iterable[str]) -> list[str]:
    """Drops repeated labels, ignoring case as GitHub does."""
    first: dict[str, str] = {}
    for label in labels:
        first.setdefault(label.lower(), label)
    return list(first.values())


def lacking(wanted: Iterable[str], present: Iterable[str]) -> list[str]:
    have = {label.lower() for label in present}
    return [label for label in distinct(wanted) if label.lower() not in have]
