"""The whole file, less surrounding white space."""

import re
from collections.abc import Iterator

from bot.core.markdown import code
from bot.core.regexes import lazy_regex
from bot.pins import shapes
from bot.pins.document import Document
from bot.pins.formats import tool
from bot.pins.mentions import DraftPin, Found, Mention, TextFile, Unplaced
from bot.pins.pin import Pin, Span

_FOLDER = lazy_regex(r"(^|[/_.-])(pins?|pinned|versions)/[^/.][^/]*$", re.IGNORECASE)
_NAME = lazy_regex(r"\.?(.+?)[-_.](?:version|pin|commit|tag|hash|rev)(?:\.txt)?")
_LONGEST = 200


def wants(path: str) -> bool:
    return bool(_FOLDER.search(path) or _NAME.fullmatch(path.rpartition("/")[2].lower()))


def scan(file: TextFile) -> Iterator[Found]:
    value = file.content.strip()
    if tool.tool_of(file.path) or len(value) > _LONGEST or len(value.split()) != 1 or "==" in value:
        return
    named = _NAME.fullmatch(file.name)
    name, variant = shapes.split_variant(named[1] if named else file.name.removesuffix(".txt"))
    if shapes.COMMIT.fullmatch(value):
        place = DraftPin.of("file", value, value="{sha}")
        yield Mention(name, file.at(0), (place,), commit=value, variant=variant)
    elif shape := shapes.shape_of(value):
        place = DraftPin.of("file", value, value=shape.template)
        yield Mention(name, file.at(0), (place,), version=shape.version, variant=variant)
    else:
        yield Unplaced(file.at(0), name, "the file holds neither a version nor a full commit SHA")


def spans(document: Document, pin: Pin) -> Iterator[Span]:
    if value := document.text.strip():
        start = document.text.index(value[0])
        yield Span(start, start + len(value))


def hint(document: Document, pin: Pin) -> str:
    return f"{code(document.path)} is empty. Write the current value in it."
