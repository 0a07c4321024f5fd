"""How far a change moves each dependency, measured from what the release branch pins."""

from contextlib import suppress
from dataclasses import astuple, replace

from bot.bumping.upstream_notes import upstream_ref
from bot.context import Project
from bot.core.errors import Failed, Outage, RelbotError
from bot.dependencies.availability import usable
from bot.dependencies.pinned import Pinned
from bot.features.release.candidates import Candidate
from bot.features.release.rules.eligibility import DependencyStep, minor_series
from bot.features.release.transplant import by_dependency, changed_pins, counterparts, pinned_values, pins_on
from bot.versions.releases import Size


def dependency_steps(project: Project, candidate: Candidate, branch: str) -> list[DependencyStep]:
    changes = changed_pins(project, candidate.home, branch, candidate.before, candidate.after)
    tip = project.git.branch(branch)
    read = pins_on(project, branch, tip, changes) if tip else {}
    steps: list[DependencyStep] = []
    for name, own in by_dependency(changes).items():
        matched = counterparts(own, read[name]) if tip else {}
        if candidate.home == branch:  # it is merged as it stands, so no other variant goes along
            matched = {variant: change for variant, change in matched.items() if variant == change.variant}
        spans: dict[tuple[str, str], DependencyStep] = {}
        for variant, change in matched.items():
            held = pinned_values(read[name], variant)
            # Where the branch's files have several versions, those that the change leaves are no step.
            moved = [each for each in held if any(map(each.is_same_as, change.old))]
            for old in moved if moved and candidate.home == branch else held:
                spans |= {(str(old), str(new)): DependencyStep(name, old, new) for new in change.new}
        steps += [_measured(project, read[name], step) for step in spans.values()]
        if not spans:
            steps.append(DependencyStep(name, None, own[0].new[-1]))
    return steps


def _measured(project: Project, pinned: Pinned, step: DependencyStep) -> DependencyStep:
    if step.version_step:
        takes_commit = any(pinned.written(match).sha for place in pinned.places for match in place.matches)
        step = replace(step, smaller=_smaller(project, pinned, step), takes_commit=takes_commit)
    upstream = pinned.upstream
    if upstream is None or step.old is None or step.is_still:
        return step
    try:
        old, new = upstream_ref(upstream, step.old), upstream_ref(upstream, step.new)
        if old and new:
            return replace(step, upstream=Size(*astuple(upstream.compare(old, new).diffstat)))
        return replace(step, unmeasured=f"upstream has no tag for {step.new if old else step.old}")
    except Failed as error:
        return replace(step, unmeasured="upstream cannot be reached", is_outage=isinstance(error, Outage))
    except RelbotError:
        return replace(step, unmeasured="one of them is on no branch or tag upstream")


def _smaller(project: Project, pinned: Pinned, step: DependencyStep) -> str | None:
    held = step.old.version if step.old else None
    with suppress(Failed):
        if held and pinned.dependency.source:
            offered = [release.version for release in usable(project.sources.get(pinned.dependency.source))]
            newer = [each for each in offered if pinned.scheme.is_lower(held, each)]
            return next((each for each in reversed(newer) if minor_series(each) == minor_series(held)), None)
    return None
