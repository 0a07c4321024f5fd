"""What follows `IMAGE:`, in any file."""

import re
from collections.abc import Iterator

from bot.core.markdown import code
from bot.pins.document import Document
from bot.pins.kinds.names import near_name, starts_name
from bot.pins.pin import Pin, Span

_HUB = r"(?:(?:index\.|registry-1\.)?docker\.io/)?(?:library/)?"  # spellings of the same image
_PREFIX = re.compile(rf"(?:docker://)?{_HUB}\Z")
_VARIABLE = r"\$?\{\{.{0,200}?\}\}|\$?\{[^}\n]{0,200}\}|\$\([^)\n]{0,200}\)|\$\w+|%\w+%?|<<.{0,200}?>>"
_TAG = rf"(?:[.-]*(?:\w|{_VARIABLE}))++"
_DIGEST = r"sha256:[0-9a-f]{64}"


def spans(document: Document, pin: Pin) -> Iterator[Span]:
    name = re.escape(re.sub(f"^{_HUB}", "", pin.selector or ""))
    pattern = rf"{name}(?=[:@])(?::(?P<tag>{_TAG}))?(?:@(?P<digest>{_DIGEST})|(?!/|@\w))"
    for found in re.finditer(pattern, document.text, re.ASCII):
        before = _PREFIX.sub("", document.before(found.start())[-60:])
        if not starts_name(before) or before.endswith(("/", "$", "${")):
            continue
        commented = document.in_comment(found.start())
        if found["digest"] and pin.value == "{digest}":
            yield Span(*found.span("digest"), commented=commented)
        elif found["tag"] and "digest" in pin.placeholders:
            yield Span(found.start("tag"), found.end(), commented=commented)
        elif found["tag"]:
            digest = found.span("digest") if found["digest"] else None
            yield Span(*found.span("tag"), digest=digest, commented=commented)


def hint(document: Document, pin: Pin) -> str | None:
    if f"{pin.selector}@sha256:" in document.text:
        return f'{code(document.path)} pins {code(pin.selector)} by digest alone. Set `value: "{{digest}}"`.'
    return near_name(document, pin.selector or "", r"(?<![\w./${}-])([\w./${}-]++):\w")


def fault(name: str) -> str | None:
    if re.search(r"[\s@]|:[^/]*$|://", name):
        return f"{code(name)} is not an image's name. Give it without a tag or digest, as in `nvidia/cuda`."
    return None
