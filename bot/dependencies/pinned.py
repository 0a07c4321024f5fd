"""Reads what a commit pins."""

from collections.abc import Callable, Collection, Iterator, Mapping
from contextlib import suppress
from dataclasses import dataclass, field, replace
from functools import cache, partial
from pkgutil import resolve_name

from bot import pins
from bot.config import Dependency, SourceConfig
from bot.config.dependencies import DEFAULT_VARIANT
from bot.context import Project
from bot.core import globs
from bot.core.errors import Failed, Refused
from bot.core.frozen import frozen
from bot.core.markdown import bullets, code
from bot.dependencies.installable import Installation
from bot.git import TreeEntry
from bot.git.objects import GITLINK, SYMLINK
from bot.pins import Match, Pin
from bot.pins.document import Document
from bot.sources.git import GitSource
from bot.versions.scheme import Scheme
from bot.versions.tags import read_tag
from bot.versions.values import Value, distinct, without_v

_LARGEST_SHARED = 2**18


@frozen
class PinnedFile:
    """One pin's matches in one file."""

    variant: str
    pin: Pin
    path: str
    entry: TreeEntry
    data: bytes
    matches: list[Match]


@frozen
class PinProblem:
    """A pin that matches nothing, or a file that cannot be read. `index` is the pin's, in its variant."""

    variant: str
    index: int
    message: str


@dataclass
class Pinned:
    """One dependency at one commit."""

    name: str
    dependency: Dependency
    upstream: GitSource | None
    tree: str
    places: list[PinnedFile] = field(default_factory=list)
    problems: list[PinProblem] = field(default_factory=list)
    installations: list[Callable[[], Installation]] = field(default_factory=list)  # each made on first use

    @property
    def opaque(self) -> bool:
        return self.dependency.source is None

    @property
    def scheme(self) -> Scheme:
        return self.dependency.scheme

    @property
    def unfrozen(self) -> list[str]:
        return [name for name, variant in self.dependency.all_variants.items() if not variant.frozen]

    def title(self, variant: str) -> str:
        return self.name if variant == DEFAULT_VARIANT else f"{self.name} ({variant})"

    def places_of(self, variant: str) -> list[PinnedFile]:
        return [place for place in self.places if place.variant == variant]

    def require_sound(self, variants: Collection[str]) -> None:
        """Refuses if any pin of these variants cannot be read: all pins change, or none."""
        if problems := [problem.message for problem in self.problems if problem.variant in variants]:
            raise Refused(
                f"I cannot read every pin of {code(self.name)}, so I changed none:\n\n{bullets(problems)}"
            )

    def uninstallable(
        self, variants: Collection[str], value: Value, only_from: str | None = None
    ) -> str | None:
        """Why the project could not install a value in these variants, as in "2.0 is ..."."""
        if not value.version:
            return None
        objections = (each().objection(variants, value.version, only_from) for each in self.installations)
        return next(filter(None, objections), None)

    def has_written(self, typed: str, variants: Collection[str]) -> bool:
        """Whether a pin of these variants, or a range's lower bound, is written as this version or commit."""
        places = (place for place in self.places if place.variant in variants)
        return any(
            self.written(match).is_named(typed) or self.is_series_of(place.pin, match, typed)
            for place in places
            for match in place.matches
        )

    def is_series_of(self, pin: Pin, match: Match, typed: str) -> bool:
        """Whether a discovered pin stands for this version among others, as `v4` does for 4.1.0."""
        return pin.is_discovered and self.written(match).spans(Value(without_v(typed)))

    def written(self, match: Match) -> Value:
        """What a match says by itself. Asks no source."""
        value = Value.of(match.fields)
        if value.tag and not value.version:
            tagged = self.version_of_tag(value.tag)
            return replace(value, version=tagged if tagged and tagged[0].isdigit() else None)
        return value

    def version_of_tag(self, name: str) -> str | None:
        source = self.dependency.source
        if self.upstream:
            return self.upstream.version_of_tag(name)
        if not (source and source.kind.has_commits):
            return name.removeprefix("v")
        tag = read_tag(name, source.tag, source.scheme)
        return tag.version if tag else None

    def identified(self, value: Value) -> Value:
        """Gives a bare commit the highest release at or before it. Asks upstream, which may fail."""
        if value.version or not value.sha or not self.upstream:
            return value
        release = self.upstream.release_at(value.sha)
        if release is None and not self.upstream.branch:
            release = self.upstream.release_before(value.sha)
        if release is None:
            return value
        return replace(value, version=release.version, past_tag=not str(release.sha).startswith(value.sha))

    def holds(self, match: Match, value: Value) -> bool:
        """Whether a match says this value."""
        held = self.written(match)
        with suppress(Failed):
            held = self.identified(held)
        return held.is_known and held.agrees_with(value)

    def values(self, variant: str, *, ask_upstream: bool = True) -> list[Value]:
        """A variant's values, lowest first. More than one is drift, so of ranges only the highest counts."""
        matches = [match for place in self.places_of(variant) for match in place.matches]
        written = dict.fromkeys(self.written(match) for match in matches if not match.span.bounds)
        if not written:
            return distinct(map(self.written, matches), self.scheme)[-1:]
        return distinct(map(self.identified, written) if ask_upstream else written, self.scheme)


