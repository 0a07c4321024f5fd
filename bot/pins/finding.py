"""Find a pin's values in a file, or say why there are none."""

import re
import time
from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import cache

from bot.core import patterns
from bot.core.errors import Refused
from bot.core.markdown import clip, code, series
from bot.pins.comments import comment_template
from bot.pins.document import Document
from bot.pins.formats import KINDS
from bot.pins.formats.action import floating_template
from bot.pins.pin import Match, Pin, Span
from bot.pins.template import REGEX_SECONDS, Template

_EXAMPLES = 3
_LOOK_AHEAD = 300


def find(pin: Pin, path: str, data: bytes, *, opaque: bool) -> list[Match]:
    """The values that fit the pin's template and `where`. `opaque`: the dependency has no source."""
    return find_in(Document(path, data), pin, opaque=opaque)


def find_in(document: Document, pin: Pin, *, opaque: bool) -> list[Match]:
    """As `find`, in a document that several pins may share."""
    wanted = cache(lambda line: pin.where is None or pin.where in document.line(line))
    spans = [s for s in KINDS[pin.kind].locator.spans(document, pin) if wanted(document.line_number(s.start))]
    is_found = pin.is_discovered

    def fitted(template: Template) -> list[Match]:
        return [
            match
            for match in fitting(document, spans, template, opaque and not is_found)
            if not (is_found and _has_flavour(match)) or KINDS[pin.kind].whole_versions
        ]

    matches = next(filter(None, map(fitted, templates_of(pin))), [])
    if pin.kind == "action" and not is_found and pin.template.exact.text != pin.value:
        # A series takes in the exact releases beside it. Discovery gives those a pin of their own.
        exact = (_as_series(each) for each in fitting(document, spans, pin.template.exact, False))
        by_start = {match.span.start: match for match in (*exact, *matches)}
        matches = [by_start[start] for start in sorted(by_start)]
    if pin.kind == "action" and not opaque:  # a commit fits `{tag}` too, but is another pin's
        matches = [
            match for match in matches if not re.fullmatch("[0-9a-f]{40}", match.fields.get("tag", ""))
        ]
        if pin.value == "{tag}":
            as_series = list(map(_as_series, matches))
            is_mixed = len({match.template.text == "{tag}" for match in as_series}) > 1
            matches = as_series if is_found or is_mixed else matches
    # A comment follows the pin that it repeats. One about another version is history, not ambiguity.
    live = {match.text for match in matches if not match.span.commented}
    if live and pin.is_discovered:  # a sentence may be about the past, which the search can tell
        matches = [match for match in matches if not (match.span.commented and _starts_sentence(match))]
    return [match for match in matches if not live or match.text in live]


def _starts_sentence(match: Match) -> bool:
    return bool(re.match(r"(?: [A-Za-z][\w-]*+){3}", match.line_text.rpartition(match.text)[2]))


def _as_series(match: Match) -> Match:
    """Reads a tag such as `v4` as a series, so that it agrees with `v4.0.0` and goes on floating."""
    template = Template(floating_template(match.text) or "")
    fields = template.fit(match.text)
    return replace(match, fields=fields, template=template) if fields else match


def _has_flavour(match: Match) -> bool:
    """Whether `{version}` took in a suffix such as `-slim` or `+cpu`, which discovery gives its own pin."""
    has_suffix = re.search(r"\+|[-_].*[A-Za-z]", match.fields.get("version", ""))
    return bool(has_suffix) and not match.template.fits_plainly(match.text)


def templates_of(pin: Pin) -> list[Template]:
    """The pin's template, then those that read what a bump may write in its place."""
    wider = [pin.template.any_revision, *([pin.template.exact] if pin.kind == "action" else [])]
    return [pin.template, *(template for template in wider if template.text != pin.value)]


def fitting(document: Document, spans: Sequence[Span], template: Template, opaque: bool) -> Iterator[Match]:
    """Yields a match for each span that fits. A commit's match takes in a comment that names its release."""
    allowed, spent = REGEX_SECONDS + len(document.text) // 2**21, 0.0

    @cache
    def fit(text: str) -> dict[str, str] | None:
        nonlocal spent
        if spent > allowed:  # each of many values may stay just under the limit for one
            raise template.stopped(allowed)
        started = time.thread_time()
        with patterns.charged(template.text):
            fields = template.fit(text, opaque=opaque)
        spent += time.thread_time() - started
        return fields

    for span in spans:
        text, line = document.text[span.start : span.end], document.line_number(span.start)
        if (fields := fit(text)) is not None:
            digest = {"digest": document.text[slice(*span.digest)]} if span.digest else {}
            match = Match(document.path, line, text, fields | digest, document.line(line), span, template)
            yield _with_comment(document, match) if template.text == "{sha}" and not opaque else match


def _with_comment(document: Document, match: Match) -> Match:
    start, end = match.span.start, match.span.end
    if comment := comment_template(document.before(start), document.text[end : end + _LOOK_AHEAD]):
        template, length = comment
        text = document.text[start : end + length]
        if fields := template.fit(text):
            span = replace(match.span, end=end + length)
            return replace(match, text=text, fields=fields, span=span, template=template)
    return match


def why_no_match(pin: Pin, path: str, data: bytes) -> str | None:
    """A hint, in Markdown, for a pin that found nothing in this file."""
    kind = KINDS[pin.kind]
    try:
        document = Document(path, data)
        spans = list(kind.locator.spans(document, pin))
        if not spans:
            return kind.locator.hint(document, pin)
    except Refused as refusal:
        return str(refusal)
    seen = [(document.line_number(span.start), document.text[span.start : span.end]) for span in spans]
    kept = [(line, text) for line, text in seen if pin.where is None or pin.where in document.line(line)]
    listed = series(f"{code(clip(text, 80))} on line {line}" for line, text in (kept or seen)[:_EXAMPLES])
    if not kept:
        return f"{code(path)} has {listed}, but no such line holds the `where` text {code(pin.where)}."
    return f"{code(path)} has {listed}, which {code(pin.value)} does not fit. {_advice(pin, kept[0][1])}"


def _advice(pin: Pin, text: str) -> str:
    number = re.search(r"(?P<sha>\b[0-9a-f]{40}\b)|(?P<version>\d+(?:\.\d+)+|(?<=\bv)\d+)", text)
    if number and len(text) <= 120 and "\n" not in text:
        value = f"{text[: number.start()]}{{{number.lastgroup}}}{text[number.end() :]}"
        quote = "'" if '"' in value else '"'
        return f"Try {code(f'value: {quote}{value}{quote}')}."
    if re.search(r"[$%{]", text):
        return "That value comes from a variable: pin the place that sets it."
    return "Set `value` to the shape of what is written there."
