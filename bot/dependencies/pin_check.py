"""Whether what is pinned is sound: every version exists for its variant, and a variant's pins agree."""

from collections.abc import Collection, Iterator, Mapping, Sequence

from bot.context import Project
from bot.core.errors import Failed
from bot.core.model import Finding
from bot.dependencies.availability import availability_as_written
from bot.dependencies.messages import pin_check as say
from bot.dependencies.pinned import Pinned
from bot.dependencies.tag_series import series_of
from bot.versions.values import Value


def check_pins(
    project: Project, read: Mapping[str, Pinned], only: Collection[tuple[str, str]] | None = None
) -> list[Finding]:
    """Checks that the pins are sound.

    The rules are `readable`, `drift` and `exists`. `only` holds pairs of dependency and variant.
    """
    return [
        finding
        for name, pinned in read.items()
        for variant in pinned.dependency.all_variants
        if only is None or (name, variant) in only
        for finding in _check_variant(project, pinned, variant)
    ]


def _check_variant(project: Project, pinned: Pinned, variant: str) -> Iterator[Finding]:
    for problem in pinned.problems:
        if problem.variant == variant:
            yield Finding("readable", "fail", say.about(pinned.title(variant), problem.message))
    for series in series_of(pinned):
        yield from check_drift(series, variant)
        if not project.sources.is_offline:
            yield from check_existence(project, series, variant, _values(series, variant)[0])


def _values(pinned: Pinned, variant: str) -> tuple[list[Value], bool]:
    """A variant's values, and whether they are complete: only upstream can say which release a commit is."""
    try:
        return pinned.values(variant), True
    except Failed:
        return pinned.values(variant, ask_upstream=False), False


def check_drift(pinned: Pinned, variant: str) -> Iterator[Finding]:
    title, (values, is_complete) = pinned.title(variant), _values(pinned, variant)
    if len(values) > 1:
        yield Finding(
            "drift", "fail", say.drift(title, {each: _lines(pinned, variant, each) for each in values})
        )
    elif values and is_complete:
        yield Finding("drift", "pass", say.agreed(title, values[0]))
    elif values:
        yield Finding("drift", "unknown", say.cannot_compare(title))


def check_existence(
    project: Project, pinned: Pinned, variant: str, values: Sequence[Value]
) -> Iterator[Finding]:
    """Checks that each value exists for the variant. A source that cannot be asked is `unknown`."""
    title = pinned.title(variant)
    for value in values:
        try:
            answer = availability_as_written(project, pinned, variant, value)
        except Failed as failure:
            yield Finding("exists", "unknown", say.cannot_verify(title, value, str(failure)))
            continue
        if answer.faults:
            yield Finding("exists", "fail", say.missing(title, answer.faults, _lines(pinned, variant, value)))
        elif answer.found:
            yield Finding("exists", "pass", say.about(title, " ".join([*answer.found, *answer.warnings])))


def _lines(pinned: Pinned, variant: str, value: Value) -> list[str]:
    """Where the variant holds this value."""
    lines = []
    for place in pinned.places_of(variant):
        for match in place.matches:
            if pinned.holds(match, value):
                lines.append(place.path if place.pin.kind == "submodule" else f"{place.path}:{match.line}")
    return list(dict.fromkeys(lines))
