"""Finds the pinned packages that must follow a move, and the versions that they must take."""

from collections import Counter
from collections.abc import Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from dataclasses import dataclass, field
from itertools import islice, takewhile

from bot.context import Project
from bot.core.errors import Failed, NoSuchPackage
from bot.core.markdown import code
from bot.core.once import Once
from bot.core.regexes import lazy_regex
from bot.dependencies.availability import availability
from bot.dependencies.choose import Objection, objection_to
from bot.dependencies.messages import availability as available
from bot.dependencies.ranges import ceiling
from bot.dependencies.resolve import resolve
from bot.dependencies.rules.holds import Hold
from bot.dependencies.rules.moves import BumpRequest, Move
from bot.dependencies.rules.policy import VersionPolicy
from bot.dependencies.together import packages
from bot.dependencies.together.packages import Package
from bot.versions.shapes import numbers
from bot.versions.values import Value

_MOST_TRIES = 60  # releases of one package whose requirements are read
_THREADS = 16
_EXACT = lazy_regex(r"={0,3}\d+\.\d[\w.-]*")


@dataclass
class Solution:
    """`conflict` says why a move cannot be made, as in "2.9.0 is ...". Sentences are Markdown."""

    followers: list[Move] = field(default_factory=list)
    warnings: list[str] = field(default_factory=list)
    conflict: tuple[Move, Package, str] | None = None


