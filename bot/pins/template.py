"""Value templates: literal text with placeholders, such as `v{version}-{*}`."""

import re
from collections.abc import Mapping
from functools import cached_property, lru_cache

from bot.core.errors import Refused
from bot.core.frozen import frozen
from bot.core.markdown import clip, code, codes
from bot.core.patterns import PatternStopped
from bot.core.regexes import lazy_regex
from bot.versions.shapes import day_of, split_revision

REGEX_SECONDS = 2.0

_RELEASE = r"\d+(?:\.\d+)*(?:\.\*|(?:[._-]?(?:alpha|beta|rc|dev|post|a|b)\d*(?![a-z0-9]))*)"
_NOT_LATEST = r"(?!(?i:latest)(?![A-Za-z0-9]))"
# Tried in turn, so that `{*}-{version}` finds `0.19` in `cuda-11.1-gpu-0.19`, not `11.1-gpu-0.19`.
_VERSIONS = (_RELEASE, r"(?![0-9a-f]{40})" + _RELEASE + r"[\w.+!~:*-]*?")  # a SHA is no version
_OPAQUE = _NOT_LATEST + r"\w[\w.+!~:/@=-]*?"
_SHAPES = {
    "version": _RELEASE,
    "major": r"\d+",
    "minor": r"\d+",
    "patch": r"\d+",
    "date": r"20\d{6}",
    "revision": r"\d+",
    "tag": _NOT_LATEST + r"\w[\w.+/@-]*",
    "sha": r"[0-9a-fA-F]{40}(?:[0-9a-fA-F]{24})?",
    "short_sha": r"[0-9a-f]{7}",
    "digest": r"(?:sha256:)?[0-9a-f]{64}",
    "sha256": r"[0-9a-fA-F]{64}",
    "*": r"(?s:.*?)",
}
PLACEHOLDERS = tuple(_SHAPES)
_PLACEHOLDER = lazy_regex(r"\{(" + "|".join(map(re.escape, PLACEHOLDERS)) + r")\}")
_SHORT_TEXT = 100
_SERIES = lazy_regex(r"\{major\}(?:\.\{minor\})?(?=$|[ \t]+#)")


@frozen
class PlaceholderSpan:
    """Where one placeholder's text is."""

    name: str
    start: int
    end: int


class Template:
    def __init__(self, text: str) -> None:
        self.text = text
        parts = _PLACEHOLDER.split(text)
        self._literals, self._names = parts[::2], parts[1::2]
        self.placeholders = frozenset(self._names)

    def fit(self, text: str, *, opaque: bool = False) -> dict[str, str] | None:
        """Each placeholder's text, without `*`; None if the text has another shape."""
        slots = self.slots(text, opaque=opaque)
        return None if slots is None else {slot.name: text[slot.start : slot.end] for slot in slots}

    def fits_plainly(self, text: str) -> bool:
        """Whether the text fits with a `{version}` that has no suffix of its own."""
        return self._match(_pattern(self.text, _RELEASE), text) is not None

    @cached_property
    def exact(self) -> "Template":
        """The template with the whole version in the place of a series: `v{version}` for `v{major}`."""
        return Template(_SERIES.sub("{version}", self.text))

    @cached_property
    def any_revision(self) -> "Template":
        """The template with `{revision}` in the place of a literal one, such as the 5 of `{version}-r5`."""
        stem, revision = split_revision(self.text)
        return self if revision is None else Template(stem + "{revision}")

    def slots(self, text: str, *, opaque: bool) -> list[PlaceholderSpan] | None:
        for version in (*_VERSIONS, _OPAQUE) if opaque else _VERSIONS:
            if spans := self._match(_pattern(self.text, version), text):
                return [
                    PlaceholderSpan(name, *at)
                    for name, at in zip(self._names, spans[1:], strict=True)
                    if name != "*"
                ]
        return None

    def pattern(self, version: str) -> str:
        """A regular expression with one group for each placeholder."""
        pattern = _literal(self._literals[0])
        for index, (name, literal) in enumerate(zip(self._names, self._literals[1:], strict=True)):
            shape = version if name == "version" else _SHAPES[name]
            if name != "*" and name in self._names[:index]:
                shape = f"(?P=p{self._names.index(name)})"
            elif index and self._names[index - 1] == "*" and not self._literals[index]:
                shape = r"(?<!\d)(?<!\d\.)" + shape  # the wildcard must not take a number's first digits
            pattern += f"(?P<p{index}>{shape}){_literal(literal)}"
        return pattern

    def stopped(self, seconds: float) -> PatternStopped:
        return PatternStopped(
            f"The template {code(clip(self.text, 200))} takes over {seconds:g} s to fit. Simplify it."
        )

    def _match(self, pattern: str, text: str) -> list[tuple[int, int]] | None:
        groups = range(len(self._names) + 1)
        if len(text) <= _SHORT_TEXT and len(self._names) <= 3:
            found = re.fullmatch(pattern, text, re.ASCII)
            return [found.span(group) for group in groups] if found else None
        import regex  # many placeholders over a long text can backtrack without end

        try:
            timed = regex.fullmatch(pattern, text, regex.ASCII, timeout=REGEX_SECONDS)
        except TimeoutError as error:
            raise self.stopped(REGEX_SECONDS) from error
        return [timed.span(group) for group in groups] if timed else None


@lru_cache(maxsize=1024)
def _pattern(template: str, version: str) -> str:
    return Template(template).pattern(version)


def _literal(text: str) -> str:
    """The pattern for a template's literal text.

    The gap before a trailing comment may be of any width, and follow a closing quote.
    """
    return r"""["']?[ \t]+\#""".join(map(re.escape, re.split(r"[ \t]+#", text)))


def with_derived(values: Mapping[str, str]) -> dict[str, str]:
    """Add what follows from a version or a SHA. The patch of `2.1` is 0."""
    derived: dict[str, str] = {}
    if numbers := re.match(r"v?(\d+)(?:\.(\d+))?(?:\.(\d+))?", values.get("version", "")):
        derived.update(zip(("major", "minor", "patch"), numbers.groups("0"), strict=True))
    if day := day_of(values.get("version", "")):
        derived["date"] = day
    if "sha" in values:
        derived["short_sha"] = values["sha"][:7]
    return derived | dict(values)


def render(template: str, values: Mapping[str, str]) -> str:
    known = with_derived(values)
    if missing := sorted(Template(template).placeholders - known.keys()):
        wanted = codes(f"{{{name}}}" for name in missing)
        raise Refused(f"{code(template)} needs {wanted}, which this bump does not have.")
    return _PLACEHOLDER.sub(lambda found: known[found[1]], template)
