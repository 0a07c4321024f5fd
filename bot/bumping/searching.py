"""The part of a bump that no pin covers: it searches the tree for the old version."""

import re
from collections import defaultdict
from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import partial

from bot import pins
from bot.bumping import search_messages as say
from bot.bumping.earlier_bumps import moved_before
from bot.bumping.other_owners import name_of, other_owners
from bot.bumping.search_messages import Searched
from bot.bumping.search_requests import command_for, is_left_to_search, old_versions, text_on
from bot.context import Context
from bot.dependencies.leftovers import named_files, other_locks
from bot.dependencies.messages.bump import leftover_opening
from bot.dependencies.pinned import Pinned
from bot.dependencies.rules.moves import AppliedMove, BumpRequest, Edits, Move
from bot.dependencies.searched import learn_from, may_search
from bot.dependencies.tree_text import TreeText
from bot.git import TreeEntry
from bot.git.objects import GITLINK
from bot.pins.document import Document, Splice
from bot.search import commits, fallbacks, meaning, old_version, places
from bot.search.doubts import UPPER_BOUND
from bot.search.names import Name
from bot.search.ownership import Claim
from bot.search.places import Place
from bot.search.spellings import is_commit
from bot.versions.values import Value, distinct, without_v

_MANIFESTS = ("package.json", "go.mod", "Cargo.toml")


def search(
    ctx: Context,
    base: str,
    read: Mapping[str, Pinned],
    moves: Sequence[Move],
    edits: Edits,
    include: Sequence[str],
) -> list[Searched]:
    """Searches for what the pins left at the old versions, and adds the sure places to `edits`."""
    results = []
    for name, pinned in read.items():
        ours = [move for move in moves if move.name == name]
        is_all = any(is_left_to_search(ctx, pinned, move.only_from) for move in ours)
        is_told = any(move.only_from for move in ours) and may_search(ctx, name)  # though `3.*` need not move
        if is_all or is_told or (ours and include) or any(step.move.name == name for step in edits.steps):
            results.append(_Search(ctx, base, pinned, ours, edits, include, is_all).run())
            edits.warnings += other_locks(ctx, edits.tree, name, edits.files)
    return results


