"""From a clone to the text of its first configuration."""

from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from tempfile import TemporaryDirectory

from bot.core.errors import Invalid
from bot.discovery.scanning import scan_tree
from bot.features.init import grouping, upstreams, writer
from bot.git import Clone
from bot.pins.mentions import Mention, Unplaced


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
    with TemporaryDirectory() as folder:
        found = scan_tree(clone, head, Path(folder))

    progress("Asking upstreams for their tags")
    seen = [each for each in found if isinstance(each, Mention)]
    seen = upstreams.with_upstream_facts(seen, clone.work_tree, offline)
    proposals = grouping.propose(grouping.group(seen))
    placed = {each.location for proposal in proposals for each in proposal.mentions}
    return Draft(
        proposals,
        [each for each in found if isinstance(each, Unplaced) and each.location not in placed],
    )
