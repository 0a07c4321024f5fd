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


def lacks(source: str, version: str, nearest: Sequence[str]) -> str:
    others = f" The nearest {'is' if len(nearest) == 1 else 'are'} {codes(nearest)}." if nearest else ""
    return f"{code(source)} has no {code(version)}.{others}"


def unreachable(source: str, ref: str) -> str:
    return f"{code(ref)} is on no branch or tag of {code(source)}."


def yanked(source: str, version: str, reason: str) -> str:
    return f"{code(source)} {code(version)} was yanked: {plain(reason).rstrip('.') or 'no reason was given'}."


def restricted(restriction: Hold | NotAllowed) -> str:
    """As in "2.28.3 is ..."."""
    if isinstance(restriction, Hold):
        return held(restriction)
    return f"outside `allowed` ({code(restriction.allowed)})."


def held(hold: Hold) -> str:
    """Words a hold, to follow "2.28.3 is"."""
    until = f" until {hold.until}" if hold.until else ""
    return f"held by {code(hold.by)}{until}: {plain(hold.reason)}"
