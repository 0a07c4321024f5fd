"""Reads and sets the project's own version, and makes a release branch's other edits."""

import re
from collections.abc import Callable, Mapping, Sequence
from functools import partial

from bot import pins
from bot.config.releasing import ReleaseEdit
from bot.context import Project
from bot.core import globs
from bot.core.errors import Refused
from bot.core.frozen import frozen
from bot.core.markdown import code, codes
from bot.core.regexes import lazy_regex
from bot.dependencies.pin_changes import path_patterns
from bot.git import TreeEntry
from bot.git.objects import SYMLINK
from bot.pins import Match, Pin

_USUAL_PLACES = (
    *(
        Pin("file", (name,), value=value)
        for name in ("version.txt", "VERSION", "VERSION.txt", "VERSION_NUMBER")
        for value in ("{version}", "v{version}")
    ),
    Pin("key", ("pyproject.toml",), "project.version"),
    Pin("key", ("pyproject.toml",), "tool.poetry.version"),
    Pin("key", ("Cargo.toml",), "package.version"),
    Pin("key", ("Cargo.toml",), "workspace.package.version"),
    Pin("key", ("package.json",), "version"),
)
_PLACEHOLDER = lazy_regex(r"\{(\w+)\}")
# What comes before a ref, and the ref: the file's only word, or what follows the repository's name and `@`.
_BRANCH_PIN = (
    r"(\A(?:\xef\xbb\xbf)?\s*+(?=\S++\s*+\Z)(?!\S*@)|/NAME(?:\.git)?(?:/[\w./-]{0,200})?@)([\w./+-]+)"
)
_SHA = lazy_regex(rb"[0-9a-f]{40,64}")

_Files = dict[str, tuple[TreeEntry, bytes]]


@frozen
class VersionPlace:
    pin: Pin
    path: str
    matches: list[Match]

    @property
    def versions(self) -> list[str]:
        return list(dict.fromkeys(match.fields.get("version") or match.text for match in self.matches))


def _read(project: Project, tree: str, patterns: Sequence[str]) -> _Files:
    listed = project.git.entries(tree, map(globs.static_prefix, patterns))
    entries = {
        path: entry
        for path, entry in listed.items()
        if entry.kind == "blob" and entry.mode != SYMLINK
        if any(globs.matches(pattern, path) for pattern in patterns)
    }
    blobs = project.git.blobs((entry.oid for entry in entries.values()), pins.MAX_FILE_BYTES)
    return {path: (entry, blobs[entry.oid]) for path, entry in entries.items() if entry.oid in blobs}


def _places(project: Project, tree: str, pin: Pin) -> list[VersionPlace]:
    files = _read(project, tree, pin.paths)
    found = ((path, pins.find(pin, path, data, opaque=True)) for path, (_, data) in files.items())
    return [VersionPlace(pin, path, matches) for path, matches in found if matches]


def version_places(project: Project, tree: str) -> list[VersionPlace]:
    """Finds where a tree holds the project's version. Refuses if a configured place has none."""
    configured = project.config.release.version_file
    if configured is None:
        return _usual_place(project, tree)
    places = []
    for pin in configured:
        if not (found := _places(project, tree, pin)):
            raise Refused(f"`release.version_file`: {code(pins.describe(pin))} matches nothing.")
        places += found
    return places


def _usual_place(project: Project, tree: str) -> list[VersionPlace]:
    taken = {path for dependency in project.config.declared.values() for path in path_patterns(dependency)}
    present = project.git.entries(tree, [pin.paths[0] for pin in _USUAL_PLACES])
    for pin in _USUAL_PLACES:
        if pin.paths[0] in present and not (pin.kind == "file" and pin.paths[0] in taken):
            for place in _places(project, tree, pin):
                if re.match(r"\d+\.\d", place.versions[0]):
                    return [place]
    return []


