"""Replies to `hold` and `unhold`."""

from collections.abc import Sequence

from bot.core.markdown import bullets, code, codes, defuse, one_line, paragraphs, plain
from bot.dependencies.messages.pulls import reference
from bot.dependencies.rules.holds import Hold
from bot.forge.records import PullRequest
from bot.versions.values import Value


def _versions(name: str, specifier: str | None) -> str:
    return f"{code(name)} {code(specifier)}" if specifier else f"every version of {code(name)}"


def _terms(hold: Hold) -> str:
    until = f" until {hold.until}" if hold.until else ""
    return f"{_versions(hold.name, hold.specifier)}{until}: {plain(hold.reason)}"


def placed(hold: Hold, lift: str, *, dry_run: bool) -> str:
    if dry_run:
        return f"Dry run: I would hold {_terms(hold)}"
    return paragraphs(f"Holding {_terms(hold)}", f"To lift the hold: {code(lift)}")


def already_held(hold: Hold) -> str:
    return f"I already hold {_terms(hold)}"


def is_pinned_now(values: Sequence[Value], revert: str) -> str:
    return f"{codes(values)} is pinned now, and a hold moves no pin. To go back: {code(revert)}"


def is_proposed(pull: PullRequest, *, will_withdraw: bool) -> str:
    advice = "I will now update or close that." if will_withdraw else "Do not merge that."
    return f"A version that this holds is still proposed in {reference(pull)}. {advice}"


def share(branch: str) -> str:
    return f"The hold is on the local branch {code(branch)}. Push that to share it."


def lifted(holds: Sequence[Hold], *, dry_run: bool) -> str:
    verb = "Dry run: I would lift" if dry_run else "Lifted"
    terms = [f"{_terms(hold)} (by {code(hold.by)})" for hold in holds]
    if len(terms) == 1:
        return f"{verb} the hold on {terms[0]}"
    return paragraphs(f"{verb} the holds on:", bullets(terms))


def not_held(name: str, specifier: str | None, others: Sequence[Hold]) -> str:
    if not specifier or not others:
        return f"{code(name)} is not held."
    return paragraphs(
        f"There is no hold on exactly {_versions(name, specifier)}. There are holds on:",
        bullets(map(_terms, others)),
    )


def commit_message(verb: str, name: str, specifier: str | None, by: str, reason: str | None = None) -> str:
    subject = " ".join(filter(None, [verb, name, specifier]))
    return paragraphs(defuse(subject), reason and defuse(one_line(reason)), f"Requested-by: {by}")
