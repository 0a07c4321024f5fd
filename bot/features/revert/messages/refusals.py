"""Why a revert was not made, and what to do instead."""

import shlex
from collections.abc import Sequence

from bot.core.markdown import block, bullets, code, codes, paragraphs, series
from bot.features.revert.messages.revert import commit_name
from bot.forge.records import PullRequest
from bot.versions.values import Value, distinct


def never_landed(change: str, pull: PullRequest | None, *, is_pull: bool) -> str:
    if not is_pull:
        return f"{code(change)} has not landed: it is on neither the default branch nor a release branch."
    if pull is None:
        return (
            f"{change} has not landed: no commit names it as its pull request. "
            "If it landed by a rebase, which leaves no number, give the commit's SHA."
        )
    if pull.merged:
        return f"{change} was merged into {code(pull.base)}, but no branch that I look at holds it now."
    return f"{change} has not landed, so there is nothing to revert." + (" Close it instead." * pull.open)


def not_on_branch(change: str, branch: str, landed_on: str) -> str:
    return f"{change} landed on {code(landed_on)}, and {code(branch)} does not hold it."


def scattered(change: str, branch: str, shas: Sequence[str]) -> str:
    return (
        f"{change} reached {code(branch)} in pieces, with other commits between them. "
        f"Revert each by its SHA, in this order: {codes(sha[:12] for sha in reversed(shas))}."
    )


def never_moved(name: str, branch: str) -> str:
    return f"I found no change to the pins of {code(name)} on {code(branch)}, so there is nothing to revert."


def did_not_move(change: str, name: str, others: Sequence[str]) -> str:
    return f"{change} did not move {code(name)}." + (f" It moved {codes(others)}." if others else "")


def moved_again(
    change: str, name: str, values: Sequence[Value], movers: Sequence[str], commands: Sequence[str]
) -> str:
    where = f", in {series(movers)}" if movers else ""
    return paragraphs(
        f"I did not revert {change}: {code(name)} has moved again since, "
        f"to {codes(distinct(values))}{where}. Revert the later change first"
        + (", or go straight back with:" if commands else "."),
        block("\n".join(commands)) if commands else None,
    )


def unavailable(change: str, faults: Sequence[str], prefix: str) -> str:
    return paragraphs(
        f"I did not revert {change}, because it would restore a version that cannot be installed:",
        bullets(faults, most=20),
        f"Move to one that can be, with {code(f'{prefix} bump NAME VERSION')}.",
    )


def by_hand(change: str, start: str, shas: Sequence[str], *, is_merge: bool) -> str:
    return "\n".join(
        [
            *(["git fetch origin"] if start.startswith("origin/") else []),
            f"git switch --no-track -c revert-{change.lstrip('#')} {shlex.quote(start)}",
            f"git revert {'-m 1 ' * is_merge}{' '.join(shas)}",
            "# mend the conflicts and `git add` the files, then:",
            "git revert --continue",
        ]
    )


def conflict(
    change: str, paths: Sequence[str], later: Sequence[tuple[str, str]], most: int, commands: str
) -> str:
    commits = [commit_name(sha, subject, None) for sha, subject in later[:most]]
    return paragraphs(
        f"I did not revert {change}: it conflicts with later changes in",
        bullets(map(code, paths), most=50),
        "Since it landed, they were changed by" if commits else None,
        bullets([*commits, *(["and others"] if len(later) > most else [])]),
        "To revert it by hand:",
        block(commands, "sh"),
    )
