"""Decides which sightings are one dependency, and what its source and variants are."""

import re
from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field, replace

from bot.core.markdown import series
from bot.features.init import shapes
from bot.features.init.sightings import Place, Sighting, Upstream
from bot.versions import ordering

_SOURCE_ORDER = ("git", "pypi", "image")


@dataclass
class Variant:
    pins: dict[Place, list[str]] = field(default_factory=dict)  # with their paths
    requires: list[Upstream] = field(default_factory=list)


@dataclass
class Proposal:
    """A dependency for the configuration. Its own pins are the variant None."""

    name: str
    source: Upstream | None
    variants: dict[str | None, Variant]
    sightings: Sequence[Sighting]
    notes: list[str]

    @property
    def file_count(self) -> int:
        return len({sighting.spot.path for sighting in self.sightings})

    @property
    def pinned(self) -> list[str]:
        return sorted({sighting.pinned for sighting in self.sightings}, key=ordering.order)


def group(sightings: Iterable[Sighting]) -> list[list[Sighting]]:
    """First by upstream; then groups of one name join where they pin one version."""
    by_identity: dict[tuple[str, ...], list[Sighting]] = defaultdict(list)
    for sighting in sightings:
        by_identity[_identity(sighting)].append(sighting)
    by_name: dict[str, list[list[Sighting]]] = defaultdict(list)
    for members in sorted(by_identity.values(), key=_joining_order):
        namesakes = by_name[_alias(members[0])]
        if joined := next((other for other in namesakes if _belong_together(other, members)), None):
            joined += members
        else:
            namesakes.append(members)
    groups = [members for namesakes in by_name.values() for members in namesakes]
    return list(filter(None, map(_without_stray_echoes, groups)))


def _joining_order(members: list[Sighting]) -> int:
    """Pin files come before packages, since they are what ties a package to a submodule."""
    if members[0].upstream:
        return 0 if members[0].upstream.kind == "git" else 2
    return 3 if members[0].is_echo else 1


def _identity(sighting: Sighting) -> tuple[str, ...]:
    upstream, place = sighting.upstream, sighting.places[0]
    if place.kind == "image":
        return (
            "image",
            re.sub(r"^(docker\.io/)?(library/)?", "", dict(place.options)["name"]),
            sighting.commit or "",
        )
    if upstream is None:
        return "none", _alias(sighting), sighting.pinned if sighting.is_echo else ""
    if upstream.kind == "pypi":
        return "pypi", sighting.name
    # Two submodules of one upstream are at different commits on purpose.
    return (
        "git",
        upstream.location.lower().removesuffix(".git"),
        sighting.spot.path * (place.kind == "submodule"),
    )


def _alias(sighting: Sighting) -> str:
    return re.sub(r"^nvidia-", "", sighting.name.lower().replace("_", "-"))


def _belong_together(ours: list[Sighting], theirs: list[Sighting]) -> bool:
    if {each.pinned for each in ours} & {each.pinned for each in theirs}:
        known = {each.upstream.kind: each.upstream.location.lower() for each in ours if each.upstream}
        other = theirs[0].upstream
        return other is None or known.get(other.kind) in (None, other.location.lower())
    # A submodule's version may be unknown here; a pin file of its name is about it all the same.
    kinds = {side[0].places[0].kind for side in (ours, theirs)}
    return kinds == {"submodule", "file"}


def _without_stray_echoes(members: list[Sighting]) -> list[Sighting]:
    sure = {sighting.pinned for sighting in members if not sighting.is_echo}
    return [sighting for sighting in members if sighting.pinned in sure]


def propose(groups: Iterable[list[Sighting]]) -> list[Proposal]:
    proposals = sorted(map(_proposal, groups), key=lambda each: (each.name, _rank(each.source)))
    taken: set[str] = set()
    for proposal in proposals:
        kind = proposal.sightings[0].places[0].kind
        suffix = {"key": "hook", "requirement": "pypi", "regex": "source"}.get(kind, kind)
        numbered = (f"{proposal.name}-{suffix}-{number}" for number in range(2, len(proposals) + 2))
        names = (proposal.name, f"{proposal.name}-{suffix}")
        proposal.name = next(name for each in (names, numbered) for name in each if name not in taken)
        taken.add(proposal.name)
    return proposals


def _rank(upstream: Upstream | None) -> int:
    return _SOURCE_ORDER.index(upstream.kind) if upstream else len(_SOURCE_ORDER)


def _proposal(members: list[Sighting]) -> Proposal:
    lead = min(members, key=lambda each: (_rank(each.upstream), each.is_guess, each.is_echo))
    source = _source(lead, members)
    has_variants = len({each.variant for each in members}) > 1
    variants: dict[str | None, Variant] = defaultdict(Variant)
    for sighting in members:
        variant = variants[_as_name(sighting.variant) if has_variants and sighting.variant else None]
        for place in sighting.places:
            paths = variant.pins.setdefault(_as_pinned(place, source), [])
            paths += [sighting.spot.path] * (sighting.spot.path not in paths)
        also = sighting.upstream
        if also and also.kind != "git" and also not in (source, *variant.requires):
            variant.requires.append(also)
    return Proposal(_name(lead, has_variants), source, dict(variants), members, _notes(lead, members, source))


def _name(lead: Sighting, has_variants: bool) -> str:
    if lead.upstream and lead.upstream.kind == "pypi" and not has_variants:
        return lead.upstream.location
    return _as_name(lead.name)


def _as_name(text: str) -> str:
    name = re.sub(r"[^a-z0-9_.]+|\.\.+|\.(?=lock\W*$)", "-", text.lower()).strip("-.")
    return "dependency" if name in ("", "default") else name


def _source(lead: Sighting, members: list[Sighting]) -> Upstream | None:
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


def _as_pinned(place: Place, source: Upstream | None) -> Place:
    """Without what differs from file to file. A pin file that holds a git source's tag follows the tag."""
    shape = shapes.shape_of(place.holds) if place.kind == "file" else None
    if shape and shape.template != "{version}" and source and source.kind == "git":
        place = place.with_options(value="{tag}")
    return replace(place, holds="")


def _notes(lead: Sighting, members: list[Sighting], source: Upstream | None) -> list[str]:
    notes = list(dict.fromkeys(each.note for each in members if each.note))
    if lead.is_guess:
        notes.append("The source is a guess, from a URL of the same name in this repository.")
    if source is None and not notes:
        notes.append("No source was found. Until you add one, a bump takes its value as told.")
    by_variant = defaultdict(set)
    for sighting in members:
        by_variant[sighting.variant].add(sighting.pinned)
    for pinned in by_variant.values():
        if len(pinned) > 1:
            listed = series(sorted(pinned, key=ordering.order))
            notes.append(f"Pinned at {listed}: a bump brings these together. Drop any that should stay.")
    if len(by_variant) > 1:
        notes.append("Variants move together. To leave one behind, give it `frozen: REASON`.")
    return notes
