"""A request on a GitHub repository."""

import re
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field
from datetime import datetime
from functools import cached_property
from typing import Self

from bot.config import REPO_CONFIG, Config, load_repo_config
from bot.context.base import Context
from bot.context.flood import FloodGuard
from bot.context.project import utc_now
from bot.core.errors import Invalid, Rejected
from bot.core.index import Index, MemoryIndex
from bot.core.markdown import code
from bot.core.markers import Signer
from bot.core.model import Budget, Queue, Request, Role, WriteGate
from bot.core.once import Once
from bot.core.regexes import lazy_regex
from bot.core.settings import Settings
from bot.forge.protocol import HostedForge
from bot.forge.records import PullRequest
from bot.git import Mirror
from bot.git.remote import Remote
from bot.sources.catalogue import Catalogue

_MOST_CONFIG_VERSIONS = 20  # that are searched for a valid one

_REPOSITORY_URL = lazy_regex(
    r"(?P<server>https?://[^/@]+/)(?P<name>[\w-]+/(?!\.+(?:/|$))[\w.-]+?)(?:\.git)?/?", re.ASCII
)


@dataclass
class Services:
    """What a process's jobs share."""

    settings: Settings
    operator: Config
    open_forge: Callable[[str, WriteGate], HostedForge]
    queue: Queue | None = None
    index: Index = field(default_factory=MemoryIndex)
    budget: Callable[[str], Budget | None] = lambda _: None  # by repository, as last heard
    now: Callable[[], datetime] = utc_now
    progress: Callable[[str], None] = lambda _: None
    flood: FloodGuard = field(default_factory=FloodGuard)
    review_flood: FloodGuard = field(default_factory=FloodGuard)  # apart, so reviewing costs no replies
    shared: Once = field(default_factory=Once)  # connections and caches, each under its class
    require_lease: Callable[[], None] = lambda: None
    own_workflow: str | None = None  # in GitHub Actions, the path of the workflow that relbot runs in

    def open(self, repo: str, request: Request, sources: Catalogue | None = None) -> "HostedContext":
        """Opens a context for one request. Pass `sources` to share look-ups with other contexts."""
        return HostedContext(self, repo, request, sources or self.new_catalogue(repo))

    def new_catalogue(self, repo: str | None = None) -> Catalogue:
        """A catalogue that reads public upstreams on the server with the credentials for `repo`."""
        return Catalogue(
            self.settings.data_dir,
            progress=self.progress,
            token_for=lambda url: self._token_for(url) or (self._public_token(url, repo) if repo else None),
            shared=self.shared,
            hides_paths=True,
        )

    def _public_token(self, url: str, repo: str) -> Callable[[], str] | None:
        """The bot's token for a public repository on the same server, which throttles anonymous git.

        The token may open private repositories too, so GitHub is first asked whether this one is public.
        """
        if not (found := _REPOSITORY_URL.fullmatch(url)):
            return None
        with self.open(repo, Request("source", "event")) as ctx, suppress(Rejected):
            server = found["server"].lower()
            if ctx.forge.info().clone_url.lower().startswith(server) and ctx.forge.is_public(found["name"]):
                token = ctx.forge.git_token()
                return lambda: token
        return None

    def _token_for(self, url: str) -> Callable[[], str] | None:
        """The bot's token for a source.

        A private source gets it only if it is one of the operator's own repositories.
        """
        path = url.rstrip("/").removesuffix(".git").lower()
        for repo in self.operator.repositories:
            if path.endswith(f"/{repo.lower()}"):
                with self.open(repo, Request("source", "event")) as ctx:
                    if ctx.forge.info().clone_url.removesuffix(".git").lower() == path:
                        token = ctx.forge.git_token()
                        return lambda: token
        return None


