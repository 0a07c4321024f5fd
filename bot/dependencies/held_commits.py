"""Keeps a held or rolled-back commit out of a branch source, with every commit that contains it."""

from collections.abc import Iterator, Sequence

from bot.context import Project
from bot.core.frozen import frozen
from bot.core.regexes import lazy_regex
from bot.dependencies.pin_history import pin_history
from bot.dependencies.pinned import Pinned
from bot.dependencies.rules.holds import Hold
from bot.dependencies.rules.rollbacks import Transition
from bot.git.reverts import find_undone, patches_after, read_patches, standing
from bot.sources.git import GitSource, is_sha

_MOST_SUSPECTS = 200  # dropped commits, whose reverts are sought by their effect
_REVERTS = lazy_regex(r"This reverts commit ([0-9a-f]{7,64})")


@frozen
class BadCommit:
    sha: str
    cause: Hold | Transition


def held_in(pinned: Pinned, holds: Sequence[Hold], sha: str) -> Iterator[BadCommit]:
    """Yields the held commits that this commit of a branch source contains, unless it has their reverts."""
    upstream = pinned.upstream
    if not (upstream and upstream.branch):
        return
    for hold in holds:
        if hold.is_on(pinned.name) and hold.specifier and is_sha(hold.specifier):
            held = upstream.commit(hold.specifier)
            if held and upstream.is_ancestor(held, sha) and held not in _reverted(upstream, held, sha):
                yield BadCommit(held, hold)


def rolled_back_in(
    project: Project, base: str, pinned: Pinned, variants: Sequence[str], sha: str
) -> Iterator[BadCommit]:
    """Yields the rolled-back commits that this commit contains, and that the pins have not taken since.

    Any commit that a roll-back dropped may be the culprit, so upstream's revert of any of them clears it.
    """
    upstream = pinned.upstream
    assert upstream is not None
    history = pin_history(project, base, pinned)
    for variant in variants:
        steps = [step for step in history if step.variant == variant and step.old.sha and step.new.sha]
        if not steps or not (start := upstream.commit(str(steps[0].new.sha))):
            continue
        ahead = _commits(upstream, start, sha)
        for step in steps:
            undone = next((each for each in ahead if each.startswith(str(step.old.sha))), None)
            if undone and upstream.is_ancestor(str(step.new.sha), undone):
                dropped = _commits(upstream, str(upstream.commit(str(step.new.sha))), undone)
                if _reverted(upstream, undone, sha, dropped).isdisjoint(dropped):
                    yield BadCommit(undone, step)


def last_before(upstream: GitSource, bad: str, tip: str) -> str | None:
    """The branch's own last commit that does not contain the bad one."""
    git = upstream.upstream.repository([bad, tip]).git
    containing = {bad, *git("rev-list", "--ancestry-path", f"{bad}..{tip}").text.split()}
    mainline = git("rev-list", "--first-parent", f"-{len(containing) + 1}", tip).text.split()
    return next((sha for sha in mainline if sha not in containing), None)


def _commits(upstream: GitSource, start: str, end: str) -> list[str]:
    return upstream.upstream.repository([start, end]).git("rev-list", f"{start}..{end}").text.split()


def _reverted(upstream: GitSource, start: str, end: str, earlier: Sequence[str] = ()) -> set[str]:
    """The commits that stand reverted at `end`, by a commit after `start`. A reverted revert is none."""
    git = upstream.upstream.repository([start, end])
    known = [start, *earlier]
    own = read_patches(git, "--no-walk", *known[:_MOST_SUSPECTS])
    undone = find_undone(git, [*patches_after(git, own, end), *own], among={patch.sha for patch in own})
    order = git.git("rev-list", "--topo-order", f"{start}..{end}").lines
    reverts = git.log("--fixed-strings", "--grep=This reverts commit", f"{start}..{end}")
    known += [*undone, *(commit.sha for commit in reverts)]
    for commit in reverts:
        named = tuple(_REVERTS.findall(commit.message))
        undone.setdefault(commit.sha, set()).update(sha for sha in known if sha.startswith(named))
    return set(standing(order, undone))
