"""Put new values in the place of matches, then read the file again to confirm them."""

import re
from collections.abc import Iterator, Mapping, Sequence
from itertools import accumulate

from bot.core.errors import Refused
from bot.core.markdown import code
from bot.pins.document import Document, Splice
from bot.pins.finding import fitting, templates_of
from bot.pins.formats import KINDS
from bot.pins.hashes import hash_options
from bot.pins.parsing import describe
from bot.pins.pin import Edit, Match, Pin
from bot.pins.template import Template, with_derived

_HOW_TO_SUPPLY = {
    "tag": "That takes a tagged release of a `git` source.",
    "sha": "That takes a `git` source, or `--ref` with a full SHA.",
    "short_sha": "That takes a `git` source, or `--ref` with a full SHA.",
    "date": "That takes a version with a date in it, such as `2.11.0.dev20260215`.",
    "digest": "That takes an `image` source.",
    "sha256": "That takes an `of:` URL that can be downloaded.",
}


def rewrite(
    pin: Pin,
    path: str,
    data: bytes,
    matches: Sequence[Match],
    values: Mapping[str, str],
    *,
    hashes: Sequence[str] = (),
    opaque: bool,
) -> Edit:
    """Change these matches, found in these very bytes, and whatever checksums travel with them."""
    document = Document(path, data)
    if any(document.text[match.span.start : match.span.end] != match.text for match in matches):
        raise ValueError(f"the matches were not found in these bytes of {path}")
    by_text = {match.text: match for match in matches}
    texts = {text: new_text(match, values) for text, match in by_text.items()}
    changes = [
        (match, texts[match.text])
        for match in matches
        if texts[match.text] != match.text or _is_rebuilt(match, values)
    ]
    if not changes:
        return Edit(data)
    if len({text for match, text in changes if "digest" in match.fields}) > 1:
        raise Refused(
            f"{code(path)} pins several tags of this image by digest, and one digest cannot fit them all. "
            "Give each tag a dependency of its own."
        )
    splices = sorted(
        splice
        for match, text in changes
        for splice in _splices(document, match, _as_scalar(pin, match, text), values, hashes)
    )
    edited = document.spliced(splices)
    del document  # two texts of a large file would not fit
    _confirm(pin, Document(path, edited), changes, splices, opaque)
    warnings = (
        warning
        for match, text in changes
        if not KINDS[pin.kind].whole_versions
        for warning in _warnings(match, _as_scalar(pin, match, text), values)
    )
    return Edit(edited, tuple(dict.fromkeys(warnings)))


def _as_scalar(pin: Pin, match: Match, text: str) -> str:
    """Quotes what YAML would misread. A declared pin may not allow for quotes, so it gets a warning."""
    language = match.span.unquoted_in if pin.is_discovered else None
    if language == "YAML":
        return f'"{text}"' if needs_yaml_quotes(match.text, text) else text
    if language and (number := misread(text)):
        raise Refused(f"{_place(match)}: {language} would read {code(text)} as {number}. Quote the value.")
    return text


def _is_rebuilt(match: Match, values: Mapping[str, str]) -> bool:
    """Whether a digest that stands beside the match's text has changed."""
    return bool(match.span.digest) and values.get("digest") not in (None, match.fields["digest"])


def new_text(match: Match, values: Mapping[str, str]) -> str:
    """What the match's text becomes."""
    given = {"version": bare_version(match.template, values["version"])} if "version" in values else {}
    known, text = with_derived({**values, **given}), match.text
    for slot in reversed(match.template.slots(text, opaque=True) or []):
        old = text[slot.start : slot.end]
        new = known.get(slot.name, old if slot.name == "revision" else None)
        if new is None:
            advice = _HOW_TO_SUPPLY.get(slot.name, "Name a version number.")
            raise Refused(
                f"{_place(match)} holds a {code('{' + slot.name + '}')}, and this bump has none. {advice}"
            )
        if slot.name == "version":
            _require_date_for_date(match, text[: slot.start], old, new)
        text = text[: slot.start] + _in_shape(slot.name, old, new) + text[slot.end :]
    return text


def bare_version(template: Template, typed: str) -> str:
    """The version without the template's own text, which `dev20230927` repeats in `dev{version}`."""
    before, found, after = template.text.partition("{version}")
    if not found or not (before or after):
        return typed
    bare = typed.removeprefix(before).removesuffix(after)
    return bare if bare[:1].isdigit() else typed


