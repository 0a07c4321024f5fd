"""Whether a value exists for a variant, in the very spelling of each pin. Nothing is pinned that does not."""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, field

from bot import pins
from bot.context import Project
from bot.core.errors import NoSuchPackage, Refused
from bot.dependencies.messages import availability as say
from bot.dependencies.pinned import Pinned
from bot.dependencies.spelling import Spelling, names_upstream, source_at, sources_of, spelling
from bot.dependencies.tag_series import narrowed, series_for
from bot.sources.base import Release, Source
from bot.sources.git import GitSource
from bot.versions.values import Value


@dataclass
class Availability:
    """What the sources have and lack of a value, as sentences in Markdown."""

    found: list[str] = field(default_factory=list)
    faults: list[str] = field(default_factory=list)
    warnings: list[str] = field(default_factory=list)
    yanked: str | None = None  # the reason, which may be empty


def availability(project: Project, pinned: Pinned, variant: str, value: Value) -> Availability:
    """Verifies what a bump to this value would write. Raises Failed if a source cannot be asked."""
    pinned = series_for(pinned, value.tag)
    spellings = []
    for place in pinned.places_of(variant):
        for match in {match.text: match for match in place.matches}.values():
            with suppress(Refused, NoSuchPackage):  # the value is at fault, or the edit will say why not
                spelt = spelling(project, pinned, variant, place.pin, match, value)
                spellings += [spelt] if spelt.text else []
    return _verify(project, pinned, variant, value, spellings)


def availability_as_written(project: Project, pinned: Pinned, variant: str, value: Value) -> Availability:
    """Verifies the pins that hold this value, as they stand. A range's bound need not be a release."""
    exact = narrowed(pinned, lambda pin, match: not (match.span.bounds or pin.on_request))
    if pinned.places_of(variant) and not exact.places_of(variant):
        return Availability()
    pinned = exact
    spellings = {
        (place.pin, match.text): Spelling.as_written(place.pin, match)
        for place in pinned.places_of(variant)
        for match in place.matches
        if pinned.holds(match, value)
    }
    return _verify(project, pinned, variant, value, list(spellings.values()))


def _verify(
    project: Project, pinned: Pinned, variant: str, value: Value, spellings: Sequence[Spelling]
) -> Availability:
    answer = Availability()
    try:
        names = [each for spelt in spellings for each in names_upstream(project, pinned, variant, spelt)]
        for config in sources_of(pinned, variant):
            source = source_at(project, pinned, config)
            own = list(dict.fromkeys(name for asked, name in names if asked is source))
            if pinned.upstream and source is pinned.upstream:
                _ask_git(pinned.upstream, value, own, spellings, answer)
            elif own:
                for name in own:
                    release = find_release(source, name) if name.endswith(".*") else source.named(name)
                    _record(source, name, release, answer)
            elif value.version:
                _ask_for_release(source, value, answer)
    except NoSuchPackage as absent:
        answer.faults.append(str(absent))
    return answer


def _ask_git(
    upstream: GitSource,
    value: Value,
    refs: Sequence[str],
    spellings: Sequence[Spelling],
    answer: Availability,
) -> None:
    before = len(answer.faults)
    if value.tag and not upstream.named(value.tag):
        answer.faults.append(say.lacks(upstream.name, value.tag, nearest(upstream, str(value.version))))
    elif value.sha and not upstream.commit(value.sha):
        answer.faults.append(say.unreachable(upstream.name, value.sha))
    elif value.tag and not upstream.has_tag(value.tag):
        answer.found.append(say.has_branch(upstream.name, value.tag))
    elif value.tag or value.sha:
        answer.found.append(say.has_commit(upstream.name, value.tag, value.sha))
    elif value.version:
        _ask_for_release(upstream, value, answer)
    for ref in refs if len(answer.faults) == before else ():
        if ref != value.tag:
            _record(upstream, ref, upstream.named(ref), answer)
    if value.version or value.tag:
        for commented in dict.fromkeys(map(_commented_commit, spellings)):
            if commented:
                _compare_commits(upstream, commented, answer)


def _commented_commit(spelt: Spelling) -> Value | None:
    """The commit and the release of a text such as `SHA # v1.0.0`."""
    template = spelt.match.template
    is_commented = "sha" in template.placeholders and ("#" in template.text or " //" in template.text)
    return Value.of(template.fit(spelt.text) or {}) if is_commented else None


def _compare_commits(upstream: GitSource, said: Value, answer: Availability) -> None:
    """Checks that a commit is the release that its comment names."""
    sha = str(said.sha)
    named = upstream.find(said.tag or said.version or "")
    at = upstream.release_at(sha)
    if said.series or (named and upstream.is_floating(named)):
        series = named.version if named and not said.series else said.version
        if at and not f"{at.version}.".startswith(f"{series}."):
            answer.faults.append(say.other_release(sha, str(at.tag), said.tag or str(series)))
    elif named and named.sha != sha and not (at and at.version == named.version and not said.tag):
        if not upstream.has_tag(str(named.tag)) and upstream.is_ancestor(sha, str(named.sha)):
            return  # a branch is meant to move
        if at is None and upstream.is_ancestor(str(named.sha), sha):
            answer.warnings.append(say.past_tag(sha, str(named.tag)))
        else:
            answer.faults.append(say.moved_tag(str(named.tag), str(named.sha), sha, at.tag if at else None))
    elif named is None and said.version and not answer.faults:
        _record(upstream, said.version, None, answer)


def _ask_for_release(source: Source, value: Value, answer: Availability) -> None:
    version = str(value.version)
    _record(source, version, find_release(source, f"{version}.*" if value.series else version), answer)


def _record(source: Source, name: str, release: Release | None, answer: Availability) -> None:
    if release is None:
        answer.faults.append(say.lacks(source.name, name, nearest(source, name.removesuffix(".*"))))
    elif release.yanked is not None:
        answer.faults.append(say.yanked(source.name, name, release.yanked, source.withdrawn))
        answer.yanked = release.yanked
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
    others = (release.version for release in usable(source) if release.version != version)
    return source.scheme.nearest(version.removeprefix("v"), others)


def checksums(
    project: Project, pinned: Pinned, variant: str, spelt: Spelling
) -> tuple[dict[str, str], tuple[str, ...]]:
    """The placeholders that travel with a text, and its `--hash` values."""
    extra: dict[str, str] = {}
    hashes: tuple[str, ...] = ()
    if spelt.pin.of:
        extra["sha256"] = project.sources.sha256_of(pins.render(spelt.pin.of, spelt.values))
    for source, release in checksum_releases(project, pinned, variant, spelt):
        if digest := source.digest(release):
            extra.setdefault("digest", digest)
        hashes = hashes or release.hashes
    return extra, hashes


def checksum_releases(
    project: Project, pinned: Pinned, variant: str, spelt: Spelling
) -> Iterator[tuple[Source, Release]]:
    """Yields the releases that can supply a text's checksum.

    Only the package or image that a pin names can speak for its checksum.
    """
    if not (spelt.match.hashed or "digest" in spelt.match.fields):
        return
    for config in sources_of(pinned, variant):
        source = project.sources.get(config)
        if source.has_checksums_for(config, spelt.pin, spelt.match):
            names = (
                name for asked, name in names_upstream(project, pinned, variant, spelt) if asked is source
            )
            name = next(names, None)
            release = source.named(name) if name else source.find(spelt.values.get("version", ""))
            if release:
                yield source, release
