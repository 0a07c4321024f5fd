"""Decides which mentions are one dependency, and what it is called."""

import re
from collections import defaultdict
from collections.abc import Iterable

from bot.config.sources import KINDS
from bot.discovery.source_traits import has_commits, is_package
from bot.pins.mentions import Mention

_SOURCE_ORDER = tuple(KINDS)
_SUFFIXES = {"requirement": "pypi", "range": "pypi", "poetry": "pypi", "regex": "source", "key": "source"}


def group(mentions: Iterable[Mention]) -> dict[str, list[Mention]]:
    """Groups the mentions into dependencies, by name.

    They group first by upstream; then groups of one name join where they pin one version.
    """
    by_identity: dict[tuple[str, ...], list[Mention]] = defaultdict(list)
    for mention in mentions:
        by_identity[_identity(mention)].append(mention)
    by_name: dict[str, list[list[Mention]]] = defaultdict(list)
    for members in sorted(by_identity.values(), key=_joining_order):
        namesakes = by_name[_alias(members[0])]
        if joined := next((other for other in namesakes if _belong_together(other, members)), None):
            joined += members
        else:
            namesakes.append(members)
    groups = (_without_stray_echoes(members) for namesakes in by_name.values() for members in namesakes)
    return _named(list(filter(None, groups)))


def _joining_order(members: list[Mention]) -> int:
    """The order in which groups join.

    Pin files come before packages, since they are what ties a package to a submodule.
    """
    first = members[0]
    if first.upstream or first.image:
        return 0 if first.upstream and has_commits(first.upstream) else 2
    return 4 if first.is_echo else 3 if first.is_tool else 1


def _identity(mention: Mention) -> tuple[str, ...]:
    upstream, place = mention.upstream, mention.places[0]
    if mention.image:
        return "image", mention.image, mention.commit or ""
    if upstream is None:
        return "tool" if mention.is_tool else "none", _alias(mention), mention.pinned * mention.is_echo
    if not has_commits(upstream):
        return upstream.kind, mention.name
    # Two submodules of one upstream are at different commits on purpose.
    own = mention.location.path * (place.kind == "submodule")
    return "git", upstream.location.lower().removesuffix(".git"), own


def _alias(mention: Mention) -> str:
    return re.sub(r"^nvidia-", "", (_action(mention) or mention.name).lower().replace("_", "-"))


def _action(mention: Mention) -> str | None:
    place = mention.places[0]
    return dict(place.options)["name"] if place.kind == "action" else None


def _belong_together(ours: list[Mention], theirs: list[Mention]) -> bool:
    if _own_ecosystem(ours) or _own_ecosystem(theirs):
        return False
    known = {each.upstream.kind: each.upstream.location.lower() for each in ours if each.upstream}
    other = theirs[0].upstream
    if other and known.get(other.kind) not in (None, other.location.lower()):
        return False
    if {each.pinned for each in ours} & {each.pinned for each in theirs}:
        return True
    if theirs[0].is_tool:
        return "/" not in (ours[0].image or "")  # `acme/python` is not Python
    if other and is_package(other) and any(each.is_hook for each in ours):
        return True
    # A submodule's version may be unknown here; a pin file of its name is about it all the same.
    return {side[0].places[0].kind for side in (ours, theirs)} == {"submodule", "file"}


def _own_ecosystem(members: list[Mention]) -> str | None:
    """The kind of a source whose packages have nothing to do with their namesakes."""
    upstream = members[0].upstream
    return upstream.kind if upstream and KINDS[upstream.kind].own_names else None


def _without_stray_echoes(members: list[Mention]) -> list[Mention]:
    """Keeps the echoes of a surer mention. `NAME==V` needs none where nothing else pins the package."""
    sure = {each.pinned for each in members if not (each.is_echo or each.is_range)}
    sure = sure or {
        each.pinned for each in members if each.places[0].kind == "requirement" and "." in each.pinned
    }
    return [each for each in members if not each.is_echo or each.pinned in sure]


def lead_of(members: list[Mention]) -> Mention:
    """The mention that gives a dependency its source."""
    return min(members, key=lambda each: (_rank(each), each.is_guess, each.is_echo))


def _rank(mention: Mention) -> int:
    kind = mention.upstream.kind if mention.upstream else None
    return _SOURCE_ORDER.index(kind) if kind in _SOURCE_ORDER else len(_SOURCE_ORDER) + (kind is None)


def _named(groups: list[list[Mention]]) -> dict[str, list[Mention]]:
    named: dict[str, list[Mention]] = {}
    for members in sorted(
        groups, key=lambda members: (_name(members), bool(_own_ecosystem(members)), _rank(lead_of(members)))
    ):
        name, first = _name(members), members[0]
        kind = "image" if first.image else "hook" if first.is_hook else first.places[0].kind
        suffixed = f"{name}-{_own_ecosystem(members) or _SUFFIXES.get(kind, kind)}"
        numbered = (f"{suffixed}-{number}" for number in range(2, len(groups) + 2))
        named[next(one for each in ((name, suffixed), numbered) for one in each if one not in named)] = (
            members
        )
    return named


def _name(members: list[Mention]) -> str:
    lead = lead_of(members)
    if _own_ecosystem(members):
        return re.sub(r"[~+]|\.\.+|\.(?=lock(?:/|$))", "-", lead.name)  # which no branch's name may hold
    if lead.upstream and is_package(lead.upstream) and len({each.variant for each in members}) == 1:
        return lead.upstream.location
    if any(each.is_tool for each in members):
        return as_name(lead.name)
    return "/".join(map(as_name, (_action(lead) or lead.image or lead.name).split("/")))


def as_name(text: str) -> str:
    """Makes text fit to name a dependency or a variant, and so to be part of a branch's name."""
    name = re.sub(r"[^a-z0-9_.]+|\.\.+|\.(?=lock\W*$)", "-", text.lower()).strip("-.")
    return "dependency" if name in ("", "default") else name
