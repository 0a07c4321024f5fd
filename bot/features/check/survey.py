"""Finds where dependencies stand, asking their sources side by side. Writes nothing."""

import logging
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace

from bot.config import Dependency
from bot.context import Context
from bot.core.errors import Failed, RelbotError
from bot.core.markdown import clip
from bot.core.redact import redact
from bot.core.waiting import job_threads
from bot.dependencies import ranges
from bot.dependencies.availability import Availability, availability_as_written
from bot.dependencies.choose import Choice, Objection, choose, current_values, newer_than, would_change
from bot.dependencies.holds import active_holds
from bot.dependencies.lagging import LockedCopy, locked_copies
from bot.dependencies.locked import locked_versions
from bot.dependencies.pinned import Pinned, read_pins
from bot.dependencies.rules.holds import Hold
from bot.dependencies.rules.moves import Move
from bot.dependencies.tag_series import followed
from bot.features.check.rules.dependency_status import DependencyStatus, VariantStanding
from bot.grammar.messages import our_fault
from bot.sources.git import GitSource
from bot.versions.steps import STEPS, Step

_THREADS = 32
_MOST_SKIPS = 20
_LONGEST_ERROR = 1000

_log = logging.getLogger("relbot")


def survey(
    ctx: Context, base: str, dependencies: Mapping[str, Dependency], objection: Objection = lambda *_: None
) -> dict[str, DependencyStatus]:
    """Finds where each dependency stands.

    What is wrong with one dependency is its `error`, and stops no other.

    `objection` is called from many threads.
    """
    standings = {}
    for name, dependency in dependencies.items():
        try:
            ctx.sources.git(dependency.source)  # a configured repository's token is fetched here
        except Failed as error:
            standings[name] = DependencyStatus(name, error=str(error))
    sound = {name: each for name, each in dependencies.items() if name not in standings}
    read = read_pins(ctx, ctx.tip(base), sound)
    surveyor = _Surveyor(ctx, base, active_holds(ctx), objection)
    pool = job_threads(_THREADS, "survey")
    try:
        standings |= zip(read, pool.map(surveyor.standing, read.values()), strict=True)
    finally:
        pool.shutdown(cancel_futures=True)
    return {name: standings[name] for name in dependencies}


def logged_fault(ctx: Context, subject: str) -> str:
    """Logs the exception being handled, and words it. A bug that one dependency meets must spare the rest."""
    _log.exception("unexpected fault in %s, on %s", ctx.request.id, subject)
    return our_fault(ctx.request.id)


def written(pinned: Pinned) -> tuple[str, ...]:
    texts = (f"{place.variant} {match.text}" for place in pinned.places for match in place.matches)
    return tuple(dict.fromkeys(texts))


