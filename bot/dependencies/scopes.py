"""Keeps apart the sub-projects that hold different versions of one dependency."""

from collections import defaultdict
from collections.abc import Sequence

from bot.core.errors import Refused
from bot.core.markdown import bullets, code, codes, paragraphs
from bot.dependencies.pinned import Pinned
from bot.dependencies.rules.moves import BumpRequest


def by_scope(pinned: Pinned, variants: Sequence[str]) -> dict[str, list[str]]:
    """The variants by sub-project. Those of the top project, and all that are declared, are under ""."""
    scopes = defaultdict(list)
    for name in variants:
        pins = pinned.dependency.all_variants[name].pins
        scopes[(pins[0].scope or "") if pins else ""].append(name)
    return scopes


def meant(pinned: Pinned, variants: Sequence[str], request: BumpRequest) -> tuple[list[str], list[str]]:
    """The variants that a request means, and a warning for each sub-project that stays."""
    scopes = by_scope(pinned, variants)
    if len(scopes) <= 1 or request.variants or request.every:
        return list(variants), []
    held = {
        scope: [value for name in names for value in pinned.values(name, ask_upstream=False)]
        for scope, names in scopes.items()
    }
    if typed := request.only_from:
        wanted = [scope for scope, values in held.items() if any(each.is_named(typed) for each in values)]
        return [name for scope in wanted or scopes for name in scopes[scope]], []
    if not (request.version or request.ref):
        return list(variants), []  # each goes to its own newest

    def described(scope: str) -> str:
        paths = sorted({place.path for name in scopes[scope] for place in pinned.places_of(name)})
        return f"{codes(dict.fromkeys(map(str, held[scope])))} in {codes(paths)}"

    if "" not in scopes:
        raise Refused(
            paragraphs(
                f"Separate parts of the repository hold different versions of {code(pinned.name)}:",
                bullets(map(described, scopes)),
                "Which do you mean? Add `--from VERSION` for one of them, or `--all`.",
            )
        )
    advice = "stays, since it is a separate part of the repository. `--all` moves it too."
    return scopes[""], [f"{code(pinned.name)} {described(scope)} {advice}" for scope in scopes if scope]
