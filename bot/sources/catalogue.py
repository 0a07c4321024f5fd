"""Builds sources from their configuration, so that one run asks each only once."""

from collections.abc import Callable, Sequence
from pathlib import Path

from bot.config import SourceConfig
from bot.git.remote import Remote
from bot.redact import redact
from bot.sources.base import Once, Source
from bot.sources.git import GitSource, Upstream

TokenFor = Callable[[str], Callable[[], str] | None]


class Catalogue:
    """Safe to share between threads. A git source's relative path is looked for in `folders`."""

    def __init__(
        self,
        data_dir: Path,
        *,
        progress: Callable[[str], None] = lambda _: None,
        token_for: TokenFor = lambda _: None,
        folders: Sequence[Path] = (),
    ) -> None:
        self._data_dir = data_dir
        self._progress = progress
        self._token_for = token_for
        self._folders = folders or [Path.cwd()]
        self._once = Once()

    def get(self, config: SourceConfig) -> Source:
        return self._once(config, lambda: self._build(config))

    def git(self, config: SourceConfig | None) -> GitSource | None:
        """None unless it is a git source."""
        source = self.get(config) if config and config.git else None
        return source if isinstance(source, GitSource) else None

    def sha256_of(self, url: str) -> str:
        from bot.sources import archive

        self._progress(f"Hashing {redact(url)}")
        return self._once(("sha256", url), lambda: archive.sha256_of(url))

    def _build(self, config: SourceConfig) -> Source:
        if config.git:
            url = self._located(config.git)
            return GitSource(self._once(url, lambda: self._upstream(url)), config.tag, config.branch)
        # These two bring in an HTTP stack that many commands never need.
        self._progress(f"Looking up {config.pypi or config.image}")
        if config.pypi:
            from bot.sources.pypi import PypiSource

            return PypiSource(config.pypi, config.index)
        from bot.sources.image import ImageSource

        return ImageSource(str(config.image), config.tag, allow_loopback=True)

    def _upstream(self, url: str) -> Upstream:
        return Upstream(Remote(url, self._token_for(url)), self._data_dir, self._progress)

    def _located(self, url: str) -> str:
        if ":" in url.partition("/")[0]:
            return url
        places = [folder / Path(url).expanduser() for folder in self._folders]
        return str(next(filter(Path.exists, places), places[0]).resolve())