@dataclass
class _Search:
    """One dependency's search. `edits` holds what its pins did, and gains what the search does."""

    ctx: Context
    base: str
    pinned: Pinned
    moves: Sequence[Move]
    edits: Edits
    include: Sequence[str]
    is_all: bool  # no pin holds the old version
    _documents: dict[str, Document] = field(default_factory=dict)

    def run(self) -> Searched:
        ctx, pinned = self.ctx, self.pinned
        steps = [step for step in self.edits.steps if step.move.name == pinned.name]
        move = steps[-1].move if steps else self.moves[0]
        name = name_of(pinned)
        include = self.include
        text = text_on(ctx, self.base, name, include)
        self._documents = {each.path: each for each in text.documents} | self._edited(text)
        documents = list(self._documents.values())
        olds = self._old_values(steps)
        can_move = may_search(ctx, pinned.name)
        if can_move and (commit := self._old_commit(documents, name, olds, move.target)):
            olds.append((commit, move.target))
        found = self._found(documents, name, olds, move, is_alone=not steps)
        new = move.target.version or str(move.target.sha)
        named = places.named_versions(documents, name, new) if can_move else []
        others = meaning.rivals(named, found, new)
        owners = other_owners(ctx, self.base, pinned, move, [*found, *others], self._documents)
        foreign = {
            each.address: owners[each.address] for each in found if each.address in owners and not each.doubt
        }
        claimed = owners.keys() | self._own_unmoved({place.path for place in (*found, *others)})
        found, others = ([each for each in some if each.address not in claimed] for some in (found, others))
        found = [self._doubted(each) for each in found]
        if not can_move:
            missed = [each for each in found if each.claim >= Claim.NEAR or not each.doubt]
            found = [replace(each, doubt=each.doubt or say.NO_PIN) for each in missed]
        elif self._is_shared([value for value, _ in olds]):
            found = [replace(each, doubt=each.doubt or "perhaps of another variant") for each in found]
        asked = _asked_for(include, found, others)
        moved = self._move(text, [each for each in found if not each.doubt and each not in asked], asked)
        if moved and not steps:
            self.edits.steps.append(_step(move, [value for value, _ in olds], moved, text, pinned))
        self.edits.warnings += named_files(text.entries, name, sorted({old.version or "" for old, _ in olds}))
        if moved and ctx.is_release_branch(self.base):  # so that it is judged as a bump
            for written in filter(None, (move.target.version, move.target.sha)):
                learn_from(ctx, ctx.tip(self.base), self.edits.tree, pinned.name, written)
        # The pins' warning about a line is needless once the search has moved or listed it.
        dealt_with = tuple(leftover_opening(each.path, each.line) for each in (found if can_move else moved))
        self.edits.warnings = [each for each in self.edits.warnings if not each.startswith(dealt_with)]
        done = {(place.path, place.splice.start) for place in moved}
        left = [
            replace(place, doubt=place.doubt or say.CHECKSUM)
            for place in found
            if (place.path, place.splice.start) not in done
        ]
        variants = [each.variant for each in self.moves]
        command = command_for(ctx, self.base, move, move.only_from, include)
        if not self.is_all and variants != pinned.unfrozen:
            command += [word for variant in variants for word in ("--variant", variant)]
        others = [place for place in others if place not in asked]
        return Searched(
            pinned.name,
            moved,
            left,
            others,
            text.left_out,
            text.too_large,
            command,
            foreign,
            is_all=self.is_all,
            is_declared=not can_move,
            is_at_target=not left and any(place.old == new and place.doubt != UPPER_BOUND for place in named),
        )

    def _found(
        self,
        documents: Sequence[Document],
        name: Name,
        olds: Sequence[tuple[Value, Value]],
        move: Move,
        is_alone: bool,
    ) -> list[Place]:
        """The places of all the old values. `is_alone` says that the pins have moved nothing."""
        is_asked = move.chosen and not (move.security or move.follows)  # else nobody would check a guess
        ctx, asks_history = self.ctx, is_asked and may_search(self.ctx, move.name)
        found: dict[tuple[str, int], Place] = {}
        for old, new in dict.fromkeys(pair for value, target in olds for pair in _texts(value, target)):
            own = old_version.places_of(
                documents,
                name,
                old,
                new,
                with_guesses=is_asked,
                is_told=is_asked and bool(move.only_from),
                edited=self.edits.files,
                history=partial(moved_before, ctx.git, ctx.tip(self.base), name, old)
                if asks_history
                else None,
            )
            if is_alone and is_asked:
                own = fallbacks.with_fallback(own, documents, name, old, new)
            for place in own:
                if (at := (place.path, place.splice.start)) not in found or found[at].doubt:
                    found[at] = place
        return old_version.following_commits(list(found.values()))

    def _doubted(self, place: Place) -> Place:
        """Doubts a package's version in a manifest whose format passed over it, as it does a peer range.

        Unless a person chose the version, a lower bound stays too.
        """
        is_bound = re.search(rf"(?:[>~]=|\^) *v?{re.escape(place.old)}", place.line_text)
        if is_bound and not self.moves[0].chosen:
            return replace(place, doubt=place.doubt or "a lower bound")
        source = self.pinned.dependency.source
        is_package = source and (source.kind.own_names or source.kind.has_requirements)
        if is_package and not self.is_all and place.path.rpartition("/")[2] in _MANIFESTS:
            return replace(place, doubt=place.doubt or "not what this manifest installs")
        return place

    def _is_shared(self, olds: Sequence[Value]) -> bool:
        """Whether a variant that could move, and does not, is at one of these versions too."""
        staying = set(self.pinned.unfrozen) - {move.variant for move in self.moves}
        held = [value for variant in staying for value in self.pinned.values(variant, ask_upstream=False)]
        return any(value.is_same_as(old) and not value.series for value in held for old in olds)

    def _edited(self, text: TreeText) -> dict[str, Document]:
        git, paths = self.ctx.git, [each.path for each in text.documents if each.path in self.edits.files]
        entries = git.entries(self.edits.tree, paths)
        blobs = git.blobs(entry.oid for entry in entries.values() if entry.kind == "blob")
        return {
            path: Document(path, blobs.get(each.oid, each.oid.encode())) for path, each in entries.items()
        }

    def _old_values(self, steps: Sequence[AppliedMove]) -> list[tuple[Value, Value]]:
        """Each value that is being left, with its target."""
        olds = [(old, step.move.target) for step in steps for old in step.old]
        for move in self.moves:
            typed = [move.only_from] if move.only_from else []
            if move.every and self.is_all:
                request = BumpRequest(move.name, every=True)
                typed = old_versions(self.ctx, self.base, request, move.target, self.include)
            olds += [
                (_value(old), move.target) for old in typed if not any(_is_spelt(v, old) for v, _ in olds)
            ]
        return olds

    def _old_commit(
        self, documents: Sequence[Document], name: Name, olds: Sequence[tuple[Value, Value]], target: Value
    ) -> Value | None:
        """The commit beside the old version, or the one that the dependency's file or pins hold."""
        if not (target.sha and self.moves[0].chosen) or any(old.sha for old, _ in olds):
            return None
        pairs = [(old.version, target.version) for old, _ in olds if old.version and target.version]
        own = commits.own_commits(documents, name, pairs, target.sha)
        held = (self.pinned.written(match) for place in self.pinned.places for match in place.matches)
        own = own or list({each.sha for each in held if each.sha and not each.version} - {target.sha})
        return Value(sha=own[0]) if len(own) == 1 else None

    def _own_unmoved(self, paths: Collection[str]) -> set[str]:
        """The lines that its own pins speak for and have left as they were, such as a frozen variant's."""
        moving = {move.variant for move in self.moves} if may_search(self.ctx, self.pinned.name) else set()
        moving |= set(self.pinned.unfrozen if self.is_all else ())
        return {
            f"{place.path}:{match.line}"
            for place in self.pinned.places
            if place.path in paths
            for match in place.matches
            if place.variant not in moving or (match.span.bounds and not self.moves[0].chosen)
            if self._documents[place.path].line(match.line) == match.line_text
        }

    def _move(self, text: TreeText, sure: Iterable[Place], asked: Collection[Place]) -> list[Place]:
        """Edits the places, except in a file where that strands a checksum and nobody has asked for it."""
        by_path: dict[str, list[Place]] = defaultdict(list)
        for place in (*sure, *asked):
            by_path[place.path].append(place)
        moved, entries = [], {}
        for path, own in by_path.items():
            document, mode = self._documents[path], text.entries[path].mode
            data = document.spliced(_disjoint(place.splice for place in own))
            if stale := pins.stale_checksums(path, document.spliced([]), data):
                if not any(place in asked for place in own):
                    continue
                self.edits.warnings.append(say.stale_checksum(path, stale))
            entries[path] = TreeEntry(
                mode, data.decode() if mode == GITLINK else self.ctx.git.write_blob(data)
            )
            moved += own
        if entries:
            self.edits.tree = self.ctx.git.edit_tree(self.edits.tree, entries)
            self.edits.files = sorted({*self.edits.files, *entries})
        return moved


