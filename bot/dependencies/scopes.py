"""Keeps apart the sub-projects that hold different versions of one dependency."""

import shlex
from collections import defaultdict
from collections.abc import Sequence

from bot.core.errors import Refused
from bot.core.markdown import bullets, code, codes, paragraphs
from bot.dependencies.direction import goes_down
from bot.dependencies.pinned import Pinned
from bot.dependencies.rules.moves import BumpRequest
from bot.versions.values import Value


def by_scope(pinned: Pinned, variants: Sequence[str]) -> dict[str, list[str]]:
    """The variants by sub-project. Those of the top project, and all that are declared, are under ""."""
    scopes = defaultdict(list)
    for name in variants:
        pins = pinned.dependency.all_variants[name].pins
        scopes[(pins[0].scope or "") if pins else ""].append(name)
    return scopes


def meant(pinned: Pinned, variants: Sequence[str], request: BumpRequest) -> tuple[list[str], list[str]]:
    """The variants that a request means, and a warning for each sub-project that stays.

    A sub-project goes along if it holds only what the top project holds, or with `--all`. It never goes
    down while another part goes up.
    """
    scopes = by_scope(pinned, variants)
    if len(scopes) <= 1 or request.variants:
        return list(variants), []
    held = {
        scope: [value for name in names for value in pinned.values(name, ask_upstream=False)]
        for scope, names in scopes.items()
    }
    if (typed := request.only_from) and not request.every:
        wanted = [scope for scope, names in scopes.items() if pinned.has_written(typed, names)]
        return [name for scope in wanted or scopes for name in scopes[scope]], []
    if typed or not (request.version or request.ref):
        return list(variants), []  # each goes to its own newest

    every = {str(value) for values in held.values() for value in values}
    if "" not in scopes and all(f"{max(every, key=len)}.".startswith(f"{each}.") for each in every):
        return list(variants), []  # `3.11` beside `3.11.4` is no other version

    def described(scope: str) -> str:
        paths = sorted({place.path for name in scopes[scope] for place in pinned.places_of(name)})
        return f"{codes(dict.fromkeys(map(str, held[scope])))} in {codes(paths)}"

    if "" not in scopes and not request.every:
        raise Refused(
            paragraphs(
                f"Separate parts of the repository hold different versions of {code(pinned.name)}:",
                bullets(map(described, scopes)),
                "Which do you mean? Add `--from VERSION` for one of them, or `--all`.",
            )
        )
    target = Value(request.version)
    higher = {scope for scope in scopes if all(goes_down(pinned, each, target) for each in held[scope])}
    going = [scope for scope in scopes if request.every or set(held[scope]) <= set(held[""])]
    if not higher.issuperset(going):
        going = [scope for scope in going if scope not in higher]

    def warning(scope: str) -> str:
        words = [request.version] if request.version else []
        words += ["--ref", request.ref] if request.ref else []
        words += [word for name in scopes[scope] for word in ("--variant", name)]
        why = f"above {code(target)}" if scope in higher else "a separate part of the repository"
        command = code(shlex.join(["bump", pinned.name, *words]))
        return f"{code(pinned.name)} {described(scope)} stays, since it is {why}. {command} moves it."

    staying = [scope for scope in scopes if scope not in going]
    return [name for scope in going for name in scopes[scope]], list(map(warning, staying))
