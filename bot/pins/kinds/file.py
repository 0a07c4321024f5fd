"""The whole file, less surrounding white space."""

from collections.abc import Iterator

from bot.core.markdown import code
from bot.pins.document import Document
from bot.pins.pin import Pin, Span


def spans(document: Document, pin: Pin) -> Iterator[Span]:
    if value := document.text.strip():
        start = document.text.index(value[0])
        yield Span(start, start + len(value))


def hint(document: Document, pin: Pin) -> str:
    return f"{code(document.path)} is empty. Write the current value in it."
