"""Checks of this machine and its environment."""

import os
import shutil
from collections.abc import Iterator
from contextlib import closing
from pathlib import Path

from bot.config import Config
from bot.core.errors import Outage
from bot.core.markdown import code, count, plain, suggestion
from bot.core.model import Finding
from bot.core.settings import Settings
from bot.git import require_version
from bot.jobs.timing import Timing

_LEAST_FREE_BYTES = 10_000_000


def git() -> Iterator[Finding]:
    yield Finding("git", "pass", f"Version {require_version()}.")


def data_folder(settings: Settings) -> Iterator[Finding]:
    folder = code(settings.data_dir)
    if not _can_write(settings.data_dir):
        fix = "Set RELBOT_DATA_DIR to a folder that this user can write."
        yield Finding("data folder", "fail", f"{folder} cannot be written. {fix}")
    elif shutil.disk_usage(_nearest(settings.data_dir)).free < _LEAST_FREE_BYTES:
        fix = "Free some space, or set RELBOT_DATA_DIR to another disk."
        yield Finding("data folder", "fail", f"The disk of {folder} is full, or nearly. {fix}")
    else:
        yield Finding("data folder", "pass", f"{folder} can be written.")


def _nearest(folder: Path) -> Path:
    """The folder itself, or the nearest one above it that exists."""
    return next(each for each in (folder, *folder.parents) if os.path.lexists(each))


def _can_write(folder: Path) -> bool:
    nearest = _nearest(folder)
    return os.access(nearest, os.W_OK | os.X_OK) and nearest.is_dir()


def webhook_secret(settings: Settings) -> Iterator[Finding]:
    if settings.webhook_secret:
        yield Finding("webhook secret", "pass", "It is set. The webhook on GitHub must have the same one.")
    else:
        fix = "Set it, and the webhook's secret on GitHub, to the output of `openssl rand -hex 32`."
        yield Finding("webhook secret", "fail", f"GITHUB_WEBHOOK_SECRET is not set. {fix}")


def sandbox(config: Config, *, is_service: bool) -> Iterator[Finding]:
    prefix = config.run.sandbox
    if not config.run.commands:
        return
    if prefix and shutil.which(prefix[0]):
        yield Finding("sandbox", "pass", f"{code(prefix[0])} is installed.")
    elif prefix:
        yield Finding(
            "sandbox", "fail", f"{code(prefix[0])} is not on PATH. Install it, or change `run.sandbox`."
        )
    elif prefix is None and is_service:
        fix = "Set it to a command prefix such as bubblewrap, or to `[]` to accept the risk."
        yield Finding("sandbox", "fail", f"The service refuses `run` commands without `run.sandbox`. {fix}")


def switches(operator: Config) -> Iterator[Finding]:
    for switch, names in (("paused", operator.paused), ("dry_run", operator.dry_run)):
        for name in names:
            if name != "*" and not operator.repository(name):
                hint = suggestion(name, operator.repositories)
                yield Finding(switch, "review", f"{code(name)} is not in `repositories`.{hint}")


def timing() -> Iterator[Finding]:
    yield Finding("timing", "pass", f"The sweep runs every {Timing.from_environment().sweep:g} seconds.")


def database(settings: Settings) -> Iterator[Finding]:
    from sqlalchemy import make_url  # slow to import, and a local clone needs none of these

    from bot.jobs import heartbeat
    from bot.jobs.database import Database

    with closing(Database(settings)) as store:
        name = plain(str(store))
        file = Path(str(make_url(store.url).database)) if store.is_sqlite else None
        if file and not (_can_write(file.parent) and (os.access(file, os.W_OK) or not file.exists())):
            fix = "Give this user access to it, or set DATABASE_URL."
            yield Finding("database", "fail", f"{name} cannot be written. {fix}")
        elif file and not file.exists():  # connecting would create it
            yield Finding("database", "pass", f"{name} will be created on the first start.")
        else:
            try:
                workers = heartbeat.living(store)
            except Outage as outage:
                yield _unusable(name, outage)
            else:
                yield Finding("database", "pass", f"{name} answers.")
                yield _workers(len(workers))


def _unusable(name: str, outage: Outage) -> Finding:
    fix = "" if "relbot migrate" in str(outage) else " Check DATABASE_URL, and that the database is running."
    return Finding("database", "fail", f"{name}: {outage}{fix}")


def _workers(alive: int) -> Finding:
    if alive:
        return Finding("workers", "pass", f"{count(alive, 'worker')} alive.")
    return Finding(
        "workers", "review", "None is alive, so no job runs. Start `relbot serve` or `relbot worker`."
    )
