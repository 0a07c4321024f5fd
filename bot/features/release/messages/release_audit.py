"""The state of a release's milestone and branch."""

from collections.abc import Sequence
from typing import Literal, NamedTuple

from bot.core.markdown import bullets, code, count, paragraphs, plain
from bot.dependencies.messages.pulls import reference
from bot.forge.records import PullRequest
from bot.versions.releases import ReleaseVersion

_MOST_LISTED = 100


class PlannedPull(NamedTuple):
    """A PR in the milestone, with its open cherry-pick."""

    pull: PullRequest
    state: Literal["picked", "unpicked", "unlanded", "unmerged"]
    pick: PullRequest | None = None


class StalePick(NamedTuple):
    change: str
    title: str
    reverted_on: str
    revert: str


def _named(pull: PullRequest) -> str:
    return f"{reference(pull)} {plain(pull.title)}"


def unpicked(entry: PlannedPull) -> str:
    return _named(entry.pull) + (f": its pick, {reference(entry.pick)}, is open" if entry.pick else "")


def still_there(entry: StalePick) -> str:
    return (
        f"{entry.change} {plain(entry.title)}: reverted on {code(entry.reverted_on)} by {entry.revert[:12]}"
    )


def _listed(heading: str, lines: Sequence[str], advice: str | None = None) -> str | None:
    return paragraphs(f"**{heading}**", bullets(lines, _MOST_LISTED), advice) if lines else None


def audit(
    prefix: str,
    version: ReleaseVersion,
    branch: str,
    planned: Sequence[PlannedPull] | None,
    stale: Sequence[StalePick],
    has_milestones: bool,
) -> str:
    """Words a release's audit. `planned` is None where there is no milestone to read."""
    if planned is not None:
        milestone = _milestone(prefix, branch, planned)
    elif has_milestones:
        milestone = f"There is no milestone {code(version)}."
    else:
        milestone = "A clone has no milestones. To list the PRs not yet picked, pass `--repo OWNER/NAME`."
    reverted = _listed(
        f"Reverted, but still on {code(branch)}",
        list(map(still_there, stale)),
        f"To take one off: {code(f'{prefix} cherry-pick ITS_REVERT --onto {branch} -c release')}",
    )
    clean = f"{code(branch)} holds nothing that has been reverted on the default branch."
    return paragraphs(f"### Release {version}", milestone, reverted or clean)


def _milestone(prefix: str, branch: str, planned: Sequence[PlannedPull]) -> str:
    def having(state: str) -> list[PlannedPull]:
        return [entry for entry in planned if entry.state == state]

    landed = len(having("picked")) + len(having("unpicked"))
    return paragraphs(
        f"{code(branch)} has {len(having('picked'))} of the milestone's {count(landed, 'landed PR')}.",
        _listed(
            "Not yet picked",
            list(map(unpicked, having("unpicked"))),
            f"To pick one: {code(f'{prefix} cherry-pick N --onto {branch}')}",
        ),
        _listed("Not landed yet", [_named(entry.pull) for entry in having("unlanded")]),
        _listed(f"Open against {code(branch)}", [_named(entry.pull) for entry in having("unmerged")]),
    )
