"""Chooses the smallest moves that take one dependency of one branch out of some advisories."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field

from bot.context import Project
from bot.core.errors import Outage
from bot.dependencies import ranges, scopes
from bot.dependencies.advisories.advisor import Advisor, Assessment
from bot.dependencies.advisories.holdings import Holding
from bot.dependencies.advisories.messages import malicious
from bot.dependencies.availability import availability
from bot.dependencies.direction import goes_down, value_of
from bot.dependencies.holds import active_holds
from bot.dependencies.messages.availability import restricted, why_yanked
from bot.dependencies.pinned import Pinned
from bot.dependencies.rules.moves import Move
from bot.dependencies.rules.policy import VersionPolicy
from bot.dependencies.spelling import source_at, sources_of
from bot.dependencies.tag_series import series_for
from bot.features.audit import messages as say
from bot.features.audit.rules import Obstacle
from bot.osv.matching import first_fixed, fixing_commits
from bot.osv.records import Advisory
from bot.sources.base import Release, Source
from bot.versions.values import Value

Objection = Callable[[Sequence[str], Value], str | None]
"""Why not to move these variants to a value, as in "2.0 is ..."."""


@dataclass
class Fix:
    """The moves of some variants that go together, and the advisories that they leave."""

    moves: list[Move] = field(default_factory=list)
    fixed: list[Advisory] = field(default_factory=list)
    obstacles: list[Obstacle] = field(default_factory=list)


@dataclass(frozen=True)
class _Candidate:
    release: Release
    fixed: list[Advisory]
    brought: list[Advisory]  # malware, and whatever else the pinned version does not have
    doubt: str | None = None  # why it could not be looked up


@dataclass
class SmallestFix:
    """`wanted` picks the advisories to fix. `avoids_new` passes over a release that has others of its own."""

    project: Project
    branch: str
    pinned: Pinned
    wanted: Callable[[Advisory], bool]
    objection: Objection
    avoids_new: bool

    def fixes(self, affected: Sequence[Assessment]) -> Iterator[Fix]:
        groups: dict[tuple[tuple[str, ...], str | None], list[Assessment]] = {}
        every = self.pinned.dependency.all_variants
        yield Fix(obstacles=list(detached_obstacles(affected, self.wanted)))
        for each in (each for each in affected if not each.holding.is_detached):
            variant = self._manifest_of(each.holding) or each.holding.variant
            if variant not in every or not sources_of(self.pinned, variant):
                yield Fix(obstacles=[Obstacle(self._wanted([each]), say.lock_not_followed(variant))])
            elif frozen := every[variant].frozen:
                why = say.frozen(self.pinned.title(variant), frozen)
                yield Fix(obstacles=[Obstacle(self._wanted([each]), why)])
            elif self._is_lock(variant):
                groups.setdefault(((variant,), each.holding.value.version), []).append(each)
            else:
                groups.setdefault((self._with(variant), None), []).append(each)
        for (variants, _), group in groups.items():
            yield self._fix(variants, group)

    def _wanted(self, group: Sequence[Assessment]) -> list[Advisory]:
        return list(dict.fromkeys(one for each in group for one in each.advisories if self.wanted(one)))

    def _is_lock(self, variant: str) -> bool:
        return any(pin.kind == "lock" for pin in self.pinned.dependency.all_variants[variant].pins)

    def _manifest_of(self, holding: Holding) -> str | None:
        """The variant that a lock's version was resolved from. Moving that refreshes the lock."""
        locks = self.project.locks(self.project.tip(self.branch)) if holding.pinned is None else []
        if (lock := next((each for each in locks if each.path == holding.variant), None)) is None:
            return None
        is_only = len(lock.versions(holding.sources[0].subject)) == 1
        for place in self.pinned.places:
            if place.pin.kind == "lock" or not lock.is_made_from([place.path]):
                continue
            for match in place.matches:
                bounds = match.span.bounds
                is_admitted = bounds and self.pinned.scheme.satisfies(str(holding.value.version), bounds)
                if (
                    is_admitted
                    or (bounds and is_only)
                    or self.pinned.written(match).is_same_as(holding.value)
                ):
                    return place.variant
        return None

    def _with(self, variant: str) -> tuple[str, ...]:
        """The variants that move together with one."""
        if not self.pinned.dependency.lockstep:
            return (variant,)
        free = [each for each in self.pinned.unfrozen if not self._is_lock(each)]
        return next(tuple(each) for each in scopes.by_scope(self.pinned, free).values() if variant in each)

    def _fix(self, variants: Sequence[str], group: Sequence[Assessment]) -> Fix:
        candidates = self._candidates(variants, group)
        reasons: dict[Release, str | None] = {}

        def reason(candidate: _Candidate) -> str | None:
            if candidate.release not in reasons:
                found = filter(None, self._objections(variants, group, candidate))
                reasons[candidate.release] = next(found, None)
            return reasons[candidate.release]

        # The sort is stable, so the lowest of equals is first. It is in the branch's series, if any is.
        ranked = sorted(
            candidates, key=lambda each: (-len(each.fixed), self.avoids_new and bool(each.brought))
        )
        chosen = next((each for each in ranked if each.fixed and not reason(each)), None)
        fix = Fix(self._moves(variants, group, value_of(chosen.release)), chosen.fixed) if chosen else Fix()
        left: dict[str, list[Advisory]] = {}
        for advisory in (each for each in self._wanted(group) if each not in fix.fixed):
            fixing = (each for each in candidates if advisory in each.fixed)
            first = min(fixing, key=lambda each: each.release.yanked is not None, default=None)
            if first:
                why = say.blocked(str(value_of(first.release)), reason(first))
            else:
                why = _why_no_fix(advisory, group, candidates)
            left.setdefault(why, []).append(advisory)
        fix.obstacles = [Obstacle(advisories, why) for why, advisories in left.items()]
        return fix

    def _candidates(self, variants: Sequence[str], group: Sequence[Assessment]) -> list[_Candidate]:
        """What is ahead of the affected versions, lowest first, with what each fixes. It takes one query."""
        releases, advisor = self._ahead(variants, group), Advisor(self.project)
        holdings = list({each.holding.variant: each.holding for each in group}.values())
        assessed = iter(advisor.assess([each.at(value_of(one)) for one in releases for each in holdings]))
        wanted, present = self._wanted(group), [one for each in group for one in each.advisories]
        candidates = []
        for release in releases:
            own = [next(assessed) for _ in holdings]
            remaining = [one for each in own for one in each.advisories]
            if unchecked := next((each for each in own if each.unchecked), None):
                if unchecked.is_outage:  # it may be the smallest fix
                    raise Outage(say.not_looked_up([str(value_of(release))], str(unchecked.unchecked)))
                candidates.append(_Candidate(release, [], [], unchecked.unchecked))
            else:
                live = (each for each in remaining if not advisor.ignoring(each))
                brought = [each for each in live if each.is_malware or not each.is_among(present)]
                fixed = [each for each in wanted if not each.is_among(remaining)]
                candidates.append(_Candidate(release, fixed, brought))
        return candidates

    def _source(self, pinned: Pinned, variants: Sequence[str]) -> Source:
        return source_at(self.project, pinned, sources_of(pinned, variants[0])[0])

    def _ahead(self, variants: Sequence[str], group: Sequence[Assessment]) -> list[Release]:
        pinned = series_for(self.pinned, group[0].holding.value.tag)
        current = [pinned.identified(each.holding.value) for each in group]
        upstream, shas = pinned.upstream, [value.sha for value in current if value.sha]
        has_releases = not upstream or upstream.branch or upstream.releases()
        releases = self._source(pinned, variants).ahead_of(current)[::-1] if has_releases else []
        is_on_release = all(each.version and not each.past_tag for each in current)
        if not upstream or len(shas) < len(current) or (is_on_release and not upstream.branch):
            return releases
        # A pin between releases must not lose its commits, and may move to the very commit of the fix.
        pairs = ((one, subject) for each in group for one in each.advisories for subject in each.subjects)
        named = dict.fromkeys(sha for pair in pairs for sha in fixing_commits(*pair))
        commits = [Release("", sha=full) for sha in named if (full := upstream.commit(sha))]
        every = [*commits, *releases] if upstream.branch else [*releases, *commits]
        return [each for each in every if all(upstream.is_ancestor(sha, str(each.sha)) for sha in shas)]

    def _objections(
        self, variants: Sequence[str], group: Sequence[Assessment], candidate: _Candidate
    ) -> Iterator[str | None]:
        """Yields the reasons to pass a release over, cheapest first. A cooldown and `max_step` are none."""
        pinned, value = self.pinned, value_of(candidate.release)
        if candidate.release.yanked is not None:
            yield why_yanked(candidate.release.yanked, self._source(pinned, variants).withdrawn)
        yield from (malicious(each) for each in candidate.brought if each.is_malware)
        policy = VersionPolicy.of(pinned.name, pinned.dependency, active_holds(self.project))
        if restriction := policy.restriction(value):
            yield restricted(restriction)
        moving = list(dict.fromkeys(move.variant for move in self._moves(variants, group, value)))
        yield from (ranges.ceiling(pinned, variant, value) for variant in moving)
        for variant in moving:
            faults = availability(self.project, pinned, variant, value).faults
            yield from (say.lacking(pinned.title(variant), fault) for fault in faults)
        yield pinned.uninstallable(moving, value)
        yield self.objection(moving, value)

    def _moves(self, variants: Sequence[str], group: Sequence[Assessment], target: Value) -> list[Move]:
        """Moves what is below the target. Of a variant with several versions, only the affected ones."""
        pinned, moves = self.pinned, []
        for variant in variants:
            values = pinned.values(variant)
            lower = [each for each in values if not goes_down(pinned, each, target)]
            starts: list[str | None] = [None] if lower or not values else []
            if len(values) > 1:
                affected = (each for each in lower if any(each.is_same_as(e.holding.value) for e in group))
                starts = [each.tag or each.sha or each.version for each in affected]
            moves += [Move(pinned.name, variant, target, each, chosen=True, security=True) for each in starts]
        return moves


def detached_obstacles(
    affected: Sequence[Assessment], wanted: Callable[[Advisory], bool]
) -> Iterator[Obstacle]:
    """A lock's git entry is never moved: a release from the registry would be another package."""
    for each in affected:
        if each.holding.is_detached:
            yield Obstacle(list(filter(wanted, each.advisories)), say.detached(each.holding.variant))


def _why_no_fix(advisory: Advisory, group: Sequence[Assessment], candidates: Sequence[_Candidate]) -> str:
    """Says that there is no fix only if every later release was looked up, and the records name none."""
    if unsure := [each for each in candidates if each.doubt]:
        return say.not_looked_up([str(value_of(each.release)) for each in unsure], str(unsure[0].doubt))
    named = (first_fixed(advisory, subject) for each in group for subject in each.subjects)
    version = next(filter(None, named), None)
    return say.not_offered(version) if version else say.no_fix()
