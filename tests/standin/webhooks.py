"""Webhook deliveries, which wait in an outbox until a test sends them."""

import hmac
import json
import uuid
from dataclasses import dataclass, field
from urllib.parse import urlencode


@dataclass(frozen=True)
class Delivery:
    event: str
    payload: dict = field(repr=False)
    secret: str = field(repr=False)
    guid: str = field(default_factory=lambda: str(uuid.uuid4()))

    @property
    def name(self) -> str:
        """`pull_request.labeled`, or `push` for an event without actions."""
        return f"{self.event}.{self.payload['action']}" if "action" in self.payload else self.event

    def signed(self, *, form: bool = False, secret: str | None = None) -> tuple[bytes, dict[str, str]]:
        """The body and headers to POST."""
        text = json.dumps(self.payload)
        body = (urlencode({"payload": text}) if form else text).encode()
        digest = hmac.new((secret or self.secret).encode(), body, "sha256").hexdigest()
        return body, {
            "Content-Type": "application/x-www-form-urlencoded" if form else "application/json",
            "User-Agent": "GitHub-Hookshot/standin",
            "X-GitHub-Delivery": self.guid,
            "X-GitHub-Event": self.event,
            "X-Hub-Signature-256": f"sha256={digest}",
        }


class Outbox(list[Delivery]):
    """A plain list, oldest first: drop, repeat or reorder deliveries as you would any items."""

    def drain(self) -> list[Delivery]:
        """Take what is waiting. Safe while other threads add more."""
        taken = self[:]
        del self[: len(taken)]
        return taken
