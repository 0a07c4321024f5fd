"""What every area of the API shares."""

import re
from datetime import UTC, datetime
from urllib.parse import quote

from github.Repository import Repository

from bot.core.errors import Invalid
from bot.core.markdown import code
from bot.core.model import WriteGate
from bot.forge.github.credentials import Credentials


class Session:
    def __init__(self, credentials: Credentials, repo: str, gate: WriteGate) -> None:
        self._credentials = credentials
        self._name = repo
        self._owner = repo.partition("/")[0]
        self._path = repo_path(repo)
        self._gate = gate
        self._api = credentials.connect(repo)
        # Lazy, like all that it hands out: they can write without being fetched first.
        self._repository = Repository(self._api, url=self._path)

    def close(self) -> None:
        self._api.close()


def repo_path(repo: str) -> str:
    if not re.fullmatch(r"[\w-]+/(?!\.\.?$)[\w.-]+", repo, re.ASCII):
        raise Invalid(f"{code(repo)} is not a repository's name. Write it as `OWNER/NAME`.")
    return f"/repos/{repo}"


def segment(name: str) -> str:
    """Any name, as one step of a URL's path."""
    if not name.strip("."):  # HTTP libraries resolve `..`, even when it is escaped
        raise Invalid(f"{code(name)} is not a name that GitHub can look up.")
    return quote(name, safe="")


def timestamp(moment: datetime | None) -> str | None:
    return f"{moment.astimezone(UTC):%Y-%m-%dT%H:%M:%SZ}" if moment else None
