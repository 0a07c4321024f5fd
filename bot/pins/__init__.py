"""Find a pinned value in a file's bytes and change nothing else. Pure: bytes in, bytes out."""

from bot.pins.checksums import stale_checksums
from bot.pins.document import MAX_FILE_BYTES
from bot.pins.finding import find, find_in, why_no_match
from bot.pins.parsing import PinConfigError, describe, parse_pin
from bot.pins.pin import Edit, Match, Pin
from bot.pins.rewriting import bare_version, new_text, rewrite
from bot.pins.template import Template, render

__all__ = [
    "MAX_FILE_BYTES",
    "Edit",
    "Match",
    "Pin",
    "PinConfigError",
    "Template",
    "bare_version",
    "describe",
    "find",
    "find_in",
    "new_text",
    "parse_pin",
    "render",
    "rewrite",
    "stale_checksums",
    "why_no_match",
]
