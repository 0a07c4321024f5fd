"""From a clone to the text of its first configuration."""

from collections.abc import Callable
from dataclasses import dataclass

from bot.core.errors import Invalid
from bot.features.init import grouping, survey, upstreams, writer
from bot.features.init.formats import submodules
from bot.features.init.mentions import Mention, Unplaced
from bot.git import Clone
from bot.git.objects import GITLINK, SYMLINK


@dataclass(frozen=True)
class Draft:
    proposals: list[grouping.DraftDependency]
    unplaced: list[Unplaced]

    @property
    def text(self) -> str:
        return writer.write(self.proposals, self.leftovers)

    @property
    def leftovers(self) -> list[str]:
        return writer.summarise(self.unplaced)

    @property
    def example(self) -> str | None:
        """The dependency likeliest to make a good first bump."""
        sourced = [proposal for proposal in self.proposals if proposal.source]
        return min(sourced, key=_awkwardness).name if sourced else None


def _awkwardness(proposal: grouping.DraftDependency) -> tuple[bool, int]:
    """Ranks a dependency as an example, lowest best.

    A workflow's action is a poor example of what a project depends on.
    """
    return proposal.mentions[0].places[0].kind == "action", len(proposal.notes)


def draft(clone: Clone, *, offline: bool, progress: Callable[[str], None] = lambda _: None) -> Draft:
    """Drafts a configuration from the commit at HEAD, since that is what a bump reads."""
    head = clone.resolve("HEAD")
    if head is None:
        raise Invalid("There is no commit to scan. Commit your files, then run `relbot init` again.")
    progress("Looking for pins")
    entries = clone.entries(head, [""])
    gitlinks = {path: entry.oid for path, entry in entries.items() if entry.mode == GITLINK}
    wanted = {
        path: entry.oid
        for path, entry in entries.items()
        if entry.mode not in (GITLINK, SYMLINK) and survey.wants(path)
    }
    blobs = clone.blobs(clone.sizes(wanted.values()), survey.LARGEST_FILE)  # a stripped copy lacks some
    files = {path: blobs[oid] for path, oid in wanted.items() if oid in blobs}
    origin = clone.git("config", "remote.origin.url", accept=(0, 1)).text
    origin = origin or str(clone.work_tree or clone.git_dir)  # as git itself reads a relative URL
    gitmodules = (clone.read(head, ".gitmodules") or b"").decode("utf-8-sig", errors="replace")
    found = [*submodules.scan(gitmodules, gitlinks, origin), *survey.survey(files)]

    progress("Asking upstreams for their tags")
    seen = [each for each in found if isinstance(each, Mention)]
    seen = upstreams.with_upstream_facts(seen, clone.work_tree, offline)
    # Grouping first sheds the many echoes of nothing, which would be slow to confirm.
    checked = list(survey.confirmed((each for members in grouping.group(seen) for each in members), files))
    kept = [each for each in checked if isinstance(each, Mention)]
    proposals = grouping.propose(grouping.group(kept))
    placed = {each.location for proposal in proposals for each in proposal.mentions}
    return Draft(
        proposals,
        [each for each in (*found, *checked) if isinstance(each, Unplaced) and each.location not in placed],
    )
