"""Who the bot is on GitHub: a token, or an App."""

import re
from collections.abc import Callable
from functools import partial
from urllib.parse import quote, urlsplit

from bot.core.errors import Invalid, Rejected
from bot.core.model import Budget
from bot.core.settings import Settings
from bot.forge.github.app import App
from bot.forge.github.connection import Bearer, Connection, Json, Server
from bot.forge.records import Account, RepoInfo

_ACTIONS_USER = {"login": "github-actions[bot]", "id": 41898282}


class Credentials:
    """The bot's token or App.

    One for each process, shared by its jobs. Making it sends no request. An App wins over a token.
    """

    def __init__(
        self,
        settings: Settings,
        paced: bool = True,
        timeout: int = 15,
        require_lease: Callable[[], None] = lambda: None,
    ) -> None:
        """Checks the settings.

        `paced` spaces out writes. `timeout` is for each request, in seconds. `require_lease` is called right
        before each write, and may stop it.
        """
        self._server = Server(_api_url(settings.api_url), paced, timeout, require_lease)
        self._token = settings.token or ""
        self._account: Account | None = None
        self.repositories: dict[str, tuple[float, RepoInfo]] = {}  # by name, with when each was read
        self.app: App | None = None
        if settings.app_id and settings.app_private_key:
            self.app = App(self._server, settings.app_id, settings.app_private_key)
        elif settings.app_id or settings.app_private_key:
            missing = "GITHUB_APP_PRIVATE_KEY" if settings.app_id else "GITHUB_APP_ID"
            raise Invalid(f"{missing} is not set. A GitHub App needs both its id and its private key.")
        elif not self._token:
            raise Invalid(
                "No GitHub credentials. Set GITHUB_TOKEN, or GITHUB_APP_ID and GITHUB_APP_PRIVATE_KEY."
            )
        elif not re.fullmatch(r"[!-~]+", self._token):
            raise Invalid("GITHUB_TOKEN holds a space or another character that no token has. Copy it again.")

    def token(self, repo: str) -> str:
        """A token for this repository that is good for at least ten minutes."""
        return self.app.token(repo) if self.app else self._token

    def connect(self, repo: str) -> Connection:
        if not self.app:
            return Connection(self._server, Bearer(lambda: self._token), self._quota(repo))
        bearer = Bearer(partial(self.app.token, repo), partial(self.app.discard, repo))
        return Connection(self._server, bearer, self._quota(repo))

    def budget(self, repo: str) -> Budget | None:
        """The budget that a repository's requests draw on, as GitHub last told it to this process."""
        return self._server.limits.budget(self._quota(repo))

    def _quota(self, repo: str) -> str:
        # An owner has one installation, and an installation one rate limit.
        return repo.partition("/")[0].lower() if self.app else "the token"

    def account(self, api: Connection) -> Account:
        if not self._account:
            user = self._user(api)
            host = str(urlsplit(self._server.url).hostname).removeprefix("api.")
            self._account = Account(user["login"], f"{user['id']}+{user['login']}@users.noreply.{host}")
        return self._account

    def _user(self, api: Connection) -> Json:
        if self.app:
            return api.get("/users/" + quote(f"{self.app.slug()}[bot]"))
        try:
            return api.get("/user")
        except Rejected as refusal:
            if refusal.status == 403 and "not accessible by integration" in str(refusal):
                return _ACTIONS_USER
            raise


def _api_url(url: str) -> str:
    if not re.fullmatch(r"https?://([\w.-]+|\[[\da-f:]+\])(:\d{1,5})?(/[\w./-]*)?", url):
        raise Invalid("GITHUB_API_URL must look like `https://api.github.com` or `https://HOST/api/v3`.")
    return url
