"""Reads the shape of tags, refs and names from examples."""

import re
from collections import Counter
from collections.abc import Iterable
from dataclasses import replace
from typing import NamedTuple

from bot.core.regexes import lazy_regex
from bot.pins.mentions import DraftPin, DraftSource, Found, Location, Mention, Unplaced
from bot.versions import ordering

COMMIT = lazy_regex(r"[0-9a-f]{40}")
RELEASE_BRANCH = lazy_regex(r"(?:origin/)?(?:maint(?:enance)?|releases?|stable|support)/v?\d++\.\d++")
_TAG = lazy_regex(
    r"(?P<prefix>|v|[A-Za-z][\w./-]*?[-_/]v?|[A-Za-z]+)"
    r"(?P<version>\d+(?:\.\d+)+(?:[-.]?(?:a|b|rc|alpha|beta|dev|post)\.?\d*)?|(?<![\w])\d+|(?<=v)\d+)"
    r"(?P<revision>-\d+)?"
)
_VARIANT = lazy_regex(r"(.+?)[-_.]((?:cu|cuda|rocm)\d+(?:[.x]\d*)?)", re.IGNORECASE)


class TagShape(NamedTuple):
    template: str
    version: str

    @property
    def source_template(self) -> str | None:
        """The `tag` template for a source.

        None where a source's default covers it, and for the likes of `release/v1`, which are branches.
        """
        is_floating = self.template.endswith("v{version}") and "." not in self.version
        return None if is_floating or self.template in ("{version}", "v{version}") else self.template


def shape_of(tag: str) -> TagShape | None:
    """Splits a tag into its template and version. `v2.17.1-1` is version 2.17.1 in `v{version}-{*}`."""
    found = _TAG.fullmatch(tag)
    if not found or COMMIT.fullmatch(tag):
        return None
    return TagShape(found["prefix"] + "{version}" + ("-{*}" if found["revision"] else ""), found["version"])


def usual_shape(tags: Iterable[str]) -> TagShape | None:
    """The highest release of a shape that more than a stray tag has, so a former scheme loses to today's."""
    shapes = [shape for shape in map(shape_of, tags) if shape and "." in shape.version]
    counts = Counter(shape.source_template for shape in shapes)
    common = [shape for shape in shapes if counts[shape.source_template] * 4 >= max(counts.values())]
    return max(common, key=lambda shape: ordering.order(shape.version), default=None)


def split_variant(name: str) -> tuple[str, str | None]:
    """Splits a variant's suffix off a name. `nccl-cu12` is variant cu12 of nccl."""
    found = _VARIANT.fullmatch(name)
    return (found[1], found[2].lower().rstrip(".")) if found else (name, None)


def git_url(written: str) -> str:
    """Rewrites a git URL as https with no login, which is what the service may use and a config may hold."""
    if found := re.fullmatch(
        r"(?:(?:https?|git|ssh)://(?:[^/]{0,300}@)?|\w[\w.-]*@)([^/:]+)(:\d+(?=/))?[:/](.+)", written
    ):
        port = found[2] if found[2] and written.startswith("http") else ""
        scheme = "http" if written.startswith("http://") and port else "https"
        path = found[3].rstrip("/")
        return (
            f"{scheme}://{found[1]}{port}/{path.removesuffix('.git') if found[1] == 'github.com' else path}"
        )
    return written


def project_name(url: str) -> str:
    return re.split("[/:]", url.rstrip("/"))[-1].removesuffix(".git")


def has_login(url: str) -> bool:
    return "@" in url.partition("://")[2].partition("/")[0]


def git_mention(location: Location, url: str, ref: str, place: DraftPin) -> Found:
    """Makes the mention for a place that holds a commit or a tag of the repository at `url`."""
    url, name = git_url(url), project_name(url)
    if COMMIT.fullmatch(ref):
        return Mention(
            name, location, (place.with_options(value="{sha}"),), DraftSource("git", url), commit=ref
        )
    if not RELEASE_BRANCH.fullmatch(ref) and (shape := shape_of(ref)):
        upstream = DraftSource("git", url, shape.source_template)
        return Mention(name, location, (place.with_options(value="{tag}"),), upstream, shape.version)
    return Unplaced(location, f"{name} at {ref}", "neither a release tag nor a full commit SHA")


def as_version(found: Found) -> Found:
    """Makes a mention's places hold the version as it is written, where they would hold the tag."""
    if not (isinstance(found, Mention) and found.version):
        return found
    places = (
        each.with_options(value=template_of(each.holds, found.version, "{version}")) for each in found.places
    )
    return replace(found, places=tuple(places))


def template_of(text: str, held: str, placeholder: str) -> str:
    """The text, with a placeholder wherever it has this whole version or commit."""
    return re.sub(rf"(?<!\d)(?<!\d\.){re.escape(held)}(?!\.?\d)", placeholder, text)


def commented(found: Found, after: str) -> Found:
    """Gives a commit the release that the comment after it names."""
    comment = re.match(r"""["']?[ \t]+#[ \t]*(?:tag=|frozen: |pin@)?([\w./-]+)""", after)
    shape = comment and shape_of(comment[1])
    if not (isinstance(found, Mention) and found.commit and found.upstream and shape):
        return found
    upstream = replace(found.upstream, tag=shape.source_template)
    return replace(found, upstream=upstream, version=shape.version, commit=None)


def escape(text: str) -> str:
    """Escapes text for a regex that people will read: `re.escape` also marks `-` and others needlessly."""
    return re.sub(r"[.^$*+?{}\[\]\\|()]", r"\\\g<0>", text)
