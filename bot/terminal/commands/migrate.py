"""The `migrate` command."""

import click

from bot.core import logs
from bot.core.markdown import plain
from bot.core.model import Outcome, Status
from bot.core.settings import Settings
from bot.terminal.session import JSON_OPTION, finish


@click.command(params=[JSON_OPTION])
def migrate(as_json: bool) -> None:
    """Create or upgrade the service's database."""
    from bot.jobs.database import Database  # slow to import, and `relbot --help` loads this file

    logs.configure()
    database = Database(Settings.from_environment())
    database.set_up()
    finish(Outcome(Status.DONE, f"The database is ready: {plain(str(database))}."), as_json=as_json)