def _require_date_for_date(match: Match, before: str, old: str, new: str) -> None:
    """Refuses a whole version where the text has room for a nightly's date only."""
    if re.fullmatch(r"20\d{6,}", old) and re.search(r"[A-Za-z]{2}[-._]?$", before) and "." in new:
        setting = 'value: "' + match.template.text.replace("{version}", "{date}") + '"'
        raise Refused(
            f"{_place(match)} holds a date, and {code(before + new)} would name nothing. "
            f"To write a nightly's date there, set {code(setting)}."
        )


def _in_shape(name: str, old: str, new: str) -> str:
    if name == "version" and old.endswith(".*") and (numbers := re.match(r"\d+(?:\.\d+)*", new)):
        return new if new.endswith(".*") else ".".join([*numbers[0].split(".")[: old.count(".")], "*"])
    if name == "digest" and ":" not in old:
        return new.removeprefix("sha256:")
    return old if name in ("sha", "sha256") and old.lower() == new else new


def _splices(
    document: Document, match: Match, text: str, values: Mapping[str, str], hashes: Sequence[str]
) -> Iterator[Splice]:
    span = match.span
    yield Splice(span.start, span.end, text)
    if span.bounds and (above := re.search(r">(?=[ \t]*$)", document.before(span.start))):
        at = span.start - len(above.string) + above.end()
        yield Splice(at, at, "=")  # else the range would keep its own new version out
    if span.digest:
        if "digest" not in values:
            raise Refused(
                f"{_place(match)} also pins the image's digest, and the new one is not known. "
                "Give the dependency an `image` source."
            )
        yield Splice(*span.digest, values["digest"])
    if span.hashes:
        if not hashes:
            raise Refused(
                f"{_place(match)} has `--hash` options, and the new version's hashes are not known. "
                "Give the dependency a `pypi` source whose index lists them."
            )
        yield Splice(*span.hashes, hash_options(document.text, span.hashes, hashes))


def _confirm(
    pin: Pin, edited: Document, changes: Sequence[tuple[Match, str]], splices: Sequence[Splice], opaque: bool
) -> None:
    growth = accumulate((len(text) - (end - start) for start, end, text in splices), initial=0)
    moved = {splice.start: splice.start + shift for splice, shift in zip(splices, growth, strict=False)}
    try:
        spans = list(KINDS[pin.kind].locator.spans(edited, pin))
    except Refused as refusal:
        match, text = changes[0]
        raise Refused(f"Writing {code(text)} at {_place(match)} would break the file: {refusal}") from refusal
    read = {
        (match.span.start, match.text)
        for template in templates_of(pin)
        for match in fitting(edited, spans, template, opaque)
    }
    for match, text in changes:
        if (moved[match.span.start] + _as_scalar(pin, match, text).index(text), text) not in read:
            advice = (
                "Quote the value there." if match.span.unquoted_in else "Check the value, or widen the pin."
            )
            raise Refused(
                f"{code(text)} would not read back at {_place(match)} as {code(describe(pin))}. {advice}"
            )


def _warnings(match: Match, text: str, values: Mapping[str, str]) -> Iterator[str]:
    language = match.span.unquoted_in
    if language and (number := misread(text)):
        yield f"{_place(match)}: {language} reads {code(text)} as {number} unless it is quoted."
    field = "version" if "version" in match.fields else "tag"
    old, new = match.fields.get(field, ""), values.get(field, "")
    flavour = re.fullmatch(r"(v?)\d+(?:\.\d+)*([+-](?!(?:a|b|rc|alpha|beta|dev|post)[.\d]*$)[a-z].*)?", old)
    is_as_typed = field == "version" or "sha" not in values  # an upstream's tag has the shape that it has
    if flavour and any(flavour.groups()) and is_as_typed and re.fullmatch(r"\d+(?:\.\d+)*", new):
        value = f'value: "{flavour[1]}{{version}}{flavour[2] or ""}"'
        yield f"{_place(match)}: {code(old)} became {code(new)}. To keep its shape, set {code(value)}."


def needs_yaml_quotes(old: str, new: str) -> bool:
    """To Actions and Helm, `3.0` is `3`. A project that already wrote `2.0` may count on that."""
    is_whole = [bool(re.fullmatch(r"\d+\.0", each)) for each in (old, new)]
    return bool(misread(new)) or is_whole == [False, True]


def misread(text: str) -> str | None:
    """The number that an unquoted value turns into, where that loses some of it."""
    if re.fullmatch(r"\d+\.\d+0", text):
        return str(float(text))
    return "a number" if re.fullmatch(r"0\d+|\d+e\d+", text) else None


def _place(match: Match) -> str:
    return code(f"{match.path}:{match.line}")
