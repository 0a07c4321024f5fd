"""Works out a bump as far as its tree. It writes no ref."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from functools import partial

from bot.bumping import following, search_messages, search_requests, searching
from bot.bumping.loose_names import others_at, with_meant_name
from bot.context import Context
from bot.core.branch_names import BranchKind, step_topic
from bot.core.errors import Refused
from bot.dependencies import scopes, vetting
from bot.dependencies.choose import Objection, choose
from bot.dependencies.edit_pins import edit_pins
from bot.dependencies.final_tree import FinalTree, final_tree
from bot.dependencies.holds import active_holds
from bot.dependencies.locked import recall_requests
from bot.dependencies.messages import bump as say
from bot.dependencies.pinned import Pinned
from bot.dependencies.ranges import is_optional
from bot.dependencies.resolve import resolve, variants_for
from bot.dependencies.rules.moves import BumpRequest, Edits, Move, moves_in
from bot.pulls import propose
from bot.search.spellings import is_commit
from bot.sources.catalogue import NotAsked
from bot.versions.steps import step_to
from bot.versions.values import Value


@dataclass
class Plan:
    """A bump that is worked out but not yet proposed.

    `edits.steps` is empty when there is nothing to change.
    """

    bot_branch: propose.BotBranch
    read: Mapping[str, Pinned]
    moves: Sequence[Move]
    edits: Edits
    skipped: Mapping[str, list[tuple[Value, str]]] = field(default_factory=dict)  # by dependency
    searched: Sequence[search_messages.Searched] = ()
    include: Sequence[str] = ()
    _final: FinalTree | None = field(default=None, init=False)

    @property
    def moved(self) -> dict[str, Pinned]:
        return {step.move.name: self.read[step.move.name] for step in self.edits.steps}

    def final(self, ctx: Context) -> FinalTree:
        """The tree that the PR will hold. It is made once, so what is judged is what is pushed."""
        if self._final is None:
            moves = [step.move for step in self.edits.steps]
            self._final = final_tree(ctx, self.bot_branch.base, self.edits.tree, self.moved, moves)
        return self._final

    def tree(self, ctx: Context) -> str:
        return self.final(ctx).tree


def plan(ctx: Context, base: str, bump_requests: Sequence[BumpRequest], include: Sequence[str] = ()) -> Plan:
    """Plans what a person asked for, added to whatever other variants the open PR already moves."""
    recall_requests(ctx, base, bump_requests)
    meant = [with_meant_name(ctx, base, each) for each in bump_requests]
    bump_requests = [each for each, _ in meant]
    read = search_requests.read_or_empty(ctx, base, [bump_request.name for bump_request in bump_requests])
    moves: list[Move] = []
    skipped: dict[str, list[tuple[Value, str]]] = {name: [] for name in read}
    asked: set[tuple[str, str]] = set()
    stayed = [note for _, notes in meant for note in notes]
    solver = following.solver_for(ctx, base)
    for bump_request in bump_requests:
        pinned = read[bump_request.name]
        bump_request, taken = search_requests.with_old_version(ctx, base, pinned, bump_request, include)
        variants, left = scopes.meant(pinned, variants_for(pinned, bump_request.variants), bump_request)
        stayed += taken + left
        asked |= {(bump_request.name, variant) for variant in variants}
        if search_requests.is_left_to_search(ctx, pinned, bump_request.only_from):
            moves.append(search_requests.move_for(ctx, base, pinned, bump_request, variants[0], include))
            continue
        pinned.require_sound(variants)
        for variant, target in _targets(
            ctx, base, pinned, bump_request, variants, skipped[bump_request.name], solver.objection
        ):
            moves.append(
                Move(
                    bump_request.name,
                    variant,
                    target,
                    bump_request.only_from,
                    bump_request.every,
                    bool(bump_request.version or bump_request.ref) or is_optional(pinned, variant, target),
                )
            )
    bot_branch = propose.find_bot_branch(ctx, BranchKind.BUMP, _topic(read, moves), base)
    asked_for = plan_moves(ctx, bot_branch, read, moves, include)
    search_requests.require_found(asked_for.searched, moves, include, partial(others_at, ctx, base))
    earlier = moves_in(bot_branch.own_commit.message) if bot_branch.pull and bot_branch.own_commit else []
    earlier = [move for move in earlier if not move.follows]
    if bot_branch.pull and any(
        move.name not in read for move in earlier
    ):  # `a` and `b` share a branch name with `a-b`
        raise Refused(say.in_another_pull(earlier[0].name, bot_branch.pull))
    kept = [
        move
        for move in earlier
        if (move.name, move.variant) not in asked and move.variant in read[move.name].unfrozen
    ]
    whole = asked_for
    if asked_for.edits.steps:
        moves = _in_order(read, [*kept, *moves]) if kept else moves
        together = following.followers_of(ctx, solver, moves)
        stayed += together.warnings
        if kept or together.followers:
            names = [move.name for move in together.followers if move.name not in read]
            read = {**read, **(search_requests.read_or_empty(ctx, base, names) if names else {})}
            whole = plan_moves(ctx, bot_branch, read, [*moves, *together.followers], include)
    whole.skipped = skipped
    whole.edits.warnings += stayed
    if whole.edits.steps:
        whole.edits.warnings += [
            doubt for bump_request in bump_requests for doubt in _doubts(ctx, whole, bump_request)
        ]
    return whole


def _topic(read: Mapping[str, Pinned], moves: Sequence[Move]) -> str:
    """What the branch is named for. A choice left to relbot goes where the check would put it."""
    topic = "-".join(sorted(read))
    if topic not in read or not read[topic].dependency.separate_steps or any(move.chosen for move in moves):
        return topic
    pinned = read[topic]
    steps = {
        step_to(move.target.version or "", (value.version for value in pinned.values(move.variant)))
        for move in moves
    }
    separate = [step for step in pinned.dependency.separate_steps if step in steps]
    return step_topic(topic, separate[-1]) if separate else topic


def _targets(
    ctx: Context,
    base: str,
    pinned: Pinned,
    bump_request: BumpRequest,
    variants: list[str],
    skipped: list[tuple[Value, str]],
    objection: Objection,
) -> Iterator[tuple[str, Value]]:
    if bump_request.version or bump_request.ref:
        target = resolve(ctx, pinned, bump_request)
        yield from ((variant, target) for variant in variants)
        return
    for choice in choose(ctx, base, pinned, variants, active_holds(ctx), objection):
        skipped += [(skip.value, skip.reason) for skip in choice.skipped]
        if choice.target:
            yield from ((variant, choice.target) for variant in choice.variants)


def _doubts(ctx: Context, planned: Plan, bump_request: BumpRequest) -> Iterator[str]:
    """Yields a warning where the result may not be what the person had in mind."""
    pinned = planned.read[bump_request.name]
    moves = [move for move in planned.moves if move.name == bump_request.name]
    if not (bump_request.version or bump_request.ref) and ctx.git.is_shallow():
        yield say.too_shallow_for_rollbacks()
    if not bump_request.ref:
        return
    target = next(
        move.target for move in moves if move.variant in variants_for(pinned, bump_request.variants)
    )
    is_searched = search_requests.is_left_to_search(ctx, pinned, bump_request.only_from)
    places = [place for move in moves if not is_searched for place in pinned.places_of(move.variant)]
    found = [place for each in planned.searched if each.name == pinned.name for place in each.moved]
    is_pinned = any(place.pin.placeholders & {"sha", "short_sha", "tag"} for place in places)
    if not (is_pinned or any(is_commit(place.old) for place in found)):
        yield say.ref_not_pinned(bump_request.name, bump_request.ref)
    elif is_pinned and pinned.upstream and bump_request.version and target.past_tag:
        release = pinned.upstream.find(str(target.version))
        if release and not pinned.upstream.is_ancestor(str(release.sha), str(target.sha)):
            yield say.ref_lacks_tag(bump_request.ref, str(release.tag))


def _in_order(read: Mapping[str, Pinned], moves: list[Move]) -> list[Move]:
    return sorted(moves, key=lambda move: (move.name, read[move.name].unfrozen.index(move.variant)))


def plan_moves(
    ctx: Context,
    bot_branch: propose.BotBranch,
    read: Mapping[str, Pinned],
    moves: Sequence[Move],
    include: Sequence[str] | None = None,
) -> Plan:
    """Verifies exactly these moves and edits the pins. `read` is the pins at the base's tip.

    `include` is the doubtful places to move too. By default, they are those that the open PR includes.
    """
    if include is None:
        include = search_messages.included_in(bot_branch.own_commit.message if bot_branch.own_commit else "")
    unpinned = [
        move for move in moves if search_requests.is_left_to_search(ctx, read[move.name], move.only_from)
    ]
    verified = []
    for name, pinned in read.items():
        ours = [move for move in moves if move.name == name]
        if any(move in unpinned or not _is_there(pinned, move) for move in ours):
            verified += vetting.require_existing(ctx, bot_branch.base, pinned, ours)
    try:
        edits = edit_pins(ctx, ctx.tip(bot_branch.base), read, [m for m in moves if m not in unpinned])
    except NotAsked as unasked:
        raise Refused(f"A checksum has to change with the version. {unasked}") from None
    searched = searching.search(ctx, bot_branch.base, read, moves, edits, include)
    edits.verified += verified
    holds = active_holds(ctx) if edits.steps else []
    for step in edits.steps:
        vetting.require_permitted(ctx, read[step.move.name], step.move.target, holds)
    return Plan(bot_branch, read, moves, edits, searched=searched, include=include)


def _is_there(pinned: Pinned, move: Move) -> bool:
    """Whether the pins hold the target already.

    That counts as `unchanged`, even if it has since been yanked.
    """
    return all(
        value.is_same_as(move.target) and not (value.series and move.only_from)
        for place in pinned.places_of(move.variant)
        for value in map(pinned.written, place.matches)
    )
