"""Builds contexts from the environment."""

import os
import re
from collections.abc import Callable
from contextlib import suppress
from dataclasses import replace
from pathlib import Path

from bot.config import Config, load_file
from bot.context import Context, LocalContext, Services
from bot.core.errors import Invalid
from bot.core.markdown import code
from bot.core.model import Queue, Request
from bot.core.settings import Settings
from bot.dependencies.pinned import read_pins
from bot.git import require_version


def build_services(
    settings: Settings, queue: Queue | None = None, *, operator: Config | None = None
) -> Services:
    """Builds what a process's jobs share. Makes no request."""
    from bot.forge.github import (  # slow to import, and a local clone needs none of it
        Credentials,
        GitHubForge,
    )

    def require_lease() -> None:
        services.require_lease()  # a worker sets it later

    credentials = Credentials(settings, paced=settings.paced, require_lease=require_lease)
    services: Services = Services(
        settings,
        load_file(settings.config_path) if operator is None else operator,
        lambda repo, gate: GitHubForge(credentials, repo, gate),
        queue,
        budget=credentials.budget,
    )
    return services


def terminal_context(
    settings: Settings, repo: str, config_path: Path | None, progress: Callable[[str], None]
) -> Context:
    """Builds the context for a terminal command.

    `repo` is a folder if there is one of that name, else OWNER/NAME.
    """
    require_version()
    request_id = f"terminal-{os.urandom(6).hex()}"
    if Path(repo).exists():
        return LocalContext(
            Path(repo), config_path, settings.data_dir, Request(request_id, "terminal"), progress
        )
    if not re.fullmatch(r"[\w-]+/[\w.-]+", repo):
        raise Invalid(f"{code(repo)} is neither a folder nor OWNER/NAME.")
    if not settings.token and not settings.app_id:
        raise Invalid(f"There is no folder {code(repo)}. To work on GitHub, set `GITHUB_TOKEN`.")
    operator = load_file(config_path, check_schedule=False) if config_path else Config()
    services = build_services(
        replace(settings, config_path=config_path or settings.config_path), operator=operator
    )
    services.progress = progress
    with services.open(repo, Request(request_id, "terminal")) as anonymous:
        login = anonymous.forge.account().login
    actor = None if login.endswith("[bot]") else login  # a person's token acts with that person's role
    return services.open(repo, Request(request_id, "terminal", actor))


def repo_to_check(settings: Settings, config_path: Path) -> str:
    """The repository for a `check` with no `--repo`.

    It is this clone if it has any of the pins, else a configured repository.
    """
    repositories = load_file(config_path).repositories
    if not repositories:
        return "."
    with suppress(Invalid):  # no clone, or an empty one
        ctx = LocalContext(Path(), config_path, settings.data_dir, Request("probe", "terminal"))
        read = read_pins(ctx, ctx.tip(ctx.current_branch), ctx.config.dependencies)
        if any(pinned.places for pinned in read.values()):
            return "."
    return repositories[0]
