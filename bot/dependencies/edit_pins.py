"""Applies moves to a tree: all pins change, or none."""

import re
from collections import defaultdict
from collections.abc import Collection, Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import replace

from bot import pins
from bot.context import Project
from bot.core import globs
from bot.core.errors import Failed, Refused
from bot.dependencies.availability import checksums
from bot.dependencies.direction import goes_down
from bot.dependencies.gitmodules import GITMODULES, declared_branches, with_tag
from bot.dependencies.messages import bump as say
from bot.dependencies.pinned import Pinned, PinnedFile
from bot.dependencies.ranges import can_slide, to_raise, with_ceilings_raised
from bot.dependencies.rules.moves import AppliedMove, Edits, Lowered, Move
from bot.dependencies.spelling import spelling
from bot.dependencies.tag_series import narrowed, series_for
from bot.git import TreeEntry
from bot.git.objects import FILE, GITLINK
from bot.pins import Match, Pin
from bot.pins.document import Document
from bot.versions.values import Value, distinct

_NAMING_KINDS = ("requirement", "image", "action")  # their selector is another name for the dependency


def edit_pins(
    project: Project,
    tree: str,
    read: Mapping[str, Pinned],
    moves: Sequence[Move],
    sliding: Collection[str] = (),
) -> Edits:
    """Applies the moves to the pins of a tree.

    `read` is the pins of `tree`. Checks no version's existence, and runs no `run` command.
    `sliding` names the dependencies whose upper bounds rise with their lower ones, even without `--from`.
    """
    edits = Edits(tree)
    contents: dict[str, bytes] = {}
    for move in moves:
        read[move.name].require_sound([move.variant])
        if step := _apply(project, read[move.name], move, contents, edits, move.name in sliding):
            edits.steps.append(step)
    _require_from_to_match(read, moves)
    places = {place.path: place for pinned in read.values() for place in pinned.places}
    changed = {path: data for path, data in contents.items() if data != places[path].data}
    if not changed:
        return Edits(tree)
    _require_others_unmoved(read, moves, changed)
    entries = {path: _entry(project, places[path], data) for path, data in changed.items()}
    entries |= _with_declared_tags(project, tree, read, edits)
    edits.tree, edits.files = project.git.edit_tree(tree, entries), sorted(entries)
    for name in dict.fromkeys(step.move.name for step in edits.steps):
        edits.warnings += _idle_paths(read[name], edits.steps)
        edits.warnings += _leftovers(read[name], edits.steps, changed)
    return edits


def _apply(
    project: Project, pinned: Pinned, move: Move, contents: dict[str, bytes], edits: Edits, is_sliding: bool
) -> AppliedMove | None:
    pinned = series_for(pinned, move.target.tag)
    for place in pinned.places_of(move.variant):
        is_drift = place.pin.kind == "action" and place.pin.is_discovered
        if (
            not (move.only_from or move.every or is_drift)
            and len(distinct(map(pinned.written, place.matches))) > 1
        ):
            raise Refused(say.ambiguous(pins.describe(place.pin), place.matches))
    pinned = to_raise(_without_higher(moving_part(pinned, move), move, edits), move, is_sliding)
    has_exact = any(not match.span.bounds for p in pinned.places_of(move.variant) for match in p.matches)
    held: dict[str, list[Value]] = defaultdict(list)
    moved: list[PinnedFile] = []
    for place in pinned.places_of(move.variant):
        before = contents.get(place.path, place.data)
        if "tag" in place.pin.placeholders and move.target.sha and not move.target.tag:
            raise Refused(say.tag_pin_cannot_hold_commit(place.path, move.target))
        held[place.path] += [pinned.written(m) for m in place.matches if not (has_exact and m.span.bounds)]
        data = _rewritten(project, pinned, place, move, before, edits)
        if move.target.version and (is_sliding or (move.only_from and any(map(can_slide, place.matches)))):
            matches = pins.find(place.pin, place.path, data, opaque=pinned.opaque)
            data = with_ceilings_raised(pinned, Document(place.path, data), matches, move.target.version)
        contents[place.path] = data
        if contents[place.path] != before:
            moved.append(place)
    if not moved:
        return None
    by_file = {
        path: tuple(distinct(_named(pinned, value) for value in set(found))) for path, found in held.items()
    }
    old = tuple(distinct(value for values in by_file.values() for value in values))
    drift = {path: values for path, values in by_file.items() if values} if len(old) > 1 else {}
    down = _directions(pinned, moved, move.target).values()
    lowers: Lowered = "none" if not any(down) else "all" if all(down) else "some"
    return AppliedMove(move, old, drift, any(place.entry.mode == GITLINK for place in moved), lowers)


