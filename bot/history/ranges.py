"""Searches the history between two commits: by a walk each time, or by one walk for many branches."""

from collections.abc import Iterable, Sequence

from bot.git import Commit, Repository
from bot.git.reverts import Patch, patches_after


class Ranges:
    def __init__(self, git: Repository) -> None:
        self._git = git

    def search(self, options: Sequence[str], tip: str, without: str | None = None) -> list[Commit]:
        """`git log OPTIONS WITHOUT..TIP`. The options may filter and sort, but not limit the count."""
        return self._git.log(*options, tip, *([f"^{without}"] if without else []))

    def patches_after(self, patch: Patch, tip: str) -> list[Patch]:
        """The later patches that could undo this one, newest first."""
        return patches_after(self._git, [patch], tip)

    def reaches(self, tip: str, commit: str) -> bool:
        return self._git.is_ancestor(commit, tip)


class SharedRanges(Ranges):
    """Searches many branches with one walk.

    Release branches share nearly all their history, so each search reads it once for all `tips`.

    Every commit that it is asked about must be a full SHA that one of them reaches.
    """

    def __init__(self, git: Repository, tips: Iterable[str]) -> None:
        super().__init__(git)
        self._tips = list(dict.fromkeys(tips))
        rows = [row.split() for row in git.git("rev-list", "--parents", *self._tips).text.splitlines()]
        self._index = {row[0]: at for at, row in enumerate(rows)}
        self._parents = [[self._index[parent] for parent in row[1:]] for row in rows]
        self._found: dict[tuple[str, ...], list[Commit]] = {}
        self._patches: dict[str, list[Patch]] = {}
        self._reached: dict[str, bytearray] = {}

    def search(self, options: Sequence[str], tip: str, without: str | None = None) -> list[Commit]:
        if (key := tuple(options)) not in self._found:
            self._found[key] = self._git.log(*options, *self._tips)
        within = (commit for commit in self._found[key] if self.reaches(tip, commit.sha))
        return [commit for commit in within if not (without and self.reaches(without, commit.sha))]

    def patches_after(self, patch: Patch, tip: str) -> list[Patch]:
        if patch.sha not in self._patches:
            holding = [each for each in self._tips if self.reaches(each, patch.sha)]
            self._patches[patch.sha] = patches_after(self._git, [patch], *holding)
        return [each for each in self._patches[patch.sha] if self.reaches(tip, each.sha)]

    def reaches(self, tip: str, commit: str) -> bool:
        if tip not in self._reached:
            self._reached[tip] = self._ancestors(tip)
        return bool(self._reached[tip][self._index[commit]])

    def _ancestors(self, tip: str) -> bytearray:
        commit = tip if tip in self._index else self._git.commit(tip).sha  # a tag of a tag
        reached, unvisited = bytearray(len(self._parents)), [self._index[commit]]
        while unvisited:
            if not reached[at := unvisited.pop()]:
                reached[at] = True
                unvisited += self._parents[at]
        return reached
