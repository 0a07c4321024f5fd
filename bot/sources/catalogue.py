"""Builds sources from their configuration, so that one run asks each only once."""

import copy
from collections.abc import Callable, Hashable, Iterable, Sequence
from dataclasses import dataclass
from pathlib import Path
from pkgutil import resolve_name
from threading import Lock, Timer
from typing import TYPE_CHECKING

from bot.config import SourceConfig
from bot.core.errors import Failed
from bot.core.markdown import code
from bot.core.once import Once
from bot.core.redact import redact
from bot.git.remote import Remote
from bot.sources.base import Source
from bot.sources.git import GitSource

if TYPE_CHECKING:
    from bot.sources.http import Connections

TokenFor = Callable[[str], Callable[[], str] | None]


class NotAsked(Failed):
    """Only a source could say, and the request is `--offline`."""


class Catalogue:
    """Safe to share between threads. A git source's relative path is looked for in `folders`.

    Catalogues with the same `shared` use the same HTTP connections.
    """

    is_offline = False
    is_auditing = False

    def __init__(
        self,
        data_dir: Path,
        *,
        progress: Callable[[str], None] = lambda _: None,
        token_for: TokenFor = lambda _: None,
        folders: Sequence[Path] = (),
        shared: Once | None = None,
        hides_paths: bool = False,
    ) -> None:
        self.data_dir = data_dir
        self.progress = progress
        self._token_for = token_for
        self._hides_paths = hides_paths
        self._folders = folders or [Path.cwd()]
        self.once = Once()
        self._shared = shared or Once()

    def offline(self) -> "Catalogue":
        """A copy that asks no source: it has no git upstreams, and raises NotAsked for anything else."""
        silent = copy.copy(self)
        silent.is_offline = True
        return silent

    def for_audit(self) -> "Catalogue":
        """A copy that may ask about advisories, even where `advisories` is not set."""
        auditing = copy.copy(self)
        auditing.is_auditing = True
        return auditing

    def _require_online(self, what: str) -> None:
        if self.is_offline:
            raise NotAsked(f"That needs an answer from {code(redact(what))}, and `--offline` asks no source.")

    def get(self, config: SourceConfig) -> Source:
        self._require_online(config.subject)
        return self.once(config, lambda: self._build(config))

    def git(self, config: SourceConfig | None) -> GitSource | None:
        """The git source for this configuration. None for any other kind."""
        source = self.get(config) if config and config.kind.has_commits and not self.is_offline else None
        return source if isinstance(source, GitSource) else None

    def sha256_of(self, url: str) -> str:
        from bot.sources import archive

        self._require_online(url)
        self.progress(f"Hashing {redact(url)}")
        return self.once(("sha256", url), lambda: archive.sha256_of(url, connections=self.connections()))

    def _build(self, config: SourceConfig) -> Source:
        implementation: type[Source] = resolve_name(config.kind.implementation)
        return implementation.build(config, self)

    def connections(self) -> "Connections":
        from bot.sources.http import Connections

        return self._shared(Connections, Connections)

    def remote(self, address: str) -> Remote:
        url = self.located(address)
        return Remote(url, self._token_for(url), hides_path=self._hides_paths)

    def located(self, url: str) -> str:
        """A URL as it is; or the absolute path that a relative one stands for."""
        if ":" in url.partition("/")[0]:
            return url
        places = [folder / Path(url).expanduser() for folder in self._folders]
        return str(next(filter(Path.exists, places), places[0]).resolve())


@dataclass
class _SharedCatalogue:
    catalogue: Catalogue
    users: set[str]
    expiry: Timer


class SharedCatalogues:
    """Lends one catalogue to all the jobs of a run, and forgets it when the last is done.

    Some of those jobs may run in other processes, or never, so a catalogue also expires after `seconds`.
    """

    def __init__(self, seconds: float = 600) -> None:
        self._seconds = seconds
        self._loans: dict[Hashable, _SharedCatalogue] = {}
        self._lock = Lock()

    def join(self, run: Hashable, fresh: Catalogue, users: Iterable[str]) -> Catalogue:
        """The run's catalogue. If it has none yet, that is `fresh`, until all these `users` have left."""
        with self._lock:
            if run not in self._loans:
                expiry = Timer(self._seconds, self._forget, [run])
                expiry.daemon = True
                self._loans[run] = _SharedCatalogue(fresh, set(users), expiry)
                expiry.start()
            return self._loans[run].catalogue

    def leave(self, run: Hashable, user: str) -> None:
        with self._lock:
            if loan := self._loans.get(run):
                loan.users.discard(user)
                if not loan.users:
                    self._loans.pop(run).expiry.cancel()

    def _forget(self, run: Hashable) -> None:
        with self._lock:
            self._loans.pop(run, None)
