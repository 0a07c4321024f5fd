"""What a source has, and lacks."""

from collections.abc import Sequence

from bot.core.markdown import code, codes, plain
from bot.dependencies.rules.holds import Hold
from bot.dependencies.rules.policy import NotAllowed


def has(source: str, version: str) -> str:
    return f"{code(source)} has {code(version)}."


def has_commit(source: str, tag: str | None, sha: str | None) -> str:
    if tag:
        return f"{code(source)} has the tag {code(tag)}" + (f", at {code(sha[:12])}." if sha else ".")
    return f"{code(str(sha)[:12])} is on a branch or tag of {code(source)}."


def has_branch(source: str, branch: str) -> str:
    return f"{code(source)} has the branch {code(branch)}."


def moved_tag(tag: str, tagged: str, pinned: str, pinned_release: str | None) -> str:
    which = f", which is {code(pinned_release)}" if pinned_release else ""
    return (
        f"The tag {code(tag)} is at {code(tagged[:12])}, not at the pinned {code(pinned[:12])}{which}. "
        "The tag has moved, or the comment is wrong. Find out why before you trust either."
    )


def other_release(sha: str, release: str, comment: str) -> str:
    return f"{code(sha[:12])} is {code(release)}, but its comment says {code(comment)}."


def past_tag(sha: str, tag: str) -> str:
    return f"{code(sha[:12])} is past the tag {code(tag)} of its comment, or that tag has moved back."


def why_yanked(reason: str, word: str) -> str:
    """As in "2.28.3 is ..."."""
    return f"{word}: {plain(reason).rstrip('.') or 'no reason was given'}"


def lacks(source: str, version: str, nearest: Sequence[str]) -> str:
    others = f" The nearest {'is' if len(nearest) == 1 else 'are'} {codes(nearest)}." if nearest else ""
    return f"{code(source)} has no {code(version)}.{others}"


def unreachable(source: str, ref: str) -> str:
    return f"{code(ref)} is on no branch or tag of {code(source)}."


def yanked(source: str, version: str, reason: str, word: str) -> str:
    return f"{code(source)} {code(version)} was {why_yanked(reason, word)}."


def restricted(restriction: Hold | NotAllowed) -> str:
    """As in "2.28.3 is ..."."""
    if isinstance(restriction, Hold):
        return held(restriction)
    return f"outside `allowed` ({code(restriction.allowed)})."


def held(hold: Hold) -> str:
    """Words a hold, to follow "2.28.3 is"."""
    until = f" until {hold.until}" if hold.until else ""
    return f"held by {code(hold.by)}{until}: {plain(hold.reason)}"
