"""Decides which mentions are one dependency, and what its source and variants are."""

import re
from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field, replace

from bot.core.markdown import series
from bot.pins import shapes
from bot.pins.mentions import DraftPin, DraftSource, Mention
from bot.versions import ordering

_SOURCE_ORDER = ("git", "pypi", "image")


@dataclass
class DraftVariant:
    pins: dict[DraftPin, list[str]] = field(default_factory=dict)  # with their paths
    requires: list[DraftSource] = field(default_factory=list)


@dataclass
class DraftDependency:
    """A dependency for the configuration. Its own pins are the variant None."""

    name: str
    source: DraftSource | None
    variants: dict[str | None, DraftVariant]
    mentions: Sequence[Mention]
    notes: list[str]

    @property
    def file_count(self) -> int:
        return len({mention.location.path for mention in self.mentions})

    @property
    def pinned(self) -> list[str]:
        return sorted({mention.pinned for mention in self.mentions}, key=ordering.order)


def group(mentions: Iterable[Mention]) -> list[list[Mention]]:
    """Groups the mentions into dependencies.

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
    groups = [members for namesakes in by_name.values() for members in namesakes]
    return list(filter(None, map(_without_stray_echoes, groups)))


def _joining_order(members: list[Mention]) -> int:
    """The order in which groups join.

    Pin files come before packages, since they are what ties a package to a submodule.
    """
    if members[0].upstream:
        return 0 if members[0].upstream.kind == "git" else 2
    return 3 if members[0].is_echo else 1


def _identity(mention: Mention) -> tuple[str, ...]:
    upstream, place = mention.upstream, mention.places[0]
    if place.kind == "image":
        return (
            "image",
            re.sub(r"^(docker\.io/)?(library/)?", "", dict(place.options)["name"]),
            mention.commit or "",
        )
    if upstream is None:
        return "none", _alias(mention), mention.pinned if mention.is_echo else ""
    if upstream.kind == "pypi":
        return "pypi", mention.name
    # Two submodules of one upstream are at different commits on purpose.
    return (
        "git",
        upstream.location.lower().removesuffix(".git"),
        mention.location.path * (place.kind == "submodule"),
    )


def _alias(mention: Mention) -> str:
    return re.sub(r"^nvidia-", "", mention.name.lower().replace("_", "-"))


def _belong_together(ours: list[Mention], theirs: list[Mention]) -> bool:
    if {each.pinned for each in ours} & {each.pinned for each in theirs}:
        known = {each.upstream.kind: each.upstream.location.lower() for each in ours if each.upstream}
        other = theirs[0].upstream
        return other is None or known.get(other.kind) in (None, other.location.lower())
    # A submodule's version may be unknown here; a pin file of its name is about it all the same.
    kinds = {side[0].places[0].kind for side in (ours, theirs)}
    return kinds == {"submodule", "file"}


def _without_stray_echoes(members: list[Mention]) -> list[Mention]:
    sure = {mention.pinned for mention in members if not mention.is_echo}
    return [mention for mention in members if mention.pinned in sure]


def propose(groups: Iterable[list[Mention]]) -> list[DraftDependency]:
    proposals = sorted(map(_proposal, groups), key=lambda each: (each.name, _rank(each.source)))
    taken: set[str] = set()
    for proposal in proposals:
        kind = proposal.mentions[0].places[0].kind
        suffix = {"key": "hook", "requirement": "pypi", "regex": "source"}.get(kind, kind)
        numbered = (f"{proposal.name}-{suffix}-{number}" for number in range(2, len(proposals) + 2))
        names = (proposal.name, f"{proposal.name}-{suffix}")
        proposal.name = next(name for each in (names, numbered) for name in each if name not in taken)
        taken.add(proposal.name)
    return proposals


def _rank(upstream: DraftSource | None) -> int:
    return _SOURCE_ORDER.index(upstream.kind) if upstream else len(_SOURCE_ORDER)


def _proposal(members: list[Mention]) -> DraftDependency:
    lead = min(members, key=lambda each: (_rank(each.upstream), each.is_guess, each.is_echo))
    source = _source(lead, members)
    has_variants = len({each.variant for each in members}) > 1
    variants: dict[str | None, DraftVariant] = defaultdict(DraftVariant)
    for mention in members:
        variant = variants[_as_name(mention.variant) if has_variants and mention.variant else None]
        for place in mention.places:
            paths = variant.pins.setdefault(_as_pinned(place, source), [])
            paths += [mention.location.path] * (mention.location.path not in paths)
        also = mention.upstream
        if also and also.kind != "git" and also not in (source, *variant.requires):
            variant.requires.append(also)
    return DraftDependency(
        _name(lead, has_variants), source, dict(variants), members, _notes(lead, members, source)
    )


def _name(lead: Mention, has_variants: bool) -> str:
    if lead.upstream and lead.upstream.kind == "pypi" and not has_variants:
        return lead.upstream.location
    return _as_name(lead.name)


def _as_name(text: str) -> str:
    name = re.sub(r"[^a-z0-9_.]+|\.\.+|\.(?=lock\W*$)", "-", text.lower()).strip("-.")
    return "dependency" if name in ("", "default") else name


def _source(lead: Mention, members: list[Mention]) -> DraftSource | None:
    if lead.upstream is None:
        return None
    alike = [
        (each.upstream, each.version)
        for each in members
        if each.upstream and each.upstream.kind == lead.upstream.kind
    ]
    if lead.upstream.kind == "pypi":  # the newest CUDA is the one that new releases are sure to have
        return max(
            (each for each, _ in alike), key=lambda each: (ordering.order(each.location)[1], bool(each.index))
        )
    if lead.upstream.kind == "image" and len(tags := {each.tag for each, _ in alike}) > 1:
        prefix = "v" if str(lead.upstream.tag).startswith("v") else ""
        return replace(lead.upstream, tag=None if None in tags else prefix + "{version}-{*}")
    if any(each.version for each in members):  # upstreams change their tags' shape; the newest pin knows best
        newest, _ = max(alike, key=lambda pair: ordering.order(pair[1] or ""))
        return replace(lead.upstream, tag=newest.tag, branch=None)
    return lead.upstream


def _as_pinned(place: DraftPin, source: DraftSource | None) -> DraftPin:
    """The pin as it is configured: without what differs from file to file.

    A pin file that holds a git source's tag follows the tag.
    """
    shape = shapes.shape_of(place.holds) if place.kind == "file" else None
    if shape and shape.template != "{version}" and source and source.kind == "git":
        place = place.with_options(value="{tag}")
    return replace(place, holds="")


def _notes(lead: Mention, members: list[Mention], source: DraftSource | None) -> list[str]:
    notes = list(dict.fromkeys(each.note for each in members if each.note))
    if lead.is_guess:
        notes.append("The source is a guess, from a URL of the same name in this repository.")
    if source is None and not notes:
        notes.append("No source was found. Until you add one, a bump takes its value as told.")
    by_variant = defaultdict(set)
    for mention in members:
        by_variant[mention.variant].add(mention.pinned)
    for pinned in by_variant.values():
        if len(pinned) > 1:
            listed = series(sorted(pinned, key=ordering.order))
            notes.append(f"Pinned at {listed}: a bump brings these together. Drop any that should stay.")
    if len(by_variant) > 1:
        notes.append("Variants move together. To leave one behind, give it `frozen: REASON`.")
    return notes
