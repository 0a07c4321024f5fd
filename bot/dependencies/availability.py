"""Whether a value exists for a variant. Nothing is pinned that does not."""

from collections.abc import Iterator
from dataclasses import dataclass, field

from bot import pins
from bot.config import SourceConfig
from bot.context import Project
from bot.core.errors import NoSuchPackage
from bot.dependencies.messages import availability as say
from bot.dependencies.pinned import Pinned
from bot.pins import Match, Pin
from bot.sources.base import Release, Source
from bot.versions.values import Value


@dataclass
class Availability:
    """What the sources have and lack of a value, as sentences in Markdown."""

    found: list[str] = field(default_factory=list)
    faults: list[str] = field(default_factory=list)


def availability(project: Project, pinned: Pinned, variant: str, value: Value) -> Availability:
    """Asks the dependency's source and the variant's `requires`. Raises Failed if one cannot be asked."""
    answer = Availability()
    for config in sources_of(pinned, variant):
        source = project.sources.get(config)
        if config is pinned.dependency.source and pinned.upstream:
            _ask_git(pinned, value, answer)
        elif tags := _image_tags(pinned, variant, config, value):
            for tag in tags:
                if source.digest(Release(tag, tag)):
                    answer.found.append(say.has(source.name, tag))
                else:
                    answer.faults.append(say.lacks(source.name, tag, []))
        elif value.version:
            _ask_for_release(source, value, answer)
    return answer


def sources_of(pinned: Pinned, variant: str) -> list[SourceConfig]:
    return list(filter(None, [pinned.dependency.source, *pinned.dependency.all_variants[variant].requires]))


def placeholders(value: Value) -> dict[str, str]:
    known = {"version": value.version, "tag": value.tag, "sha": value.sha}
    return {name: text for name, text in known.items() if text}


def _ask_git(pinned: Pinned, value: Value, answer: Availability) -> None:
    upstream = pinned.upstream
    assert upstream is not None
    if value.tag and not upstream.has_tag(value.tag):
        answer.faults.append(say.lacks(upstream.name, value.tag, nearest(upstream, str(value.version))))
    elif value.sha and not upstream.commit(value.sha):
        answer.faults.append(say.unreachable(upstream.name, value.sha))
    elif value.tag or value.sha:
        answer.found.append(say.has_commit(upstream.name, value.tag, value.sha))
    elif value.version:
        _ask_for_release(upstream, value, answer)


def _ask_for_release(source: Source, value: Value, answer: Availability) -> None:
    version = str(value.version)
    try:
        release = find_release(source, f"{version}.*" if value.series else version)
    except NoSuchPackage as absent:
        answer.faults.append(str(absent))
        return
    if release is None:
        answer.faults.append(say.lacks(source.name, version, nearest(source, version)))
    elif release.yanked is not None:
        answer.faults.append(say.yanked(source.name, version, release.yanked))
    else:
        answer.found.append(say.has(source.name, release.version))


def find_release(source: Source, wanted: str) -> Release | None:
    """Finds a release by its version or tag. `2.1.*` is the newest of its series."""
    if not wanted.endswith(".*"):
        return source.find(wanted)
    series = [release for release in usable(source) if source.scheme.satisfies(release.version, wanted)]
    return series[-1] if series else None


def usable(source: Source) -> list[Release]:
    return [release for release in source.releases() if release.yanked is None and not release.prerelease]


def nearest(source: Source, version: str) -> list[str]:
    return source.scheme.nearest(version.removeprefix("v"), (release.version for release in usable(source)))


def _names_image(pin: Pin, config: SourceConfig) -> bool:
    return pin.kind == "image" and config.is_named_by(pin)


def _image_tag(pin: Pin, match: Match, value: Value) -> str:
    known = {**match.fields, **placeholders(value), **({"short_sha": value.sha[:7]} if value.sha else {})}
    for derived in ("major", "minor", "patch") if value.version else ():
        known.pop(derived, None)
    return pins.new_text(pin, match, known).partition("@")[0]


def _image_tags(pinned: Pinned, variant: str, config: SourceConfig, value: Value) -> list[str]:
    """The very tags that the pins would name: `3.1` may exist where `3.1-slim` does not."""
    places = (place for place in pinned.places_of(variant) if _names_image(place.pin, config))
    return sorted({_image_tag(place.pin, match, value) for place in places for match in place.matches})


def checksums(
    project: Project, pinned: Pinned, variant: str, pin: Pin, match: Match, value: Value
) -> tuple[dict[str, str], tuple[str, ...]]:
    """The placeholders that travel with a version at this match, and its `--hash` values."""
    extra: dict[str, str] = {}
    hashes: tuple[str, ...] = ()
    if pin.of:
        extra["sha256"] = project.sources.sha256_of(pins.render(pin.of, placeholders(value)))
    for config, source in _checksum_sources(project, pinned, variant, pin, match):
        is_named = _names_image(pin, config)
        tag = _image_tag(pin, match, value) if is_named else None
        release = Release(tag, tag) if tag else source.find(str(value.version))
        if release and (digest := source.digest(release)):
            extra.setdefault("digest", digest)
        hashes = hashes or (release.hashes if release else ())
    return extra, hashes


def _checksum_sources(
    project: Project, pinned: Pinned, variant: str, pin: Pin, match: Match
) -> Iterator[tuple[SourceConfig, Source]]:
    """Yields the sources that can supply a match's checksum.

    Only the package or image that a pin names can speak for its checksum.
    """
    for config in sources_of(pinned, variant):
        if match.hashed or "digest" in match.fields:
            source = project.sources.get(config)
            if source.has_checksums_for(config, pin, match):
                yield config, source
