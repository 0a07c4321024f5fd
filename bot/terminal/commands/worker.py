"""The `worker` command."""

import click

from bot.core import logs
from bot.core.settings import Settings


@click.command()
def worker() -> None:
    """Run queued jobs, the schedule and the sweep."""
    from bot.worker import Worker, leave  # slow to import, and `relbot --help` loads this file

    logs.configure()
    Worker(Settings.from_environment()).run()
    leave(0)
