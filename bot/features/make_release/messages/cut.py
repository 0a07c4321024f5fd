"""What `release cut` says, in its reply, its tracker and its PRs."""

from collections.abc import Sequence

from bot.core.markdown import block, code, codes, count, link, paragraphs, plain, series
from bot.core.model import Change
from bot.forge.records import Issue, Milestone
from bot.versions.releases import ReleaseVersion, Series


def branch(name: str, commit: str, *, is_planned: bool) -> str:
    if is_planned:
        return f"Would create {code(name)} at {commit[:12]}."
    return f"{code(name)} is cut, and its tip is {commit[:12]}."


def tracking(milestone: Milestone, issue: Issue) -> str:
    return (
        f"Its milestone is {code(milestone.title)}, and its tracker is {link(f'#{issue.number}', issue.url)}."
    )


def tracking_planned(version: ReleaseVersion, milestone: Milestone | None, issue: Issue | None) -> str:
    if milestone and issue:
        return tracking(milestone, issue)
    wanted = {f"the milestone {code(version)}": milestone, "the tracker issue": issue}
    return f"Would open {series(name for name, found in wanted.items() if not found)}."


def not_on_a_clone(companions: Sequence[str]) -> str:
    uncut = f", and does not cut {codes(companions, 'or')}" if companions else ""
    return f"A clone has no milestone or tracker issue{uncut}."


def what_next(prefix: str, version: ReleaseVersion, name: str) -> str:
    return f"When {code(name)} is ready, {code(f'{prefix} release rc {version}')} tags a candidate."


def tracker(address: str, version: ReleaseVersion, name: str) -> str:
    return paragraphs(
        f"{version} will be released from {code(name)}. This issue lists its cherry-picks and candidates.",
        "To ask for a change to be in it, comment on that change's PR:",
        block(f"{address} cherry-pick --onto {name} -c regression --fixes ISSUE"),
    )


def release_only(version: ReleaseVersion, name: str) -> tuple[str, str]:
    """The title and description of the release branch's PR."""
    body = f"These edits make {code(name)} ready for {version}. They belong on that branch only."
    return f"Make the release-only changes for {version}", body


def next_version(version: str, name: str) -> tuple[str, str]:
    """The title and description of the default branch's PR."""
    return (
        f"Set the development version to {version}",
        f"{code(name)} is cut, so work here is for the next release.",
    )


def pull_planned(change: Change, paths: Sequence[str]) -> str:
    files = codes(paths) if len(paths) <= 5 else count(len(paths), "file")
    return f"Would propose **{plain(change.title)}** for {code(change.base)}, which edits {files}."


def exists_elsewhere(name: str, tip: str, start: str) -> str:
    return (
        f"{code(name)} exists, at {tip[:12]} and not at {code(start)}. I never move a release branch. "
        "To finish its cut, leave out `--from`."
    )


def nothing_to_patch(version: ReleaseVersion) -> str:
    return (
        f"No release of {version.major}.{version.minor} is tagged, so I cannot tell where {version} starts. "
        "Say where with `--from`."
    )


def is_behind(version: ReleaseVersion, newest: Series) -> str:
    return (
        f"{newest[0]}.{newest[1]} is cut already, so the default branch is past {version}. "
        "Say where it starts with `--from`."
    )
