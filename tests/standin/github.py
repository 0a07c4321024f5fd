"""The stand-in itself: its state, its clock, its logs and the hooks around each request."""

import itertools
import json
import secrets
import threading
import traceback
from collections.abc import Callable
from datetime import UTC, datetime, timedelta
from functools import partial
from pathlib import Path

from tests.standin import routes, schemas, shapes, smart_http
from tests.standin.accounts import ACTIONS_LOGIN, PERMISSIONS, App, Token, presented_secret
from tests.standin.budget import Budget
from tests.standin.faults import Action, Hook
from tests.standin.gitrepo import Date, Files
from tests.standin.repo import Repo
from tests.standin.server import ApiError, Call, Response, Server
from tests.standin.webhooks import Delivery, Outbox


class GitHub:
    """Serves from the moment it is made. Close it, or use it in a `with` block."""

    def __init__(
        self, root: Path | str, *, validate: bool = True, enterprise: bool = False, bot_login: str = "relbot"
    ) -> None:
        self.root = Path(root)
        self.validate = validate
        self.lock = threading.RLock()
        self.clock_offset = timedelta()
        self.webhook_secret = "stand-in webhook secret"
        self.outbox = Outbox()
        self.budget = Budget(self.now)
        self.requests: list[Call] = []
        self.git_requests: list[Call] = []
        self.writes: list[Call] = []
        self.repos: dict[str, Repo] = {}
        self.teams: dict[str, list[str]] = {}
        self.tokens: dict[str, Token] = {}
        self.users: dict[str, str] = {}  # by lower-case login
        self.app: App | None = None
        self.bot_login = bot_login
        self.token = self.personal_token(bot_login)
        self._ids = itertools.count(1001)
        self._before: list[Hook] = []
        self._after: list[Hook] = []
        self._violations: list[str] = []
        self._unchecked: list[Callable[[], list[str]]] = []
        self._prefix = "/api/v3" if enterprise else ""
        self._server = Server(self._answer)
        self.url = self._server.url
        self.api_url = self.url + self._prefix

    def __enter__(self) -> "GitHub":
        return self

    def __exit__(self, *_) -> None:
        self.close()

    def close(self) -> None:
        self._server.close()

    def now(self) -> datetime:
        return (datetime.now(UTC) + self.clock_offset).replace(microsecond=0)

    def advance(self, **duration: float) -> None:
        """Move GitHub's clock, by timedelta's arguments. Negative values go back."""
        self.clock_offset += timedelta(**duration)

    def next_id(self) -> int:
        return next(self._ids)

    def create_repo(
        self,
        name: str,
        files: Files | None = None,
        *,
        private: bool = False,
        default_branch: str = "main",
        date: Date = None,
    ) -> Repo:
        """A repository that the bot can write to, with one commit unless `files` is None."""
        repo = Repo(self, name, private=private, default_branch=default_branch)
        repo.grant(self.bot_login, "write")
        if files is not None:
            repo.commit(files, "Initial commit", date=date)
        repo.webhooks = True
        return repo

    def create_team(self, name: str, members: list[str] | tuple[str, ...] = ()) -> None:
        """`name` is ORG/TEAM."""
        self.teams[name.lower()] = [self.user(login) for login in members]

    def user(self, login: str) -> str:
        """Anyone who is mentioned to the stand-in exists from then on, spelt as they first were."""
        return self.users.setdefault(login.lower(), login)

    def personal_token(self, login: str, scopes: tuple[str, ...] | None = ("repo", "workflow")) -> str:
        """A classic token, or with no scopes a fine-grained one."""
        return self.issue_token("ghp", Token(self.user(login), scopes=scopes))

    def actions_token(self, repo: Repo) -> str:
        permissions = {
            name: level for name, level in PERMISSIONS.items() if name not in {"workflows", "members"}
        }
        login = self.user(ACTIONS_LOGIN)
        return self.issue_token(
            "ghs", Token(login, permissions=permissions, repos=frozenset({repo.name.lower()}))
        )

    def issue_token(self, prefix: str, token: Token) -> str:
        secret = f"{prefix}_{secrets.token_hex(18)}"
        self.tokens[secret] = token
        return secret

    def install_app(self, **settings) -> App:
        """Make the bot an App from now on. Takes App's fields: `repos`, `permissions`, `events`..."""
        self.app = App(
            **{"installed_at": self.now(), "slug": self.bot_login.removesuffix("[bot]")} | settings
        )
        self.bot_login = self.user(self.app.login)
        return self.app

    def environment(self) -> dict[str, str]:
        """The variables that point the bot here, as the App if one is installed."""
        where = {"GITHUB_API_URL": self.api_url, "GITHUB_WEBHOOK_SECRET": self.webhook_secret}
        if self.app:
            return where | {"GITHUB_APP_ID": str(self.app.id), "GITHUB_APP_PRIVATE_KEY": self.app.private_key}
        return where | {"GITHUB_TOKEN": self.token}

    def authenticate(self, call: Call) -> Token | None:
        """None for an anonymous caller."""
        if not (secret := presented_secret(call.headers)):
            return None
        token = self.tokens.get(secret)
        if not token or (token.expires_at and token.expires_at <= self.now()):
            raise ApiError(401, "Bad credentials")
        call.login = token.login
        return token

    def emit(self, repo: Repo, event: str, sender: str, **payload) -> None:
        if not repo.webhooks:
            return
        payload = {"repository": shapes.repository(repo), "sender": shapes.user(self, sender)} | payload
        if self.app and self.app.installed_on(repo):
            payload["installation"] = {"id": shapes.stable_id(repo.owner), "node_id": "I_installation"}
        self.outbox.append(Delivery(event, payload, self.webhook_secret))
        if self.validate:  # as text, since a test may go on to damage the payload on purpose
            self.check_later(schemas.webhook_problems, event, payload.get("action"), json.dumps(payload))

    def before(self, pattern: str, action: Action, *, times: int | None = 1, skip: int = 0) -> Hook:
        """Act before requests whose `VERB /path` matches. An answer from the hook stops the request."""
        self._before.append(hook := Hook(pattern, action, times, skip))
        return hook

    def after(self, pattern: str, action: Action, *, times: int | None = 1, skip: int = 0) -> Hook:
        """Act once a request has taken effect. An answer from the hook replaces the real one."""
        self._after.append(hook := Hook(pattern, action, times, skip))
        return hook

    def after_write(self, nth: int, action: Action) -> Hook:
        """Act after the nth write from now, API and git alike, before the client hears of it."""
        self._after.append(hook := Hook("", action, times=1, skip=nth - 1, writes_only=True))
        return hook

    @property
    def counted(self) -> list[Call]:
        """The requests that count against the rate limit."""
        return [call for call in self.requests if call.status != 304]

    def clear_logs(self) -> None:
        for log in (self.requests, self.git_requests, self.writes):
            log.clear()

    def check_later(self, check: Callable[..., list[str]], *arguments) -> None:
        """Loading a schema is slow, so no request waits for it."""
        if self.validate:
            self._unchecked.append(partial(check, *arguments))

    def report(self, violation: str) -> None:
        self._violations.append(violation)

    @property
    def violations(self) -> list[str]:
        """Traffic that broke GitHub's schemas, unknown routes, and exceptions in hooks or in here."""
        while self._unchecked:
            self._violations += self._unchecked.pop(0)()
        return self._violations

    def _answer(self, call: Call) -> Response:
        is_git = smart_http.PATH.fullmatch(call.path)
        if self._prefix and call.path == "/api/graphql":
            call.path = f"{self._prefix}/graphql"
        if not is_git and not call.path.startswith(self._prefix):
            self.report(f"{call}: outside the API")
            return Response(404)
        call.path = call.path.removeprefix(self._prefix)
        (self.git_requests if is_git else self.requests).append(call)
        try:
            if fault := self._run_hooks(self._before, call):
                return fault
            response = smart_http.answer(self, call) if is_git else self._answer_api(call)
            call.status = response.status
            if call.wrote:
                self.writes.append(call)
            return self._run_hooks(self._after, call) or response
        except Exception:
            self.report(f"{call}: {traceback.format_exc()}")
            return Response(500)

    def _answer_api(self, call: Call) -> Response:
        with self.lock:
            return self.budget.refusal() or self.budget.charge(call, routes.answer(self, call))

    def _run_hooks(self, hooks: list[Hook], call: Call) -> Response | None:
        for hook in list(hooks):
            with self.lock:
                due = hook.claim(call)
            if due and (response := hook.run(call)):
                return response
        return None
