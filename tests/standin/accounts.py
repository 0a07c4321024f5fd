"""Who is calling: personal tokens, the Actions token, and a GitHub App."""

import base64
from dataclasses import dataclass, field
from datetime import datetime, timedelta
from functools import cache

import jwt
from cryptography.hazmat.primitives import serialization
from cryptography.hazmat.primitives.asymmetric import rsa

from tests.standin.server import ApiError

ROLES = ("none", "read", "triage", "write", "maintain", "admin")
EVENTS = (
    "check_run",
    "issue_comment",
    "issues",
    "pull_request",
    "pull_request_review",
    "pull_request_review_comment",
    "push",
    "status",
)
PERMISSIONS = {
    "actions": "write",
    "checks": "read",
    "contents": "write",
    "issues": "write",
    "members": "read",
    "metadata": "read",
    "pull_requests": "write",
    "statuses": "write",
    "workflows": "write",
}
ACTIONS_LOGIN = "github-actions[bot]"


def at_least(role: str, needed: str) -> bool:
    return ROLES.index(role) >= ROLES.index(needed)


@dataclass(frozen=True)
class Token:
    """A person's token has their roles. An installation's has `permissions` on `repos` instead."""

    login: str
    scopes: tuple[str, ...] | None = None
    permissions: dict[str, str] | None = None
    repos: frozenset[str] | None = None  # in lower case; None is all
    expires_at: datetime | None = None

    @property
    def is_installation(self) -> bool:
        return self.permissions is not None

    def covers(self, repo) -> bool:
        return self.repos is None or repo.name.lower() in self.repos

    def grants(self, permission: str) -> bool:
        """`permission` is written as GitHub does in errors: `contents=write`."""
        name, level = permission.split("=")
        return self.permissions.get(name) in {level, "write"}

    def sees(self, repo) -> bool:
        if self.is_installation:
            return self.covers(repo) or not repo.private
        return repo.role(self.login) != "none"

    def can_push(self, repo) -> bool:
        if self.is_installation:
            return self.covers(repo) and self.grants("contents=write")
        return at_least(repo.role(self.login), "write")

    def can_edit_workflows(self) -> bool:
        if self.is_installation:
            return self.grants("workflows=write")
        return self.scopes is None or "workflow" in self.scopes


@cache
def _key() -> rsa.RSAPrivateKey:
    return rsa.generate_private_key(public_exponent=65537, key_size=2048)


@dataclass
class App:
    installed_at: datetime
    repos: list[str] | None = None  # None: every repository but forks
    permissions: dict[str, str] = field(default_factory=PERMISSIONS.copy)
    events: tuple[str, ...] = EVENTS
    token_lifetime: timedelta = timedelta(hours=1)
    id: int = 4242
    slug: str = "relbot"

    @property
    def login(self) -> str:
        return f"{self.slug}[bot]"

    @property
    def private_key(self) -> str:
        form = serialization.PrivateFormat.TraditionalOpenSSL
        return _key().private_bytes(serialization.Encoding.PEM, form, serialization.NoEncryption()).decode()

    def installed_on(self, repo) -> bool:
        return repo.parent is None if self.repos is None else repo.name in self.repos

    def check_jwt(self, text: str) -> None:
        try:
            claims = jwt.decode(text, _key().public_key(), algorithms=["RS256"])
        except jwt.PyJWTError:
            raise ApiError(401, "A JSON web token could not be decoded") from None
        if str(claims["iss"]) != str(self.id):
            raise ApiError(404, "Integration not found")


def presented_secret(headers: dict[str, str]) -> str | None:
    """The token or JWT in an Authorization header, as the API or git sends it."""
    scheme, _, value = headers.get("authorization", "").partition(" ")
    if scheme.lower() == "basic":
        return base64.b64decode(value).decode().partition(":")[2]
    return value or None
