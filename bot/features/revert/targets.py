"""From what someone typed, a change or a dependency's name, to the landing to revert."""

from dataclasses import replace

from bot.context import HostedContext, Project
from bot.core.errors import Refused
from bot.dependencies.pin_changes import MOST_PATHS, pin_changes
from bot.dependencies.pin_history import pin_history
from bot.dependencies.pinned import read_pins
from bot.features.revert.messages import refusals as say
from bot.forge.records import PullRequest
from bot.history.landed import ChangeRef, Landing, OwnName, find_landing, landing_of, pull_of, too_shallow
from bot.history.reverted import copy_on
from bot.history.rules import landings
from bot.pulls.pull_heads import fetch_head

_MOST_SINGLE_STEPS = 3
_MOST_CANDIDATES = 50


def landing_to_revert(project: Project, change: ChangeRef, base: str | None) -> Landing:
    """Finds the landing to revert.

    It looks on `base`; by default where it landed, or on a clone's current branch if that has a copy.
    """
    branch = base or (None if project.hosted else project.current_branch)
    tip = project.tip(branch) if branch else None
    landing = find_landing(project, change) or (find_landing(project, change, base) if base else None)
    if landing is None and (pull := pull_of(project, change.number)):
        landing = _pushed_copy(project, pull)
    if landing is None:
        pull = pull_of(project, change.number)
        raise Refused(say.never_landed(str(change), pull, is_pull=change.number is not None))
    if branch is None or tip is None or landing.branch == branch:
        return landing
    if copy := copy_on(project, landing, tip, branch):
        shas = [commit.sha for commit in copy.commits]
        if [commit.parents[0] for commit in copy.commits[1:]] != shas[:-1]:
            raise Refused(say.scattered(str(change), branch, shas))
        return replace(copy, pull=pull_of(project, copy.number))
    if base:
        raise Refused(say.not_on_branch(str(change), base, landing.branch))
    return landing


def _pushed_copy(project: Project, pull: PullRequest) -> Landing | None:
    """The commits on a PR's base that make exactly its change, where they were pushed with no word of it."""
    if pull.merged or not isinstance(project, HostedContext) or not project.git.branch(pull.base):
        return None
    fetch_head(project, pull)
    git, tip = project.git, project.tip(pull.base)
    fork_point = git.merge_base(tip, pull.head)
    paths = [change.path for change in git.changes(fork_point, pull.head)] if fork_point else []
    if not fork_point or not paths:
        return None
    touching = git.log(
        "--first-parent", f"-{_MOST_CANDIDATES}", f"{fork_point}..{tip}", paths=paths[:MOST_PATHS]
    )
    is_ours = OwnName(project)
    for position, first in enumerate(touching):
        if not first.parents:
            continue
        applied = git.merge(fork_point, first.parents[0], pull.head)
        last = next((each for each in touching[position::-1] if each.tree == applied.tree), None)
        if applied.conflicts or last is None:
            continue
        undone = git.merge(pull.head, last.sha, fork_point)
        if not undone.conflicts and undone.tree == git.commit(first.parents[0]).tree:  # they hold all of it
            commits = git.log("--first-parent", "--reverse", f"{first.parents[0]}..{last.sha}")
            if not any(landings.pull_number(each.message, is_ours) for each in commits):  # another PR's
                return replace(landing_of(project, pull.base, commits, pull.number), pull=pull)
    return None


def latest_change(project: Project, branch: str, name: str) -> Landing | None:
    """The landing that last moved this dependency's pins from one value to another."""
    declared = {name: project.config_on(branch).dependencies[name]}
    start = project.tip(branch)
    pinned = read_pins(project, start, declared)[name]
    if not pinned.places:
        pinned.require_sound(pinned.dependency.all_variants)
    paths = sorted({place.path for place in pinned.places})[:MOST_PATHS]
    for _ in range(_MOST_SINGLE_STEPS):  # most often it is one of the last, and history need not be walked
        touching = project.git.log("--first-parent", "-1", start, paths=paths)
        if not touching or not touching[0].parents:
            break
        sha, start = touching[0].sha, touching[0].parents[0]
        if any(
            each.old and each.new for each in pin_changes(project, start, sha, declared, ask_upstream=False)
        ):
            return landing_containing(project, branch, sha)
    if history := pin_history(project, branch, pinned):
        return landing_containing(project, branch, history[0].commit)
    if project.git.is_shallow():
        raise too_shallow(f"of `{name}`")
    return None


def landing_containing(project: Project, branch: str, sha: str) -> Landing:
    """The whole PR that a commit of this branch came with; failing that, the commit alone."""
    alone = find_landing(project, ChangeRef(sha=sha), branch)
    assert alone is not None
    if alone.number:
        numbers = [alone.number]
    else:
        numbers = [pull.number for pull in project.pulls_with_commit(sha) if pull.merged]
    wholes = (find_landing(project, ChangeRef(number), branch) for number in numbers)
    return next((whole for whole in wholes if whole and alone.commits[0] in whole.commits), alone)
