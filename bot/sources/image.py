"""Tags of a container image, on any OCI registry."""

from datetime import datetime
from typing import Any, Self

from bot.config import SourceConfig
from bot.core.once import Once
from bot.core.regexes import lazy_regex
from bot.pins import Match, Pin, Template
from bot.sources import http
from bot.sources.base import Release, Resources, Source
from bot.sources.dates import parse_date
from bot.sources.registry import DOCKER_HUB, Registry
from bot.versions import ordering
from bot.versions.scheme import Scheme
from bot.versions.schemes import LOOSE
from bot.versions.shapes import split_revision

_PARTS = lazy_regex(
    r"v?(?P<numbers>\d+(?:\.\d+)*)"
    r"(?P<stage>[-._]?(?:(?:alpha|beta|rc|preview|pre)(?:[-.]?\d+)?|(?:a|b|dev)\d+)(?![a-z\d]))?"
    r"(?P<flavour>.*)"
)


class ImageSource(Source):
    """The tags of one image. With `allow_loopback`, a registry on this machine is spoken to in plain http."""

    advice_if_empty = "Set `tag` to a template that fits its tags."

    def __init__(
        self,
        name: str,
        tag_template: str | None = None,
        allow_loopback: bool = False,
        connections: http.Connections | None = None,
        scheme: Scheme = LOOSE,
    ) -> None:
        self.scheme = scheme
        self.name = name
        self._template = tag_template
        self._registry = Registry(name, allow_loopback, connections or http.Connections())
        self._once = Once()

    @classmethod
    def build(cls, config: SourceConfig, resources: Resources) -> Self:
        resources.progress(f"Looking up {config.subject}")
        return cls(config.subject, config.tag, True, resources.connections(), config.scheme)

    def releases(self) -> list[Release]:
        return self._once("releases", self._list)

    def candidates(self, pinned: str | None) -> list[Release]:
        """Tags of the pin's shape: an image's other tags are other flavours, aliases and builds."""
        return [release for release in self.releases() if not pinned or same_shape(pinned, release.version)]

    def names(self) -> list[str]:
        return self._once("tags", lambda: list(self._registry.tags()))

    def named(self, name: str) -> Release | None:
        return Release(name, name) if self.digest_of(name) else None

    def could_be_version(self, text: str) -> bool:
        return ordering.parse(text) is not None

    def has_checksums_for(self, config: SourceConfig, pin: Pin, match: Match) -> bool:
        return "digest" in match.fields and (pin.kind != config.kind.pin_kind or config.is_named_by(pin))

    def digest(self, release: Release) -> str | None:
        return self.digest_of(release.tag or release.version)

    def digest_of(self, tag: str) -> str | None:
        """The digest that covers all of an exact tag's platforms. None if there is no such tag."""
        return self._once(("digest", tag), lambda: self._registry.digest(tag))

    def date(self, release: Release) -> datetime | None:
        """When the image was built: registries do not say when it was pushed."""
        tag = release.tag or release.version
        return self._once(("date", tag), lambda: self._built(tag))

    def link(self, release: Release) -> str | None:
        if self._registry.host != DOCKER_HUB:
            return None
        owner, _, name = self._registry.path.partition("/")
        page = f"_/{name}" if owner == "library" else f"r/{owner}/{name}"
        return f"https://hub.docker.com/{page}/tags?name={release.tag}"

    def _list(self) -> list[Release]:
        template = Template(self._template or "{version}").any_revision
        found = []
        for tag in self.names():
            fields = template.fit(tag if self._template else tag.removeprefix("v")) or {}
            if version := fields.get("version"):
                parts = _PARTS.fullmatch(version)
                is_marked = ordering.looks_unstable(tag) and not ordering.looks_unstable(template.text)
                found.append(Release(version, tag, prerelease=is_marked or bool(parts and parts["stage"])))
        # Where `{*}` lets several tags share a version, the highest stable one stands for it.
        found.sort(key=lambda release: (not release.prerelease, ordering.order(str(release.tag))))
        by_version = {release.version: release for release in found}
        return [by_version[version] for version in sorted(by_version, key=self.scheme.order)]

    def _built(self, tag: str) -> datetime | None:
        manifest = self._registry.document("manifests", tag)
        if platform := _first_platform(manifest):
            manifest = self._registry.document("manifests", platform)
        config = self._registry.document("blobs", _text(manifest, "config", "digest"))
        annotated = _text(manifest, "annotations", "org.opencontainers.image.created")
        return parse_date(_text(config, "created")) or parse_date(annotated)


def same_shape(pinned: str, other: str) -> bool:
    """Whether two tags have one shape: as many numbers, on the same scale, and the same text after them.

    A pre-release may move on, and so may a build revision.
    """
    ours, theirs = (_PARTS.fullmatch(_with_first_revision(tag)) for tag in (pinned, other))
    if not ours or not theirs:
        return pinned == other
    our_numbers, their_numbers = ours["numbers"].split("."), theirs["numbers"].split(".")
    return (
        len(our_numbers) == len(their_numbers)
        and abs(len(our_numbers[0]) - len(their_numbers[0])) <= 1  # 9 becomes 10, but never 20240101
        and ours["flavour"] == theirs["flavour"]
        and bool(ours["stage"] or not theirs["stage"])
    )


def _with_first_revision(tag: str) -> str:
    stem, revision = split_revision(tag)
    return tag if revision is None else f"{stem}0"


def _first_platform(index: dict[str, Any]) -> str | None:
    entries = index.get("manifests")
    for entry in entries if isinstance(entries, list) else ():
        if _text(entry, "platform", "os") != "unknown":  # build attestations are listed as this platform
            return _text(entry, "digest")
    return None


def _text(document: Any, *keys: str) -> str:
    for key in keys:
        document = document.get(key) if isinstance(document, dict) else None
    return document if isinstance(document, str) else ""
