"""Makes a dependency of its mentions: its source, its variants and their pins."""

from collections import Counter, defaultdict
from collections.abc import Iterator
from dataclasses import replace
from posixpath import basename

from pydantic_core import ValidationError

from bot.config import Dependency, SourceConfig, Variant
from bot.discovery.grouping import as_name, lead_of
from bot.discovery.source_traits import has_commits, is_package
from bot.pins import parse_pin, shapes
from bot.pins.mentions import DraftPin, DraftSource, Mention
from bot.versions import ordering


def build(members: list[Mention]) -> Dependency | None:
    """None if the files name a source that is no usable address."""
    source = _source(members)
    try:
        variants = {name: _variant(own, scope, source) for name, scope, own in _variants(members)}
        config = SourceConfig(**source.as_config()) if source else None
    except ValidationError:
        return None
    own = variants.pop("", Variant())
    return Dependency.model_construct(pins=own.pins, requires=own.requires, variants=variants, source=config)


def _scope(mention: Mention) -> str:
    """Within what a mention must agree with the others. Two files may well use two versions of a tool."""
    kind = mention.places[0].kind
    if kind in ("action", "submodule"):
        return ""
    is_free = mention.is_tool or (not mention.upstream and not mention.is_echo and kind != "file")
    return mention.location.path if is_free else mention.scope


def _variants(members: list[Mention]) -> Iterator[tuple[str, str, list[Mention]]]:
    """Yields each variant's name, scope and mentions. Scopes that hold the same versions count as one."""
    by_scope: dict[str, list[Mention]] = defaultdict(list)
    for mention in members:
        by_scope[_scope(mention)].append(mention)
    alike: dict[frozenset[str], tuple[str, list[Mention]]] = {}
    for scope, own in sorted(by_scope.items()):
        held = frozenset(each.pinned for each in own if not each.is_range) or frozenset([own[0].pinned])
        alike.setdefault(held, (scope, []))[1].extend(own)
    last_parts = Counter(basename(scope) for scope, _ in alike.values())
    taken: set[str] = set()
    for scope, own in alike.values():
        scope = scope if len(alike) > 1 else ""
        label = basename(scope) if last_parts[basename(scope)] == 1 else scope
        flavours = dict.fromkeys(each.variant for each in own)
        for flavour in flavours:
            name = "-".join(map(as_name, filter(None, (label, flavour if len(flavours) > 1 else None))))
            while name in taken:
                name += "_"
            taken.add(name)
            yield name, scope, [each for each in own if each.variant == flavour]


def _variant(members: list[Mention], scope: str, source: DraftSource | None) -> Variant:
    paths: dict[tuple[DraftPin, bool], dict[str, None]] = defaultdict(dict)
    for mention in members:
        for place in mention.places:
            paths[_as_pinned(place, source), mention.is_tool or mention.on_request][mention.location.path] = (
                None
            )
    pins = tuple(
        replace(parse_pin(place.as_config("file")), paths=tuple(own), scope=scope, on_request=on_request)
        for (place, on_request), own in paths.items()
    )
    others = dict.fromkeys(each.upstream for each in members if each.upstream != source)
    requires = tuple(SourceConfig(**each.as_config()) for each in others if each and not has_commits(each))
    return Variant.model_construct(pins=pins, requires=requires)


def _source(members: list[Mention]) -> DraftSource | None:
    lead = lead_of(members).upstream
    if lead is None:
        return None
    alike = [
        (each.upstream, each.version) for each in members if each.upstream and each.upstream.kind == lead.kind
    ]
    if is_package(lead):  # the newest CUDA is the one that new releases are sure to have
        return max(
            (each for each, _ in alike), key=lambda each: (ordering.order(each.location)[1], bool(each.index))
        )
    if not has_commits(lead) and len(tags := {each.tag for each, _ in alike}) > 1:
        prefix = "v" if str(lead.tag).startswith("v") else ""
        return replace(lead, tag=None if None in tags else prefix + "{version}-{*}")
    if any(each.version for each in members):  # upstreams change their tags' shape; the newest pin knows best
        if has_commits(lead):  # a pin file spells the tag, where a submodule cannot
            files = (each.places[0].holds for each in members if each.places[0].kind == "file")
            spelt = filter(None, map(shapes.shape_of, files))
            alike = [*alike, *((replace(lead, tag=each.source_template), each.version) for each in spelt)]
        newest, _ = max(alike, key=lambda pair: ordering.order(pair[1] or ""))
        return replace(lead, tag=newest.tag, branch=None)
    return lead


def _as_pinned(place: DraftPin, source: DraftSource | None) -> DraftPin:
    """The pin without what differs from file to file. A pin file that holds a git source's tag follows it."""
    shape = shapes.shape_of(place.holds) if place.kind == "file" else None
    if shape and shape.template != "{version}" and source and has_commits(source):
        place = place.with_options(value="{tag}")
    return replace(place, holds="")
