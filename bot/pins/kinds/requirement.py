"""V in `NAME[extras]==V`, in any file."""

import re
from collections.abc import Iterator

from bot.core.markdown import code
from bot.pins.document import Document
from bot.pins.hashes import hashes_after
from bot.pins.kinds.names import near_name, starts_name
from bot.pins.pin import Pin, Span

NAME = r"[A-Za-z0-9](?:[A-Za-z0-9._-]*[A-Za-z0-9])?"
_EXTRAS = r"(?:[ \t]*\[[\w \t,.-]*\])?[ \t]*\(?"
_VERSION = r"v?\d(?:[\w!*]|[.+-](?=[\w*]))*+(?!\.[$%{])"  # `1.${MINOR}` is not version 1
_VARIABLE = r"""[\w.]*[$%{][^\s"',;\\]*"""  # never fits `{version}`, but a hint can show it


def _after_name(document: Document, package: str, rest: str) -> Iterator[re.Match[str]]:
    name = "[-_.]+".join(map(re.escape, re.split(r"[-_.]+", package)))
    for found in re.finditer(name + _EXTRAS + rest, document.text, re.IGNORECASE | re.ASCII):
        before = document.before(found.start())
        if starts_name(before) and not before.endswith("$"):
            yield found


def spans(document: Document, pin: Pin) -> Iterator[Span]:
    for found in _after_name(document, pin.selector or "", rf"===?[ \t]*({_VERSION}|{_VARIABLE})"):
        hashes = hashes_after(document.text, found.end())
        yield Span(*found.span(1), hashes=hashes, commented=document.in_comment(found.start()))


def hint(document: Document, pin: Pin) -> str | None:
    package = pin.selector or ""
    for found in _after_name(document, package, r"([<>~!]=|[<>=])[ \t]*(\d[\w.*+]*)"):
        lead = re.sub(r"([\[\]().])", r"\\\1", document.text[found.start() : found.start(2)])
        instead = f"{{regex: {document.path}, pattern: '{lead}(?P<value>[0-9][\\w.]*)'}}"
        what = "not an `==` pin" if found[1] == "=" else "a range, not a pin"
        return (
            f"{code(found[0])} on line {document.line_number(found.start())} of {code(document.path)} is "
            f"{what}. To move that number, pin it with `regex`: {code(instead)}."
        )
    for found in _after_name(document, package, r"""(?m:(?=[ \t]*(?:$|["';#@\\])))"""):
        if not document.in_comment(found.start()):
            return (
                f"Line {document.line_number(found.start())} of {code(document.path)} names {code(package)} "
                f"without a version. Write it as {code(package + '==VERSION')} first."
            )
    return near_name(document, package, r"(?<![\w.-])([\w.-]++)(?:\[[\w, .-]*\])?[ \t]*==")


def fault(package: str) -> str | None:
    if re.fullmatch(NAME, package):
        return None
    return f"{code(package)} is not a package name. Give the name alone, without extras or a version."