def with_version(project: Project, tree: str, version: str) -> str:
    """The tree with the project's version set."""
    numbers = dict(zip(("major", "minor", "patch"), re.findall(r"\d+", version), strict=False))
    for place in version_places(project, tree):
        entry, data = _read(project, tree, [place.path])[place.path]  # another pin may have edited it
        matches = pins.find(place.pin, place.path, data, opaque=True)
        edit = pins.rewrite(
            place.pin, place.path, data, matches, {"version": version, **numbers}, opaque=True
        )
        edited = TreeEntry(entry.mode, project.git.write_blob(edit.data))
        tree = project.git.edit_tree(tree, {place.path: edited})
    return tree


def with_edits(project: Project, tree: str, names: Mapping[str, str]) -> tuple[str, list[str]]:
    """Makes the configured edits. Returns the tree, and a warning for each that is misspelt or outdated."""
    warnings = []
    for edit in project.config.release.edits:
        old, new = (
            _filled(edit.replace, names),
            _filled(edit.replacement, {**names, **_commit(project, edit)}),
        )
        # The new text comes first, so that an edit which only adds to the old one is made once.
        spellings = [new, old] if old in new else [old]
        pattern = re.compile("|".join(map(_whole_words, spellings)).encode())
        files = _read(project, tree, edit.files)
        edited = _substituted(project, files, pattern, new.encode().replace(b"\\", rb"\\"))
        if edited:
            tree = project.git.edit_tree(tree, edited)
        elif not any(new.encode() in data for _, data in files.values()):
            warnings.append(f"`release.edits`: {code(old)} is not in {codes(edit.files, 'or')}.")
    return tree, warnings


def with_frozen_branches(project: Project, tree: str) -> tuple[str, list[str]]:
    """Makes the pins in `release.freeze` hold commits. Returns the tree, and a warning for each not found."""
    warnings = []
    for path, config in project.config.release.freeze.items():
        source, files = project.sources.git(config), _read(project, tree, [path])
        assert source
        name = re.escape(source.upstream.remote.shown.rstrip("/").removesuffix(".git").rpartition("/")[2])
        pattern = re.compile(_BRANCH_PIN.replace("NAME", name).encode(), re.IGNORECASE)
        if edited := _substituted(project, files, pattern, partial(_frozen, source.upstream.refs())):
            tree = project.git.edit_tree(tree, edited)
        elif not any(_SHA.fullmatch(ref) for _, data in files.values() for _, ref in pattern.findall(data)):
            warnings.append(f"`release.freeze`: {code(path)} pins no branch of {code(source.name)}.")
    return tree, warnings


def _frozen(refs: Mapping[str, str], pin: re.Match[bytes]) -> bytes:
    ref = pin[2].decode()
    return pin[1] + refs.get(f"refs/heads/{ref}", ref).encode()


def _substituted(
    project: Project,
    files: _Files,
    pattern: re.Pattern[bytes],
    new: bytes | Callable[[re.Match[bytes]], bytes],
) -> dict[str, TreeEntry]:
    """The new entries of the text files that a substitution changes."""
    return {
        path: TreeEntry(entry.mode, project.git.write_blob(edited))
        for path, (entry, data) in files.items()
        if b"\0" not in data and (edited := pattern.sub(new, data)) != data
    }


def _commit(project: Project, edit: ReleaseEdit) -> dict[str, str]:
    source = project.sources.git(edit.source)
    return {"commit": source.tip()} if source else {}


def _filled(template: str, names: Mapping[str, str]) -> str:
    """Fills in the known placeholders. Other braces stay, since workflows are full of them."""
    return _PLACEHOLDER.sub(lambda found: names.get(found[1], found[0]), template)


def _whole_words(text: str) -> str:
    """A pattern for the text, by which `@main` is not found in `@maintenance` or `@main-old`."""
    before = r"(?<!\w)" if text[0].isalnum() else ""
    return before + re.escape(text) + (r"(?![\w-])" if text[-1].isalnum() else "")
