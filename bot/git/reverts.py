"""Recognises a revert by what it does to the files.

Trees say which commits could undo one another. Only those commits' files are read, so a blobless mirror
fetches few of them, in one request.
"""

import re
from collections import Counter, defaultdict
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from posixpath import basename

from bot.core.frozen import frozen
from bot.core.regexes import lazy_regex
from bot.git.history import History, raw_change
from bot.git.objects import FileChange, TreeEntry
from bot.git.runner import decode

_HINT = lazy_regex(r"\b(?:revert|back(?:ed|ing|s)?[ -]?out\b|undo\b|roll(?:ed|ing|s)?[ -]?back\b)", re.I)
_LARGEST_FILE = 512 * 1024  # a larger one is compared as a whole
_NEAREST = 10  # earlier commits to the very same files, whose lines are compared
_MOST_RENAMES = 3  # of one file, that are followed


@frozen
class Patch:
    """What a commit, or a run of commits that ends in it, did to the files."""

    sha: str
    parent: str
    subject: str = ""
    changes: list[FileChange] = field(default_factory=list)


@frozen
class _Edit:
    old: TreeEntry | None
    new: TreeEntry | None
    rename: tuple[str, ...] = ()


@dataclass(frozen=True, eq=False)
class _Step:
    """A patch, with its edits under the names that the files have last."""

    patch: Patch
    edits: dict[str, _Edit]
    is_hinted: bool  # its subject speaks of reverting, so it may do other things too


def read_patches(git: History, *revisions: str, paths: Sequence[str] = ()) -> list[Patch]:
    """The patches of `git log`, newest first. A merge's is against its first parent. Reads no file."""
    options = ("--topo-order", "--diff-merges=first-parent", "--raw", "--no-abbrev", "--no-renames", "-z")
    whole = ("--full-history", "--full-diff") if paths else ()
    listing = git.git("log", *options, *whole, "--format=%H %P:%s", *revisions, "--", *paths)
    fields = iter(decode(listing.output).split("\0")[:-1])
    patches: list[Patch] = []
    for text in fields:
        if text.lstrip().startswith(":"):
            patches[-1].changes.append(raw_change(text, next(fields)))
        elif text.strip():
            lineage, _, subject = text.strip().partition(":")
            sha, parent, *_ = *lineage.split(), ""
            patches.append(Patch(sha, parent, subject))
    return [patch for patch in patches if patch.parent]


def patches_after(git: History, patches: Sequence[Patch], *tips: str) -> list[Patch]:
    """The later patches that could undo one of these, newest first.

    A revert touches every file of its change, so one file of each is enough to follow.
    """
    paths = {min(change.path for change in patch.changes) for patch in patches if patch.changes}
    later: list[Patch] = []
    for _ in range(_MOST_RENAMES + 1 if paths else 0):
        later = read_patches(git, *tips, *(f"^{patch.sha}" for patch in patches), paths=sorted(paths))
        renamed = {new.path for each in later for old, new in _renames(each) if old.path in paths}
        if renamed <= paths:
            break
        paths |= renamed
    return later


def find_undone(git: History, patches: Sequence[Patch], among: Collection[str] = ()) -> dict[str, set[str]]:
    """For each patch that undoes earlier ones, their commits. `patches` are newest first.

    With `among`, it looks only at what undid those commits, what undid that, and so on.
    """
    pairs = list(_suspects(_steps(patches)))
    if among:
        involved = set(among)
        for later, earlier in pairs:
            if earlier.patch.sha in involved:
                involved.add(later.patch.sha)
        pairs = [pair for pair in pairs if pair[1].patch.sha in involved]
    files = _Files(git, [pair for pair in pairs if not _restores(*pair)])
    undone: dict[str, set[str]] = defaultdict(set)
    for later, earlier in pairs:
        if _restores(later, earlier) or (
            _takes_lines_back(files, later, earlier) and not _is_still_there(git, earlier.patch, later.patch)
        ):
            undone[later.patch.sha].add(earlier.patch.sha)
    return undone


def standing(newest_first: Iterable[str], undone: Mapping[str, Iterable[str]]) -> dict[str, str]:
    """Each undone commit, with the first revert of it that is not itself undone."""
    reverts: dict[str, str] = {}
    for sha in newest_first:
        if sha not in reverts:
            reverts |= dict.fromkeys(undone.get(sha, ()), sha)
    return reverts


def _renames(patch: Patch) -> list[tuple[FileChange, FileChange]]:
    """Pairs a patch's deleted files with its added ones, by contents or else by name."""
    left = [change for change in patch.changes if not (change.old and change.new)]
    pairs = []
    for by_name in (False, True):
        alike = defaultdict(list)
        for change in left:
            alike[basename(change.path) if by_name else change.old or change.new].append(change)
        left = []
        for group in alike.values():
            gone, added = [each for each in group if each.old], [each for each in group if each.new]
            if len(gone) == len(added) == 1:
                pairs.append((gone[0], added[0]))
            else:
                left += group
    return pairs