def read_pins(project: Project, tree: str, dependencies: Mapping[str, Dependency]) -> dict[str, Pinned]:
    """Reads what a tree pins of these dependencies.

    It keeps only the files that match, and asks no source. A broken pin is recorded as a problem, not raised.
    """
    every_pin = [
        pin for each in dependencies.values() for kind in each.all_variants.values() for pin in kind.pins
    ]
    entries = project.git.entries(
        tree, {globs.static_prefix(path) for pin in every_pin for path in pin.paths}
    )
    files = {pin: dict(_files_of(pin, entries)) for pin in every_pin}
    blobs = project.git.blob_reader(
        (entry.oid for found in files.values() for entry in found.values() if entry.kind == "blob"),
        largest=pins.MAX_FILE_BYTES,
    )
    read = {}
    for name, dependency in dependencies.items():
        read[name] = pinned = Pinned(name, dependency, project.sources.git(dependency.source), tree)
        gone: list[PinProblem] = []  # pins that were found in another commit, and that this one need not have
        for variant, declared in dependency.all_variants.items():
            for index, pin in enumerate(declared.pins):
                try:
                    pinned.places += _places(project, variant, pin, files[pin], blobs, pinned.opaque)
                except Refused as problem:
                    problems = gone if pin.is_discovered else pinned.problems
                    problems.append(PinProblem(variant, index, str(problem)))
        if not pinned.places:
            pinned.problems += gone
        pinned.dependency = dependency.with_sources(cache(partial(_as_installed, project, tree, pinned)))
    return read


def _as_installed(project: Project, tree: str, pinned: Pinned, source: SourceConfig) -> SourceConfig:
    """Ties a source to the indexes that the tree's files name. Those files are read only if it is asked."""
    if not (reader := source.kind.installation):
        return source
    installation: Callable[[], Installation] = cache(
        lambda: resolve_name(reader)(project, tree, pinned, source)
    )
    pinned.installations.append(installation)
    return source.with_indexes(lambda: installation().indexes())


def _files_of(pin: Pin, entries: Mapping[str, TreeEntry]) -> Iterator[tuple[str, TreeEntry]]:
    for pattern in pin.paths:
        if pattern in entries:
            yield pattern, entries[pattern]
        elif globs.is_glob(pattern):
            for path, entry in entries.items():
                fits = entry.mode != SYMLINK and (entry.mode == GITLINK) == (pin.kind == "submodule")
                if fits and globs.matches(pattern, path):
                    yield path, entry


def contents(pin: Pin, path: str, entry: TreeEntry, blobs: Callable[[str], bytes | None]) -> bytes:
    """What a pin reads at a path: a gitlink's commit, or a file's bytes."""
    if (entry.mode == GITLINK) != (pin.kind == "submodule"):
        raise Refused(f"{code(path)} is {'a' if entry.mode == GITLINK else 'not a'} submodule.")
    if entry.mode == GITLINK:
        return entry.oid.encode()
    if entry.mode == SYMLINK:
        raise Refused(f"{code(path)} is a symlink. Pin the file that it points to.")
    if (data := blobs(entry.oid)) is None:
        raise Refused(f"{code(path)} is over {pins.MAX_FILE_BYTES >> 20} MB, too large to edit.")
    return data


def document_of(project: Project, pin: Pin, path: str, data: bytes) -> Document:
    """A file as text. The pins that name a small file share it, so that it is parsed once for them all."""
    if len(data) > _LARGEST_SHARED or path not in pin.paths:
        return Document(path, data)
    return project.once(("document", path, data), partial(Document, path, data))


def _places(
    project: Project,
    variant: str,
    pin: Pin,
    files: Mapping[str, TreeEntry],
    blobs: Callable[[str], bytes | None],
    opaque: bool,
) -> list[PinnedFile]:
    def each_file() -> Iterator[tuple[str, bytes]]:
        return ((path, contents(pin, path, entry, blobs)) for path, entry in files.items())

    places = [
        PinnedFile(variant, pin, path, files[path], data, matches)
        for path, data in each_file()
        if (matches := pins.find_in(document_of(project, pin, path, data), pin, opaque=opaque))
    ]
    if places:
        return places
    hints = (pins.why_no_match(pin, path, data) for path, data in each_file())
    hint = next(filter(None, hints), "") if files else "There is no such file in this commit."
    raise Refused(f"{code(pins.describe(pin))} matches nothing. {hint}".strip())