def moving_part(pinned: Pinned, move: Move) -> Pinned:
    """The dependency without the matches that `--from` leaves out."""
    typed = move.only_from
    if not typed:
        return pinned

    def is_left(pin: Pin, match: Match) -> bool:
        return pinned.is_series_of(pin, match, typed) and not pinned.written(match).agrees_with(move.target)

    held = narrowed(pinned, lambda pin, match: _holds(pinned, match, typed) or is_left(pin, match))
    places = [
        replace(place, matches=[_unfloated(pinned, match, typed, move.target) for match in place.matches])
        if place.pin.kind == "action" and place.pin.is_discovered
        else place
        for place in held.places
    ]
    return replace(held, places=places)


def _unfloated(pinned: Pinned, match: Match, typed: str, target: Value) -> Match:
    """`v3` already stands for `3.3.0`, so whoever asks to leave it for that release wants it written out."""
    value = pinned.written(match)
    is_within = value.series and (target.version or "").startswith(f"{value.version}.")
    return replace(match, template=match.template.exact) if is_within and value.is_named(typed) else match


def _directions(pinned: Pinned, places: Sequence[PinnedFile], target: Value) -> dict[Value, bool]:
    """Whether each written value that differs from the target would go down."""
    written = {pinned.written(match) for place in places for match in place.matches}
    named = {value: _named(pinned, value) for value in written if value.is_known}
    return {
        value: goes_down(pinned, old, target) for value, old in named.items() if not old.agrees_with(target)
    }


def _without_higher(pinned: Pinned, move: Move, edits: Edits) -> Pinned:
    """Leaves alone the places above a named version, where it is an upgrade for the others."""
    if not move.chosen or move.every or move.only_from:
        return pinned
    places = pinned.places_of(move.variant)
    down = _directions(pinned, places, move.target)
    if all(down.values()):
        return pinned
    higher = {place.path: value for place in places if down.get(value := pinned.written(place.matches[0]))}
    edits.warnings += [
        say.left_higher(path, _named(pinned, held), move.target) for path, held in higher.items()
    ]
    # A checksum has no version of its own, so it stays with the file's.
    return narrowed(
        pinned, lambda _, match: not (match.path in higher and down.get(pinned.written(match), True))
    )


def _with_declared_tags(
    project: Project, tree: str, read: Mapping[str, Pinned], edits: Edits
) -> dict[str, TreeEntry]:
    """Moves each `branch` of `.gitmodules` that names a tag, and warns of a commit that leaves its branch."""
    data = None
    for move in (step.move for step in edits.steps if step.submodule):
        upstream, target = read[move.name].upstream, move.target
        for place in read[move.name].places_of(move.variant):
            declared = declared_branches(project, tree).get(place.path)
            if not (upstream and declared):
                continue
            if upstream.has_branch(declared.name) and "tags/" not in declared.written:
                if not upstream.is_on_branch(str(target.sha), declared.name):
                    edits.warnings.append(say.off_declared_branch(place.path, declared.name, target))
            elif upstream.has_tag(declared.name) and target.tag:
                data = with_tag(data or project.git.read(tree, GITMODULES) or b"", declared, target.tag)
            elif upstream.has_tag(declared.name):
                edits.warnings.append(say.declared_tag_stays(place.path, declared.name))
    is_changed = data and data != project.git.read(tree, GITMODULES)
    return {GITMODULES: TreeEntry(FILE, project.git.write_blob(data))} if data and is_changed else {}


def _named(pinned: Pinned, value: Value) -> Value:
    """Names a bare commit by its release, where upstream can.

    The old value is only shown, so an upstream that cannot name it stops nothing.
    """
    with suppress(Failed):
        return pinned.identified(value)
    return value


def _holds(pinned: Pinned, match: Match, typed: str) -> bool:
    value = pinned.written(match)
    return not value.is_known or value.is_named(typed) or _named(pinned, value).is_named(typed)


def _rewritten(
    project: Project, pinned: Pinned, place: PinnedFile, move: Move, data: bytes, edits: Edits
) -> bytes:
    def find() -> list[Match]:
        """Finds the pin's matches: again after each edit, since offsets shift."""
        same = data is place.data
        return place.matches if same else pins.find(place.pin, place.path, data, opaque=pinned.opaque)

    # Matches that differ in text can differ in checksum too, as two flavours of an image do.
    for text in dict.fromkeys(match.text for match in place.matches):
        matches = [match for match in find() if match.text == text]
        if not matches or _is_respelt(pinned, matches[0], move.target):
            continue
        richest = max(matches, key=lambda match: (match.hashed, len(match.fields)))
        spelt = spelling(project, pinned, move.variant, place.pin, richest, move.target)
        extra, hashes = checksums(project, pinned, move.variant, spelt)
        matches = [replace(match, template=spelt.match.template) for match in matches]
        values = spelt.values | extra
        edit = pins.rewrite(place.pin, place.path, data, matches, values, hashes=hashes, opaque=pinned.opaque)
        edits.warnings += edit.warnings
        data = edit.data
    return data