def _steps(patches: Sequence[Patch]) -> list[_Step]:
    """The patches as steps, oldest first."""
    last_name: dict[str, str] = {}
    steps = []
    for patch in patches:
        edits, renames = {each.path: _Edit(each.old, each.new) for each in patch.changes}, _renames(patch)
        for gone, added in renames:
            del edits[gone.path]
            edits[added.path] = _Edit(gone.old, added.new, (gone.path, added.path))
        named = {last_name.get(path, path): edit for path, edit in edits.items()}
        steps.append(_Step(patch, named, bool(_HINT.search(patch.subject))))
        last_name |= {gone.path: last_name.get(added.path, added.path) for gone, added in renames}
    return steps[::-1]


def _suspects(steps: Sequence[_Step]) -> Iterator[tuple[_Step, _Step]]:
    """Yields each step with the earlier ones that it could undo, as far as trees can tell."""
    by_files: dict[frozenset[str], list[_Step]] = defaultdict(list)
    by_result: dict[frozenset[object], list[_Step]] = defaultdict(list)
    by_first_file: dict[str, list[_Step]] = defaultdict(list)
    for step in (each for each in steps if each.edits):
        files = frozenset(step.edits)
        inverse = frozenset((path, edit.new, edit.old) for path, edit in step.edits.items())
        if exact := by_result[inverse][-_NEAREST:]:
            earlier = exact
        elif step.is_hinted:
            earlier = [each for path in files for each in by_first_file[path] if files.issuperset(each.edits)]
        else:
            earlier = by_files[files][-_NEAREST:]
        yield from ((step, each) for each in earlier if _mirrors(step, each))
        by_files[files].append(step)
        by_result[frozenset((path, edit.old, edit.new) for path, edit in step.edits.items())].append(step)
        by_first_file[min(files)].append(step)


def _mirrors(later: _Step, earlier: _Step) -> bool:
    """Whether it deletes the files that the earlier step added, restores the deleted, and renames back."""
    for path, edit in earlier.edits.items():
        back = later.edits[path]
        if (not edit.old and back.new) or (not edit.new and back.old) or (edit.new and not back.old):
            return False
        if back.rename != edit.rename[::-1] or (edit.old and not back.new and not later.is_hinted):
            return False
    return True


def _restores(later: _Step, earlier: _Step) -> bool:
    """Whether it takes each of the earlier step's files from just what that left to just what that found."""
    return all(
        (later.edits[path].old, later.edits[path].new) == (edit.new, edit.old)
        for path, edit in earlier.edits.items()
    )


class _Files:
    """The lines of the files that some pairs of steps have in common."""

    def __init__(self, git: History, pairs: Sequence[tuple[_Step, _Step]]) -> None:
        edits = {step.edits[path] for pair in pairs for step in pair for path in pair[1].edits}
        entries = {entry for edit in edits for entry in (edit.old, edit.new) if entry}
        self._blobs = git.blobs({each.oid for each in entries if each.kind == "blob"}, _LARGEST_FILE)
        self._differences = {edit: self._difference(edit) for edit in edits}

    def lines(self, entry: TreeEntry | None) -> Counter[bytes]:
        """A file's lines in no order, since a diff and its inverse need not align them alike."""
        if entry is None:
            return Counter()
        lines = Counter(self._blobs.get(entry.oid, entry.oid.encode()).splitlines())
        lines[entry.mode.encode()] += 1
        del lines[b""]
        return lines

    def _difference(self, edit: _Edit) -> tuple[Counter[bytes], Counter[bytes]]:
        old, new = self.lines(edit.old), self.lines(edit.new)
        differing = {line for line, _ in old.items() ^ new.items()}  # few, and much quicker to subtract
        net = Counter({line: new[line] - old[line] for line in differing})
        return +net, -net

    def added_and_removed(self, edit: _Edit) -> tuple[Counter[bytes], Counter[bytes]]:
        return self._differences[edit]


def _takes_lines_back(files: _Files, later: _Step, earlier: _Step) -> bool:
    """Whether it takes back at least half of the earlier step's lines, and the rest were gone already.

    With no hint in its subject it must do little else, and bring in nothing new.
    """
    made = taken_back = done = 0
    for path, edit in earlier.edits.items():
        added, removed = files.added_and_removed(edit)
        put_in, taken_out = files.added_and_removed(later.edits[path])
        made += added.total() + removed.total()
        done += put_in.total() + taken_out.total()
        taken_back += (added & taken_out).total() + (removed & put_in).total()
    if not taken_back or 2 * taken_back < (made if later.is_hinted else max(made, done)):
        return False
    return all(
        _is_file_back(files, edit, later.edits[path], later.is_hinted) for path, edit in earlier.edits.items()
    )


def _is_file_back(files: _Files, edit: _Edit, back: _Edit, is_hinted: bool) -> bool:
    (added, removed), (put_in, taken_out) = files.added_and_removed(edit), files.added_and_removed(back)
    before, now = files.lines(edit.old), files.lines(back.new)
    surplus, lacking = now - before, before - now
    if (added - taken_out) & surplus:
        return False
    if is_hinted and added:  # what it replaced may have come from a change that is reverted with it
        return True
    is_more = not is_hinted and ((put_in - removed) & surplus or (taken_out - added) & lacking)
    return not (is_more or (removed - put_in) & lacking)


def _is_still_there(git: History, earlier: Patch, later: Patch) -> bool:
    """Whether git can still revert the earlier patch. The later one then met equal lines in other places."""
    undo = git.merge(earlier.sha, later.sha, earlier.parent)
    return not undo.conflicts and undo.tree != git.commit(later.sha).tree
