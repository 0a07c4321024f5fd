"""Finds the revert that a person's bump would undo."""

from bot.context import Project
from bot.dependencies.pin_history import pin_history, rollback
from bot.dependencies.pinned import Pinned, read_pins
from bot.dependencies.rules.moves import AppliedMove
from bot.dependencies.rules.rollbacks import Transition
from bot.dependencies.searched import pins_of_change

_MOST_STEPS = 10


def undone_by(
    project: Project, base: str, pinned: Pinned, step: AppliedMove, edited: str
) -> Transition | None:
    """The roll-back of the move's target or, for an untagged commit, of a commit that it brings back."""
    variants, target, upstream = [step.move.variant], step.move.target, pinned.upstream
    if not pinned.places:  # only a search knows it, so the edited lines stand in for its pins
        name, tip = pinned.name, project.tip(base)
        found = pins_of_change(project, tip, edited, name, target.version or str(target.sha))
        dependency = pinned.dependency.model_copy(update={"pins": tuple(found), "variants": {}})
        pinned = read_pins(project, tip, {name: dependency})[name]
    if exact := rollback(project, base, pinned, variants, target):
        return exact
    if not (upstream and target.sha) or (target.version and not target.past_tag):
        return None
    history = [each for each in pin_history(project, base, pinned) if each.variant in variants]
    for left in dict.fromkeys(each.old for each in history[:_MOST_STEPS]):
        if (
            left.sha
            and not any(now.sha and upstream.is_ancestor(left.sha, now.sha) for now in step.old)
            and upstream.is_ancestor(left.sha, target.sha)
            and (earlier := rollback(project, base, pinned, variants, left))
        ):
            return earlier
    return None