class Solver:
    """Solves for one branch's pins. Safe to share between threads.

    A follower of relbot's own choice must pass all that a choice must, and `objection`.
    """

    def __init__(
        self, project: Project, base: str, holds: Sequence[Hold], objection: Objection = lambda *_: None
    ) -> None:
        self._project, self._base, self._holds, self._objection = project, base, holds, objection
        self._once = Once()
        self._conflicts: Counter[str] = Counter()

    def objection(self, name: str, variants: Sequence[str], value: Value) -> str | None:
        """Objects to a version that the other pins cannot follow."""
        if reason := self._objection(name, variants, value):
            return reason
        if self._conflicts[name] >= _MOST_TRIES:
            return f"older than {_MOST_TRIES} releases that the other pins cannot follow"
        conflict = self.solve([Move(name, variant, value) for variant in variants]).conflict
        self._conflicts[name] += bool(conflict)
        return conflict[2] if conflict else None

    def followers(self, moves: Sequence[Move], preferred: Sequence[Move] = ()) -> list[Move] | None:
        """What must follow the moves. None if something cannot."""
        solution = self._once((tuple(moves), tuple(preferred)), lambda: self.solve(moves, preferred))
        return None if solution.conflict else solution.followers

    def solve(self, moves: Sequence[Move], preferred: Sequence[Move] = ()) -> Solution:
        """Adds what must follow the moves, and what must follow that. `preferred` targets are tried first."""
        solution = Solution()
        causes = {package: move for move in moves if move.target.version for package in self._moved_by(move)}
        versions = {package: str(move.target.version) for package, move in causes.items()}
        for package in (queue := list(causes)):
            cause = causes[package]
            for other in self._neighbours(package):
                if not (clash := self._new_clash(package, other, versions, solution)):
                    continue
                try:
                    target, why = (
                        (None, "") if other in versions else self._follow(other, versions, cause, preferred)
                    )
                except Failed as failure:
                    target, why = None, f"its source failed. {failure}".rstrip(".")
                if target:
                    versions[other], causes[other] = str(target.version), cause
                    move = Move(other.pinned.name, other.variant, target, chosen=cause.chosen, follows=True)
                    solution.followers.append(move)
                    queue.append(other)
                elif self._clash_now(package, other) or (cause.chosen and _is_named(other, moves)):
                    solution.warnings.append(f"These pins may not install together: {clash}.")
                else:
                    reason = f"held back by {code(other.pinned.name)}: {clash}" + (why and f", and {why}")
                    return Solution(conflict=(cause, other, reason))
        solution.warnings = list(dict.fromkeys([*solution.warnings, *self.doubts(moves)]))
        return solution

    def doubts(self, moves: Sequence[Move]) -> list[str]:
        """Warns of each move whose source does not tell what must follow it, where something might.

        A configuration that declares every pin has said itself what moves together.
        """
        if not self._project.config.discover:
            return []
        doubts = []
        for package, move in {package: each for each in moves for package in self._moved_by(each)}.items():
            version, near = move.target.version, packages.neighbours(package, self._packages())
            with suppress(Failed):
                if version and near and package.requires(version, package) is None:
                    doubts.append(
                        f"The index does not say what {code(move.name)} {code(version)} requires, so I "
                        "cannot tell whether another pin must move with it. Name such pins in the same bump."
                    )
        return list(dict.fromkeys(doubts))

    def _moved_by(self, move: Move) -> Iterator[Package]:
        dependencies = self._project.config_on(self._base).dependencies
        is_known = move.name in dependencies and not self._project.sources.is_offline
        for package in (
            self._packages() if is_known and packages.declares_requirements(dependencies[move.name]) else ()
        ):
            if (package.pinned.name, package.variant) == (move.name, move.variant):
                yield package

    def _packages(self) -> list[Package]:
        return self._once("packages", lambda: packages.read_packages(self._project, self._base))

    def _held(self, package: Package) -> list[str]:
        return self._once(("held", package), package.held)

    def _neighbours(self, package: Package) -> list[Package]:
        """The package's neighbours. What they require is fetched side by side."""

        def fetch(other: Package) -> None:
            with suppress(Failed):
                other.requires(self._held(other)[0], package)

        def find() -> list[Package]:
            found = packages.neighbours(package, self._packages())
            with ThreadPoolExecutor(_THREADS, "requirements") as pool:
                list(pool.map(lambda each: self._once(("fetched", each), lambda: fetch(each)), found))
            return found

        return self._once(("neighbours", package), find)

    def _new_clash(
        self, package: Package, other: Package, versions: dict[Package, str], solution: Solution
    ) -> str | None:
        """What keeps a package's new version from being installed with a neighbour.

        Pins in separate files count only if they fit today, and are declared or tied by an exact version.
        """
        try:
            theirs = [versions[other]] if other in versions else self._held(other)
            clash = _clash_with_all(package, versions[package], other, theirs)
            if not clash or packages.share_a_file(package, other):
                return clash
            ranges = [
                *(package.requires(versions[package], other) or ()),
                *(other.requires(theirs[0], package) or ()),
            ]
            is_tied = packages.are_declared(package, other) or any(map(_EXACT.fullmatch, ranges))
            return clash if is_tied and not self._clash_now(package, other) else None
        except NoSuchPackage:
            return None
        except Failed as failure:
            solution.warnings.append(f"I could not compare the requirements of every other pin. {failure}")
            return None

    def _clash_now(self, package: Package, other: Package) -> bool:
        held = islice(self._held(package), _MOST_TRIES)
        return all(_clash_with_all(package, version, other, self._held(other)) for version in held)

    def _follow(
        self, package: Package, versions: dict[Package, str], cause: Move, preferred: Sequence[Move]
    ) -> tuple[Value | None, str]:
        """The nearest version that fits all that has moved, at its newest patch; or why there is none."""
        if package.variant not in package.pinned.unfrozen:
            return None, "it is frozen"
        moved = [(each, versions[each]) for each in self._neighbours(package) if each in versions]

        def fits(version: str) -> bool:
            is_known = all(
                package.requires(version, other) is not None or not package.requires(package.version, other)
                for other, _ in moved
            )
            return is_known and not any(_clash(package, version, *each) for each in moved)

        wished = [
            m.target.version
            for m in preferred
            if (m.name, m.variant) == (package.pinned.name, package.variant)
        ]
        offered = [
            version
            for version in self._nearest_first(package, cause, [version for _, version in moved])
            if all(package.is_within(version, other.requires(theirs, package)) for other, theirs in moved)
        ]
        offered = [*(each for each in offered if each in wished), *offered[:_MOST_TRIES]]
        why = f"I found no release of {code(package.pinned.name)} that fits"
        for version in filter(fits, offered):
            series = [each for each in offered if numbers(each)[:2] == numbers(version)[:2]]
            patches = [] if version in wished else list(takewhile(fits, series[series.index(version) + 1 :]))
            for each in sorted([version, *patches], key=package.config.scheme.order, reverse=True):
                target = resolve(self._project, package.pinned, BumpRequest(package.pinned.name, each))
                if not (reason := self._why_not(package, target, cause)):
                    return target, ""
                why = f"{code(package.pinned.name)} {code(each)} is {reason}"
        return None, why

    def _nearest_first(self, package: Package, cause: Move, others: list[str]) -> list[str]:
        """The higher releases, lowest first. Only for a person's downgrade do the lower ones come before."""
        scheme = package.config.scheme
        takes_unstable = any(map(scheme.is_prerelease, [package.version, *others]))
        offered = [
            each.version
            for each in package.source.candidates(package.version)
            if each.yanked is None and (takes_unstable or not each.prerelease)
        ]
        higher = [each for each in offered if scheme.is_lower(package.version, each)]
        lower = [each for each in reversed(offered) if scheme.is_lower(each, package.version)]
        goes_down = any(
            scheme.is_lower(str(cause.target.version), each.version) for each in self._moved_by(cause)
        )
        return higher if not cause.chosen else lower + higher if goes_down else higher + lower

    def _why_not(self, package: Package, target: Value, cause: Move) -> str | None:
        pinned, variants = package.pinned, [package.variant]
        if not cause.chosen:
            return objection_to(
                self._project, self._base, pinned, variants, self._holds, self._objection, target
            )
        if restriction := VersionPolicy.of(pinned.name, pinned.dependency, self._holds).restriction(target):
            return available.restricted(restriction).rstrip(".")
        if faults := availability(self._project, pinned, package.variant, target).faults:
            return f"not available: {faults[0].rstrip('.')}"
        return ceiling(pinned, package.variant, target) or pinned.uninstallable(variants, target)


def _is_named(package: Package, moves: Sequence[Move]) -> bool:
    return any(
        move.chosen and (move.name, move.variant) == (package.pinned.name, package.variant) for move in moves
    )


def _clash(one: Package, ours: str, other: Package, theirs: str) -> str | None:
    """The requirement that keeps two releases apart."""
    for package, version, needed, held in ((other, theirs, one, ours), (one, ours, other, theirs)):
        if not needed.is_within(held, ranges := package.requires(version, needed)):
            requirement = f"{needed.name} {','.join(ranges or ())}"
            return f"{code(package.name)} {code(version)} requires {code(requirement)}"
    return None


def _clash_with_all(one: Package, ours: str, other: Package, theirs: list[str]) -> str | None:
    """The first clash, if a release clashes with each of the other's versions."""
    ranges = one.requires(ours, other)
    allowed = [each for each in theirs if other.is_within(each, ranges)][:_MOST_TRIES] or theirs[:1]
    return (
        _clash(one, ours, other, allowed[0])
        if all(_clash(one, ours, other, each) for each in allowed)
        else None
    )