def _is_spelt(value: Value, typed: str) -> bool:
    """Whether a search for this value finds what was typed. One for `1.2.0` takes `1.2` for its series."""
    version = value.version or ""
    return value.is_named(typed) and not (version.startswith(f"{typed}.") or typed.startswith(f"{version}."))


def _value(typed: str) -> Value:
    return Value(sha=typed.lower()) if is_commit(typed.lower()) else Value(without_v(typed))


def _texts(old: Value, new: Value) -> list[tuple[str, str]]:
    """What to look for, and what to write in its place."""
    pairs = [(old.sha, new.sha or (new.version if is_commit(new.version or "") else None))]
    pairs += [(None if old.past_tag else old.version, new.version)]
    known = [(was, now) for was, now in pairs if was and now]
    return [(was, now) for was, now in known if not (now.startswith(was) if is_commit(was) else now == was)]


def _asked_for(include: Sequence[str], found: Sequence[Place], others: Sequence[Place]) -> list[Place]:
    """The places that `--include` names. A bare path stands for those of the old version alone."""
    asked = []
    for wanted in include:
        named = [place for place in found if wanted in (place.path, place.address)]
        asked += named or [place for place in others if place.address == wanted]
    return list(dict.fromkeys(asked))


def _disjoint(splices: Iterable[Splice]) -> list[Splice]:
    kept: list[Splice] = []
    for splice in sorted(splices, key=lambda each: (each.start, -each.end)):
        if not kept or splice.start >= kept[-1].end:
            kept.append(splice)
    return kept


def _step(
    move: Move, olds: Sequence[Value], moved: Sequence[Place], text: TreeText, pinned: Pinned
) -> AppliedMove:
    lower = [pinned.scheme.is_lower(move.target.version or "", old.version or "") for old in olds]
    is_limit = all(re.search(rf"< *v?{re.escape(place.old)}", place.line_text) for place in moved)
    return AppliedMove(
        replace(move, is_limit=is_limit),
        tuple(distinct(olds)),
        {},
        submodule=any(text.entries[place.path].mode == GITLINK for place in moved),
        lowers="none" if not any(lower) else "all" if all(lower) else "some",
    )
