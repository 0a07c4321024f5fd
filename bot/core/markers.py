"""Hidden markers in the bot's own comments and PR bodies. They are stored, so their format is a promise."""

import base64
import hashlib
import hmac
import json
import re
from dataclasses import field
from itertools import zip_longest
from typing import Any

from bot.core.frozen import frozen

Content = dict[str, Any]
_NEXT_PART = "\n\n<!-- relbot:part v1 -->\n"


def tag(kind: str, key: str) -> str:
    """Names a comment, such as the reply to a job. It proves nothing: check the comment's author too."""
    return f"<!-- relbot:{kind} {key} -->"


def tags_of(body: str) -> list[str]:
    """The tags that open a comment. It has one for each of its parts, in their order."""
    heading = re.match(r"(?:<!-- relbot:[^>]*>)*", body)
    return re.findall(r"<[^>]*+>", heading[0] if heading else "")


def with_part(body: str, part_tag: str, text: str) -> str:
    """Sets or adds one part of a comment."""
    tags, rest = tags_of(body), body.replace("\r\n", "\n").partition("\n")[2]
    parts = dict(zip_longest(tags, rest.split(_NEXT_PART)[: len(tags)], fillvalue="")) | {part_tag: text}
    return f"{''.join(parts)}\n{_NEXT_PART.join(parts.values())}".strip()


def without_markers(text: str) -> str:
    return re.sub(r"<!-- relbot:(?:(?!<!--).)*? -->\s*", "", text)


def _sealed(kind: str, text: str) -> list[tuple[str, str]]:
    return re.findall(
        rf"<!-- relbot:signed v1 {re.escape(kind)} ([A-Za-z0-9+/=]+) ([0-9a-f]{{64}}) -->", text
    )


def peek(kind: str, text: str) -> Content | None:
    """A signed marker's content, unverified: good for bookkeeping, never for authority."""
    for payload, _ in _sealed(kind, text):
        try:
            content = json.loads(base64.b64decode(payload))
        except ValueError:
            continue
        if isinstance(content, dict):
            return content
    return None


@frozen
class Signer:
    """Signs and verifies markers.

    Any writer can edit the bot's comments, so what carries authority is signed for one repository's PR.
    """

    repo: str
    key: bytes = field(repr=False)

    def seal(self, number: int, kind: str, content: Content) -> str:
        payload = base64.b64encode(
            json.dumps(content, sort_keys=True, separators=(",", ":")).encode()
        ).decode()
        return f"<!-- relbot:signed v1 {kind} {payload} {self._signature(number, kind, payload)} -->"

    def open(self, number: int, kind: str, text: str) -> Content | None:
        for payload, signature in _sealed(kind, text):
            if hmac.compare_digest(signature, self._signature(number, kind, payload)):
                content: Content = json.loads(base64.b64decode(payload))
                return content
        return None

    def _signature(self, number: int, kind: str, payload: str) -> str:
        signed = f"{self.repo.lower()}\n{number}\n{kind}\n{payload}"
        return hmac.new(self.key, signed.encode(), hashlib.sha256).hexdigest()
