"""The `serve` command."""

import logging

import click

from bot.core import logs
from bot.core.model import Status
from bot.core.settings import Settings

_log = logging.getLogger("relbot.web")


@click.command()
@click.option("--host", default="0.0.0.0", show_default=True, help="The address to listen on.")
@click.option("--port", type=click.IntRange(0, 65_535), metavar="N", help="Default: $PORT, else 8000.")
def serve(host: str, port: int | None) -> None:
    """Run the service: the web process and a worker together."""
    from bot.web import app, server  # slow to import, and `relbot --help` loads this file
    from bot.worker import Worker, leave

    logs.configure()
    settings = Settings.from_environment()
    app.prepare(settings)
    worker = Worker(settings)
    listener = server.listen(host, settings.port if port is None else port)
    _log.info("Listening", extra={"host": host, "port": listener.getsockname()[1]})
    with server.serving(listener) as web_is_alive:
        asked_to_stop = worker.run(carry_on=web_is_alive)
    if not asked_to_stop:
        _log.error("The web process has ended")
    leave(0 if asked_to_stop else Status.FAILED.exit_code)
