"""What became of a proposed change."""

from collections.abc import Sequence

from bot.core.markdown import block, clip, code, codes, defuse, details, link, paragraphs, plain
from bot.core.model import Change, Request
from bot.dependencies.messages.pulls import reference
from bot.forge.records import PullRequest

_LONGEST_PREVIEW = 20_000


def _title(change: Change) -> str:
    return f"**{plain(change.title)}**"


def opened(change: Change, is_update: bool) -> str:
    return f"{'Updated' if is_update else 'Opened'} {link(f'#{change.number}', change.url)}: {_title(change)}"


def branched(change: Change, replaced: PullRequest | None) -> str:
    return f"{'Updated' if replaced else 'Created'} the branch {code(change.branch)}: {_title(change)}"


def planned(change: Change, pull: PullRequest | None, diff: str | None) -> str:
    action = f"update {reference(pull)}" if pull else f"propose {code(change.branch)} to {code(change.base)}"
    headline = f"Dry run: I would {action}: {_title(change)}"
    if diff is None:
        return headline
    return paragraphs(
        headline,
        f"Labels: {codes(change.labels)}" if change.labels else None,
        details("Description", change.body) if len(change.body) < _LONGEST_PREVIEW else None,
        block(clip(defuse(diff), _LONGEST_PREVIEW), "diff"),
    )


def already_open(change: Change, is_touched: bool) -> str:
    where = link(f"#{change.number}", change.url) if change.number else f"The branch {code(change.branch)}"
    aside = " Someone has pushed to it since, and I left it alone." if is_touched else ""
    return f"{where} already does that: {_title(change)}.{aside}"


def touched(branch: str, pull: PullRequest | None) -> str:
    if pull and pull.number:
        return (
            f"Someone has pushed to {reference(pull)}, so I left it alone. "
            "Change it by hand, or close it and ask again."
        )
    return (
        f"The branch {code(branch)} holds someone's commits, so I left it alone. Rename or delete it first."
    )


def retargeted(pull: PullRequest, base: str) -> str:
    return (
        f"The base of {reference(pull)} is now {code(pull.base)}, not {code(base)}. Close it and ask again."
    )


def reviewers_refused(name: str) -> str:
    return f"GitHub would not ask {code(name)} to review: it needs access to this repository."


def no_milestone(title: str) -> str:
    return f"I could not set the milestone {code(title)}. Does it exist?"


def ci_started(tags: Sequence[str]) -> str:
    return f"Started CI with {codes(tags)}."


def ci_needs_approval() -> str:
    return "Its ciflow jobs start once someone with write access approves it."


def attribution(request: Request, reason: str | None, unasked: str = "") -> str:
    """Who asked and why, for a PR's body."""
    requested = link("Requested", request.comment.url if request.comment else None)
    asked = f"{requested} by @{request.actor}." if request.actor else unasked
    return f"{asked} Reason: {plain(reason)}".strip() if reason else asked


def unsigned(base: str, *, is_required: bool) -> str:
    why = (
        f"{code(base)} requires signed commits, so my PRs cannot merge until someone signs their commits."
        if is_required
        else "`commit.sign` is on, but my commits are unsigned."
    )
    return f"{why} GitHub signs them only if relbot runs as a GitHub App, and it has a personal token."


def title_kept(proposed: str) -> str:
    return f"Someone changed the title, so I kept it. Mine would be **{plain(proposed)}**."
