"""A cherry-pick's description, its conflicts and its wait for a landing."""

from collections.abc import Sequence

from bot.core.markdown import bullets, code, codes, paragraphs, plain
from bot.dependencies.rules.moves import Move

_MOST_FILES = 30


def picked_from(sha: str) -> str:
    return f"(cherry picked from commit {sha})"


def description(
    name: str, branch: str, opening: Sequence[str], moves: Sequence[Move], shas: Sequence[str]
) -> str:
    """Words a cherry-pick's description. It ends in the `-x` lines, so that a squash merge keeps them."""
    moved = dict.fromkeys(f"{code(move.name)} goes to {code(move.target)}" for move in moves)
    again = f"The bump was made again on the branch's own pins, frozen ones apart: {'; '.join(moved)}."
    return paragraphs(
        f"Cherry-picks {name} onto {code(branch)}.",
        *opening,
        again if moves else None,
        "\n".join(map(picked_from, shas)),
    )


def already_there(name: str, branch: str) -> str:
    return f"{name} is already on {code(branch)}."


def since_reverted(default: str, revert: str, command: str) -> str:
    return (
        f"It has since been **reverted** on {code(default)}, by {revert[:12]}. "
        f"To take it off the branch too, use {code(command)}."
    )


def conflict(branch: str, paths: Sequence[str], lacking: Sequence[tuple[str, str]], by_hand: str) -> str:
    earlier = paragraphs(
        f"{code(branch)} lacks these earlier changes to them:",
        bullets(f"{name} {plain(title)}" for name, title in lacking),
    )
    return paragraphs(
        "I opened nothing, since these files conflict:",
        bullets(map(code, paths), _MOST_FILES),
        earlier if lacking else None,
        f"{'Pick those first or along with it, or resolve' if lacking else 'Resolve'} it by hand: "
        f"run {code(by_hand)} on {code(branch)} and open a PR.",
    )


def pins_stuck(branch: str) -> str:
    return (
        f"I opened nothing. If the pins are in other places on {code(branch)}, "
        "declare them in that branch's own `.github/relbot.yaml`."
    )


def not_landed(name: str, default: str) -> str:
    return f"{name} has not landed on {code(default)}, and only a landed change can be picked."


def only_one_waits(name: str) -> str:
    return f"{name} has not landed, and a pick of several changes cannot wait. Ask again once it has."


def onto(branch: str, message: str) -> str:
    return paragraphs(f"**Onto {code(branch)}**", message)


def cannot_wait(name: str) -> str:
    return f"{name} has not landed, and only the relbot service can wait for that. Ask again once it has."


def will_wait(name: str, branch: str, *, is_plan: bool) -> str:
    return f"{'Dry run: I would' if is_plan else 'I will'} pick {name} onto {code(branch)} once it lands."


def objections(reasons: Sequence[str]) -> str | None:
    return paragraphs("As things stand I would refuse it then:", bullets(reasons)) if reasons else None


def waiting(picks: Sequence[tuple[str, str]], prefix: str) -> str:
    """Lists the picks that are waiting. `picks` are branches, and who asked for each."""
    if not picks:
        return "No cherry-pick is waiting for this PR."
    return paragraphs(
        "Once this lands I will cherry-pick it onto:",
        bullets(f"{code(branch)}, for {code(by)}" for branch, by in picks),
        f"To call one off: {code(f'{prefix} cherry-pick --onto BRANCH --cancel')}",
    )


def cancelled(name: str, branch: str, *, was_waiting: bool) -> str:
    if was_waiting:
        return f"I will not pick {name} onto {code(branch)}."
    return f"No pick of {name} onto {code(branch)} was waiting."


def answer(by: str | None, branch: str, *parts: str | None) -> str:
    return paragraphs(f"{f'@{by} ' if by else ''}About the cherry-pick onto {code(branch)}:", *parts)


def override_lapsed() -> str:
    return "The PR changed after the override was given, so I judged it without."


def labelled_for(labels: Sequence[str], login: str) -> str:
    return f"I applied {codes(labels)} for {code(login)}."


def label_from_bot(label: str, prefix: str) -> str:
    return (
        f"I cannot tell on whose authority I applied {code(label)}. "
        f"Apply it yourself, or ask with {code(f'{prefix} cherry-pick --onto BRANCH')}."
    )
