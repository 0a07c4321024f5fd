"""A request on a clone: no token, no GitHub."""

import os
from collections.abc import Callable
from pathlib import Path

from bot.config import REPO_CONFIG, Config, load_file, load_repo_config
from bot.context.base import Context
from bot.core.errors import Invalid
from bot.core.model import Person, Request, Role
from bot.forge.local import LocalForge
from bot.git import Clone
from bot.sources.catalogue import Catalogue


class LocalContext(Context):
    def __init__(
        self,
        path: Path,
        config_path: Path | None,
        data_dir: Path,
        request: Request,
        progress: Callable[[str], None] = lambda _: None,
    ) -> None:
        super().__init__(request, progress)
        self._clone = Clone(path, self.gate)
        self._forge = LocalForge(self._clone)
        self._config: Config | None = None
        self._given_config = config_path
        self.root = self._clone.work_tree or self._clone.git_dir
        self.name = str(self.root)
        self.data_dir = data_dir
        folders = [self.root, *([config_path.absolute().parent] if config_path else []), Path.cwd()]
        self.sources = Catalogue(data_dir, progress=progress, folders=folders)

    @property
    def forge(self) -> LocalForge:
        return self._forge

    @property
    def git(self) -> Clone:
        return self._clone

    @property
    def config_path(self) -> Path:
        return self._given_config or Path(os.path.relpath(self.root / REPO_CONFIG))

    @property
    def declared_config(self) -> Config:
        if self._config is None:
            self._config = self._load_config()
        return self._config

    @property
    def operator(self) -> Config:
        """The operator's configuration, which for a clone is its one file."""
        return self.declared_config

    def _load_config(self) -> Config:
        if self._given_config or self.config_path.exists():
            config = load_file(self.config_path, may_run=self._given_config is not None, check_schedule=False)
            # A file that only says where the advisories are leaves the clone as it is with no file.
            is_bare = config.advisories and not config.model_fields_set & {"discover", "dependencies"}
            return config.model_copy(update={"discover": True}) if is_bare else config
        committed = self.config_file[1]
        if committed is None:
            return Config.model_construct(set(), discover=True)
        config = load_repo_config(committed, trusted=True)
        if "run" in config.model_fields_set:
            raise Invalid(f"`{REPO_CONFIG}` may not set `run`. Pass a file with `--config`.")
        return config

    @property
    def config_file(self) -> tuple[str, bytes | None]:
        if self.config_path.is_file():
            return str(self.config_path), self.config_path.read_bytes()
        head = None if self._clone.work_tree else self._clone.branch("HEAD")
        return REPO_CONFIG, self._clone.read(head, REPO_CONFIG) if head else None

    @property
    def current_branch(self) -> str:
        return self._clone.current_branch

    def _declared_on(self, branch: str) -> Config:
        if branch == self.current_branch and not self._given_config:
            return self.declared_config  # the work tree's file is that branch's own
        return super()._declared_on(branch)

    @property
    def author(self) -> Person:
        return self._clone.user or self.committer

    def role_of(self, login: str) -> Role:
        """Whoever has the clone may do anything to it."""
        return Role.ADMIN