def _is_respelt(pinned: Pinned, match: Match, target: Value) -> bool:
    """Whether the target only spells the pinned version differently.

    To a Python index `1.0.0` is `1.0`, whereas git and a registry may have both.
    """
    source, written = pinned.dependency.source, match.fields.get("version")
    if not (source and written and target.version and source.kind.ignores_spelling):
        return False
    return written != target.version and pinned.scheme.same(written, target.version)


def _require_from_to_match(read: Mapping[str, Pinned], moves: Sequence[Move]) -> None:
    for name, typed in {(move.name, move.only_from) for move in moves if move.only_from}:
        ours = [move for move in moves if move.name == name]
        values = [
            _named(read[name], value)
            for move in ours
            for value in read[name].values(move.variant, ask_upstream=False)
        ]
        is_held = read[name].has_written(typed, [move.variant for move in ours])
        if not (is_held or any(each.is_named(typed) or each.agrees_with(ours[0].target) for each in values)):
            raise Refused(say.nothing_holds(name, typed, distinct(values)))


def _require_others_unmoved(
    read: Mapping[str, Pinned], moves: Sequence[Move], changed: Mapping[str, bytes]
) -> None:
    """Refuses an edit that also changes another variant's pins.

    Pins of two variants may overlap by mistake, and a frozen one must not be dragged along.
    """
    moving = {(move.name, move.variant) for move in moves}
    for pinned in read.values():
        for place in pinned.places:
            if place.path in changed and (pinned.name, place.variant) not in moving:
                after = pins.find(place.pin, place.path, changed[place.path], opaque=pinned.opaque)
                if [match.text for match in after] != [match.text for match in place.matches]:
                    raise Refused(say.overlap(pinned.title(place.variant), pins.describe(place.pin)))


def _entry(project: Project, place: PinnedFile, data: bytes) -> TreeEntry:
    return TreeEntry(
        place.entry.mode, data.decode() if place.entry.mode == GITLINK else project.git.write_blob(data)
    )


def _idle_paths(pinned: Pinned, steps: Sequence[AppliedMove]) -> Iterator[str]:
    """Warns of listed paths in which a pin matches nothing.

    A pin is sound if any of its files matches, which would hide a typo in its list of paths.
    """
    for variant in (step.move.variant for step in steps if step.move.name == pinned.name):
        matched = {(place.pin, place.path) for place in pinned.places_of(variant)}
        for pin in pinned.dependency.all_variants[variant].pins:
            for path in pin.paths:
                if not globs.is_glob(path) and (pin, path) not in matched:
                    yield say.idle_path(pins.describe(pin), path)


def _leftovers(pinned: Pinned, steps: Sequence[AppliedMove], changed: Mapping[str, bytes]) -> Iterator[str]:
    """Warns of lines that no pin claims, and that hold an old version beside the dependency's name."""
    gone = {
        text
        for step in steps
        if step.move.name == pinned.name
        for value in step.old
        for text in (value.version, value.sha and value.sha[:7])
        if text and text[1:] and not step.move.target.is_named(text)  # one digit is too common to warn of
    }
    if not gone:
        return
    old = re.compile(
        rf"(?<!\d)(?<!\d\.)(?:{'|'.join(map(re.escape, sorted(gone)))})(?:[0-9a-f]{{33}})?(?!\.?\d)"
    )
    source = pinned.dependency.source
    names = {pinned.name, source.subject if source and source.kind.pin_kind else pinned.name}
    names |= {str(place.pin.selector) for place in pinned.places if place.pin.kind in _NAMING_KINDS}
    name = re.compile(
        "|".join(re.sub(r"\\?[-_.]", "[-_.]", re.escape(each)) for each in names), re.IGNORECASE
    )
    for path in sorted(changed.keys() & {place.path for place in pinned.places}):
        places = [place for place in pinned.places if place.path == path]
        lines = Document(path, changed[path]).lines_with(old)
        left = {number: found for number, line in lines.items() if (found := _beside(name, old, line))}
        claimed = {
            match.line
            for place in (places if left else ())
            for match in pins.find(place.pin, path, changed[path], opaque=pinned.opaque)
            if old.search(match.text)
        }
        for number in sorted(left.keys() - claimed):
            yield say.leftover(path, number, left[number], lines[number])


def _beside(name: re.Pattern[str], version: re.Pattern[str], line: str) -> str | None:
    """Finds a version beside the name in a line.

    A generated line can list many packages, so the name must be near.
    """
    near = (
        found
        for found in version.finditer(line)
        if name.search(line[max(0, found.start() - 80) : found.end() + 40])
    )
    return next((found[0] for found in near), None)
