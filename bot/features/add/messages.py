"""The PR and the replies of `add`."""

from collections.abc import Mapping, Sequence

from bot.core.markdown import bullets, code, codes, count, defuse, one_line, paragraphs
from bot.features.add.formats import Added


def title(requirement: str, paths: Sequence[str], base: str | None) -> str:
    """Words the PR's title. `base` is given off the default branch."""
    where = paths[0] if len(paths) == 1 else count(len(paths), "file")
    return defuse(f"{f'[{base}] ' if base else ''}Add {requirement} to {where}")


def commit_message(subject: str, paths: Sequence[str], actor: str | None, reason: str | None) -> str:
    return paragraphs(
        subject,
        defuse(bullets(paths, fold=False)) if len(paths) > 1 else None,
        reason and defuse(f"Reason: {one_line(reason)}"),
        actor and f"Requested-by: {actor}",
    )


def description(asked: str, requirement: str, results: Mapping[str, Added], verified: str) -> str:
    places = (code(f"{path}:{added.line}") + _state(added) for path, added in results.items())
    return paragraphs(
        f"Adds {code(requirement)}.",
        asked,
        bullets(places),
        f"Verified on the index: {verified}",
        *(warning for added in results.values() for warning in added.warnings),
    )


def _state(added: Added) -> str:
    if added.limited:
        return f" listed it already, and now has {codes(entry.text for entry in added.limited)}"
    return " already has it" if added.already else ""


def already_there(requirement: str, results: Mapping[str, Added]) -> str:
    places = codes(f"{path}:{added.line}" for path, added in results.items())
    return f"{code(requirement)} is already in {places}."


def no_release(package: str, specifier: str | None, known: Sequence[str]) -> str:
    if not known:
        return f"{code(package)} has only pre-releases or yanked releases. Name the version that you want."
    span = f"They run from {code(known[0])} to {code(known[-1])}."
    return f"No release of {code(package)} fits {code(specifier)}. {span}"
