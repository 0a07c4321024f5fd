"""What the environment says."""

import hmac
import os
from collections.abc import Mapping
from dataclasses import field
from pathlib import Path

from bot.core import redact
from bot.core.errors import Invalid
from bot.core.frozen import frozen


@frozen
class Settings:
    config_path: Path
    data_dir: Path
    api_url: str = "https://api.github.com"
    port: int = 8000
    shared_disk: bool = True
    paced: bool = True  # whether writes to GitHub are spaced out
    app_id: str | None = None
    app_private_key: str | None = field(default=None, repr=False)
    token: str | None = field(default=None, repr=False)
    webhook_secret: str | None = field(default=None, repr=False)
    signing_key: str | None = field(default=None, repr=False)
    database_url: str | None = field(default=None, repr=False)
    status_password: str | None = field(default=None, repr=False)

    def __post_init__(self) -> None:
        for secret in (self.token, self.webhook_secret, self.signing_key, self.status_password):
            redact.remember(secret, lasting=True)

    @classmethod
    def from_environment(cls, environment: Mapping[str, str] = os.environ) -> "Settings":
        given = {name: value.strip() for name, value in environment.items() if value.strip()}
        port = given.get("PORT", str(cls.port))
        if not port.isdecimal() or int(port) > 65_535:
            raise Invalid(f"PORT must be a number up to 65535, not `{port}`.")
        data_home = Path(given.get("XDG_DATA_HOME", "~/.local/share"))
        return cls(
            config_path=Path(given.get("RELBOT_CONFIG", "config.yaml")),
            data_dir=Path(given.get("RELBOT_DATA_DIR", data_home / "relbot")).expanduser().absolute(),
            api_url=given.get("GITHUB_API_URL", cls.api_url).rstrip("/"),
            port=int(port),
            shared_disk="DYNO" not in given,
            paced=given.get("RELBOT_PACING", "").lower() != "off",
            app_id=given.get("GITHUB_APP_ID"),
            app_private_key=given.get("GITHUB_APP_PRIVATE_KEY"),
            token=given.get("GITHUB_TOKEN"),
            webhook_secret=given.get("GITHUB_WEBHOOK_SECRET"),
            signing_key=given.get("RELBOT_SIGNING_KEY"),
            database_url=given.get("DATABASE_URL"),
            status_password=given.get("RELBOT_STATUS_PASSWORD"),
        )

    @property
    def marker_key(self) -> bytes:
        """The key that signs markers: as given, else derived from the most lasting secret at hand."""
        if self.signing_key:
            return self.signing_key.encode()
        secret = self.webhook_secret or self.app_private_key or self.token or ""
        return hmac.digest(secret.encode(), b"relbot markers", "sha256")