class HostedContext(Context):
    """A request on GitHub. Code that needs PRs, comments or checks takes this type."""

    hosted = True
    _is_mending = False

    def __init__(
        self, services: Services, repo: str, request: Request, sources: Catalogue, *, dry_run: bool = False
    ) -> None:
        super().__init__(request, services.progress, dry_run=dry_run)
        self._roles: dict[str, Role] = {}
        self._pulls: dict[int, PullRequest | None] = {}
        self.services = services
        self.name = repo
        self.sources = sources
        self.data_dir = services.settings.data_dir
        self.queue = services.queue
        self.index = services.index
        self.now = services.now
        self.shared = services.shared
        self._forge = services.open_forge(repo, self.gate)

    def __exit__(self, *_: object) -> None:
        self._forge.close()

    def require_lease(self) -> None:
        self.services.require_lease()

    @property
    def forge(self) -> HostedForge:
        return self._forge

    @cached_property
    def git(self) -> Mirror:
        info = self._forge.info()
        remote = Remote(info.clone_url, self._forge.git_token)
        return Mirror(
            self.data_dir, remote, first_branch=info.default_branch, gate=self.gate, progress=self.progress
        )

    @property
    def operator(self) -> Config:
        return self.services.operator

    @cached_property
    def _own_file(self) -> bytes | None:
        tip = self.git.branch(self.default_branch)
        return self.git.read(tip, REPO_CONFIG) if tip else None

    @cached_property
    def declared_config(self) -> Config:
        try:
            return self._overlaid(self._own_file)
        except Invalid:
            if not self._is_mending or self._last_valid_config is None:
                raise
            return self._config_despite_mistakes()

    def _overlaid(self, own_file: bytes | None) -> Config:
        return self.operator.overlaid_with(load_repo_config(own_file)) if own_file else self.operator

    @contextmanager
    def mending(self) -> Iterator[Self]:
        """Gives a copy that goes by the last valid configuration wherever the present one is invalid."""
        with self.derive() as derived:
            derived._is_mending = True
            yield derived

    @property
    def config_mistake(self) -> str | None:
        """What is wrong with the default branch's configuration, if anything."""
        if self._is_mending and self._own_file:
            try:
                load_repo_config(self._own_file)
            except Invalid as mistakes:
                return str(mistakes)
        return None

    def _declared_on(self, branch: str) -> Config:
        try:
            return super()._declared_on(branch)
        except Invalid:
            for file in self._earlier_files(branch) if self._is_mending else ():
                with suppress(Invalid):
                    own = load_repo_config(file) if file else Config()
                    return self.declared_config.with_pins_of(own)
            raise

    def _earlier_files(self, branch: str) -> Iterator[bytes | None]:
        """Yields the configuration as it was before each of its latest changes, newest first."""
        latest = ("--first-parent", f"-{_MOST_CONFIG_VERSIONS}", self.tip(branch))
        for commit in self.git.log(*latest, paths=[REPO_CONFIG]):
            yield self.git.read(commit.parents[0], REPO_CONFIG) if commit.parents else None

    @cached_property
    def _last_valid_config(self) -> Config | None:
        for file in self._earlier_files(self.default_branch):
            with suppress(Invalid):
                return self._overlaid(file)
        return None

    def _config_despite_mistakes(self) -> Config:
        """The last valid policy, with the switches of the repository's present file.

        A mistake elsewhere in that file must not lift its `paused` or `dry_run`.
        """
        valid = self._last_valid_config or self.operator
        switches = re.findall(rb"(?m)^(?:paused|dry_run):.*", self._own_file or b"")
        with suppress(Invalid):
            return valid.overlaid_with(load_repo_config(b"\n".join(switches)))
        return valid

    @property
    def config_file(self) -> tuple[str, bytes | None]:
        has_own = self._own_file and load_repo_config(self._own_file).dependencies
        if has_own or not self.operator.dependencies:
            return REPO_CONFIG, self._own_file
        path = self.services.settings.config_path
        return str(path), path.read_bytes()

    @property
    def signer(self) -> Signer:
        return Signer(self.name, self.services.settings.marker_key)

    def elsewhere(self, repo: str) -> "HostedContext":
        """The same request in another repository. Use it in a `with` block."""
        return HostedContext(self.services, repo, self.request, self.sources, dry_run=self.dry_run)

    def role_of(self, login: str) -> Role:
        if login.lower() not in self._roles:
            self._roles[login.lower()] = self.forge.role(login)
        return self._roles[login.lower()]

    def pull(self, number: int) -> PullRequest:
        """The PR as first seen in this job. For a new look, ask `forge`."""
        if number not in self._pulls:
            self._pulls[number] = self.forge.pull(number)
        if pull := self._pulls[number]:
            return pull
        raise Invalid(f"There is no pull request #{number} in {code(self.name)}.")

    def known_pull(self, number: int) -> PullRequest:
        return self.pull(number)

    def pulls_with_commit(self, sha: str) -> list[PullRequest]:
        return self.forge.pulls_with_commit(sha)

    def pull_head(self, number: int) -> str | None:
        return self.git.pull_head(number)
