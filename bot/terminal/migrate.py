import click

from bot import logs
from bot.console.session import JSON_OPTION, finish
from bot.model import Outcome, Status
from bot.replies.text import plain
from bot.settings import Settings


@click.command(params=[JSON_OPTION])
def migrate(as_json: bool) -> None:
    """Create or upgrade the service's database."""
    from bot.jobs.database import Database  # slow to import, and `relbot --help` loads this file

    logs.configure()
    database = Database(Settings.from_environment())
    database.set_up()
    finish(Outcome(Status.DONE, f"The database is ready: {plain(str(database))}."), as_json=as_json)