@dataclass
class _Surveyor:
    """Surveys one dependency at a time, from any thread.

    Of the context it uses only what threads may share: the sources, and git on a tip already seen.
    """

    ctx: Context
    base: str
    holds: Sequence[Hold]
    objection: Objection

    def standing(self, pinned: Pinned) -> DependencyStatus:
        variants = tuple(
            VariantStanding(
                name,
                tuple(pinned.values(name, ask_upstream=False)),
                variant.frozen,
                bounds=(bounds := ranges.only_bounds(pinned, name)),
                locked=locked_versions(self.ctx, self.ctx.tip(self.base), pinned, name) if bounds else (),
            )
            for name, variant in pinned.dependency.all_variants.items()
            if variant.pins
        )
        holds = tuple(hold for hold in self.holds if hold.name.lower() == pinned.name.lower())
        standing = DependencyStatus(pinned.name, variants, holds=holds, written=written(pinned))
        errors = [problem.message for problem in pinned.problems]
        try:
            if pinned.dependency.source and self.ctx.sources.is_offline:
                standing = replace(standing, is_offline=True)
            elif pinned.dependency.source:
                copies = list(locked_copies(self.ctx, self.ctx.tip(self.base), pinned))
                standing = self._with_measures(pinned, standing, copies)
                if pinned.unfrozen and not any(each.variant in pinned.unfrozen for each in pinned.problems):
                    standing = self._with_choice(pinned, standing, copies)
        except RelbotError as error:
            if pinned.unfrozen:
                errors.append(str(error))
            else:  # nothing depends on the source of what never moves
                standing = replace(standing, warnings=(redact(str(error)),))
        except Exception:
            errors.append(logged_fault(self.ctx, pinned.name))
        return replace(standing, error=clip(redact(" ".join(errors)), _LONGEST_ERROR) or None)

    def _with_measures(
        self, pinned: Pinned, standing: DependencyStatus, copies: Sequence[LockedCopy]
    ) -> DependencyStatus:
        """Measures each variant, once for each series of tags that it pins."""
        every = followed(self.ctx, self.base, pinned)
        measured: list[VariantStanding] = []
        warnings: list[str] = []
        for variant in standing.variants:
            for series in [each for each in every if each.places_of(variant.name)] or every[:1]:
                row = self._measured(series, variant)
                for copy in (each for each in copies if variant.name in each.variants):
                    lag = len(newer_than(self.ctx, copy.pinned, copy.path))
                    row = replace(row, behind=max(row.behind, lag))
                answers = list(self._verified(series, row))
                measured.append(replace(row, yanked=any(each.yanked is not None for each in answers)))
                warnings += [line for answer in answers for line in (*answer.faults, *answer.warnings)]
        return replace(standing, variants=tuple(measured), warnings=tuple(dict.fromkeys(warnings)))

    def _measured(self, pinned: Pinned, variant: VariantStanding) -> VariantStanding:
        values = current_values(self.ctx, pinned, variant.name)
        if not values:
            return variant
        newer = newer_than(self.ctx, pinned, variant.name)
        newest = newer[0] if newer else values[-1]
        newer = [value for value in newer if would_change(pinned, variant.name, value)]
        variant = replace(variant, pinned=tuple(values), newest=newest, behind=len(newer))
        upstream = pinned.upstream
        if not (upstream and upstream.branch and newer):
            return variant
        gaps = [_commits_between(upstream, value.sha, str(newest.sha)) for value in values if value.sha]
        return replace(variant, behind=max(gaps), unit="commit")

    def _verified(self, pinned: Pinned, variant: VariantStanding) -> Iterator[Availability]:
        """Asks whether what is pinned has since been yanked, has moved or has vanished."""
        for value in variant.pinned:
            try:
                yield availability_as_written(self.ctx, pinned, variant.name, value)
            except Failed as error:
                if not variant.frozen:
                    raise
                yield Availability(warnings=[redact(str(error))])

    def _with_choice(
        self, pinned: Pinned, standing: DependencyStatus, copies: Sequence[LockedCopy]
    ) -> DependencyStatus:
        choices: list[Choice] = []

        def chosen(steps: Sequence[Step]) -> tuple[Move, ...]:
            """The moves of the pins, and of each lock that those would leave behind."""
            own = choose(self.ctx, self.base, pinned, pinned.unfrozen, self.holds, self.objection, steps)
            choices.extend(own)
            moves = _moves(pinned, own)
            for copy in copies:
                if not any(move.variant in copy.variants and not copy.admits(move.target) for move in moves):
                    own = copy.choices(self.ctx, self.base, self.holds, self.objection, steps)
                    choices.extend(own)
                    moves += tuple(copy.move_to(each.target) for each in own if each.target)
            return moves

        apart: dict[str, tuple[Move, ...]] = {
            step: chosen([step]) for step in reversed(pinned.dependency.separate_steps)
        }
        ordinary = chosen([step for step in STEPS if step not in apart])
        skipped = dict.fromkeys((skip.value, skip.reason) for choice in choices for skip in choice.skipped)
        return replace(standing, moves=ordinary, separate_moves=apart, skipped=tuple(skipped)[:_MOST_SKIPS])


def _moves(pinned: Pinned, choices: Sequence[Choice]) -> tuple[Move, ...]:
    return tuple(
        Move(pinned.name, variant, choice.target)
        for choice in choices
        for variant in choice.variants
        if choice.target and would_change(pinned, variant, choice.target)
    )


def _commits_between(source: GitSource, pinned: str, tip: str) -> int:
    """Counts the commits from the pinned one to the tip: one, where the pinned commit has vanished."""
    start = source.commit(pinned)
    if start is None:
        return 1
    return int(source.upstream.repository([start, tip]).git("rev-list", "--count", f"{start}..{tip}").text)
