"""What a bump writes at each match, and what that text names upstream.

Editing and verifying both take the text from here, so what is verified is what is written.
"""

import re
from collections.abc import Iterator
from dataclasses import replace

from bot import pins
from bot.config import SourceConfig
from bot.context import Project
from bot.core.frozen import frozen
from bot.dependencies.holds import active_holds
from bot.dependencies.pinned import Pinned
from bot.dependencies.rules.policy import VersionPolicy
from bot.dependencies.tag_series import last_word
from bot.pins import Match, Pin, Template
from bot.sources.base import Source
from bot.sources.git import GitSource
from bot.versions.shapes import split_revision
from bot.versions.values import Value

_CHECKSUMS = ("digest", "sha256")


@frozen
class Spelling:
    """A match with the values to write there. Its template may be a wider one than the pin's."""

    pin: Pin
    match: Match
    values: dict[str, str]

    @classmethod
    def as_written(cls, pin: Pin, match: Match) -> "Spelling":
        return cls(pin, match, dict(match.fields))

    @property
    def text(self) -> str:
        """The text, with the old checksums. Raises Refused if the values cannot fill the template."""
        kept = {name: text for name, text in self.match.fields.items() if name in _CHECKSUMS}
        return pins.new_text(self.match, kept | self.values)

    def using(self, template: Template, **values: str) -> "Spelling":
        return Spelling(self.pin, replace(self.match, template=template), self.values | values)


def placeholders(value: Value) -> dict[str, str]:
    known = {"version": value.version, "tag": value.tag, "sha": value.sha}
    return {name: text for name, text in known.items() if text}


def sources_of(pinned: Pinned, variant: str) -> list[SourceConfig]:
    """The sources that must have a variant's version.

    A `source` that is another variant's package or image says nothing of a variant that has its own.
    """
    source, requires = pinned.dependency.source, pinned.dependency.all_variants[variant].requires
    if source is None:
        return list(requires)
    naming = {place.variant for place in pinned.places if source.is_named_by(place.pin)}
    alike = [config for config in requires if config.kind is source.kind and config.kind.pin_kind]
    is_other_flavour = any(config.subject == source.subject and config.tag for config in alike)
    is_other_package = alike and naming and variant not in naming
    return list(requires) if is_other_flavour or is_other_package else [source, *requires]


def source_at(project: Project, pinned: Pinned, config: SourceConfig) -> Source:
    is_own = config is pinned.dependency.source
    return pinned.upstream if is_own and pinned.upstream else project.sources.get(config)


def spelling(
    project: Project, pinned: Pinned, variant: str, pin: Pin, match: Match, target: Value
) -> Spelling:
    """Decides how a target is written at a match."""
    plain = Spelling(pin, match, placeholders(target))
    if "sha" in match.fields and pin.value == "{sha}" and not target.version:
        return replace(plain, values={**match.fields, **plain.values})  # a branch's tip leaves the comment be
    if project.sources.is_offline and pin.kind == "action" and (target.version or "").isdecimal():
        return plain.using(match.template.exact) if "minor" in match.fields else plain  # `v41`, not `v41.0`
    if not target.version or project.sources.is_offline:
        return plain
    template = match.template
    if (upstream := pinned.upstream) and target.tag:
        may_float = template.exact.text != template.text and (pin.kind == "action" or "sha" in match.fields)
        if may_float and not _floats_to(project, pinned, upstream, plain, target):
            return plain.using(template.exact)
        fields = template.any_revision.fit(target.tag) or {}
        if fields.get("version") == target.version and upstream.named(match.text):
            return plain.using(Template("{tag}"))  # so that the tag's revision moves too
    if "revision" in template.any_revision.placeholders:
        for source, name in names_upstream(project, pinned, variant, plain):
            stem = split_revision(name)[0]
            builds = [number for other, number in map(split_revision, source.names()) if other == stem]
            if revisions := [number for number in builds if number is not None]:
                return plain.using(template.any_revision, revision=str(max(revisions)))
    return plain


def _floats_to(project: Project, pinned: Pinned, upstream: GitSource, spelt: Spelling, target: Value) -> bool:
    """Whether a floating tag exists, and leads neither past the target nor to a release that is kept out."""
    floating = upstream.named(_ref(spelt) or str(target.tag))
    if floating is None:
        return False
    if floating.sha == target.sha or "sha" in spelt.match.fields or spelt.text == spelt.match.text:
        return True
    at = upstream.release_at(str(floating.sha))
    if at is None or upstream.is_floating(at):
        return True
    policy = VersionPolicy.of(pinned.name, pinned.dependency, active_holds(project))
    is_past = pinned.scheme.is_lower(str(target.version), at.version)
    return not (is_past or policy.restriction(Value(at.version, at.tag, at.sha)))


def names_upstream(
    project: Project, pinned: Pinned, variant: str, spelt: Spelling
) -> Iterator[tuple[Source, str]]:
    """Yields each source that must have this text, with the tag, branch or version that the text names."""
    pin, template = spelt.pin, spelt.match.template
    for config in sources_of(pinned, variant):
        source = source_at(project, pinned, config)
        if source is pinned.upstream:
            if ref := _ref(spelt):
                yield source, ref
                continue
        elif config.is_named_by(pin):
            if template.text != "{digest}":
                yield source, spelt.text.partition("@")[0]
            continue
        if pin.kind not in ("requirement", "image") and _is_shaped_like(template, source):
            yield source, spelt.text


def _ref(spelt: Spelling) -> str | None:
    """The tag or branch that a text is sure to name."""
    held = spelt.match.template.placeholders
    if "tag" in held:
        return spelt.values.get("tag")
    if held & {"sha", "short_sha"}:
        is_floating = "major" in held and "patch" not in held and " " in spelt.match.text
        return last_word(spelt.text) if is_floating and spelt.pin.kind == "action" else None
    return re.split(r"""[\s"'#]""", spelt.text)[0] if spelt.pin.kind == "action" else None


def _is_shaped_like(template: Template, source: Source) -> bool:
    """Whether a template's own text, such as `v` or `+cpu`, is how the source spells some release."""
    literal = re.sub(r"\{[\w*]+\}|[.*]", "", template.text)
    if not literal or template.text.startswith("{*}") or not template.placeholders & {"version", "major"}:
        return False
    return any(map(template.any_revision.fits_plainly, source.names()))
