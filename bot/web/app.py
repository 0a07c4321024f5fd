"""Puts the Flask application together."""

from flask import Flask, Response
from werkzeug.exceptions import HTTPException

from bot.config import Config, load_file
from bot.core.errors import Invalid, Outage
from bot.core.model import Queue
from bot.core.settings import Settings
from bot.jobs.database import Database
from bot.jobs.monitor import Monitor
from bot.jobs.queue import JobQueue
from bot.jobs.timing import Timing
from bot.web import health, status, webhook


def create_app(
    settings: Settings,
    config: Config,
    queue: Queue,
    monitor: Monitor | None = None,
    timing: Timing | None = None,
) -> Flask:
    """Builds the Flask application. Without a monitor there is only `/webhook`."""
    app = Flask(__name__)
    # A chunked body is cut off at the limit without a word, so the webhook must see one byte more.
    app.config["MAX_CONTENT_LENGTH"] = app.config["MAX_FORM_MEMORY_SIZE"] = webhook.LARGEST_PAYLOAD + 1
    app.register_blueprint(webhook.routes(_webhook_secret(settings), config, queue, timing or Timing()))
    if monitor:
        app.register_blueprint(health.routes(monitor))
        if settings.status_password:
            app.register_blueprint(status.routes(settings.status_password, config, monitor))

    @app.errorhandler(HTTPException)
    def refused(error: HTTPException) -> Response:
        headers = [header for header in error.get_headers() if header[0] != "Content-Type"]
        return Response(f"{error.description}\n", error.code, headers, mimetype="text/plain")

    @app.errorhandler(Outage)
    def unavailable(outage: Outage) -> Response:
        app.logger.error("The job database is unavailable", extra={"cause": outage})
        return Response("The job database is unavailable. Try again later.\n", 503, mimetype="text/plain")

    return app


def prepare(settings: Settings) -> tuple[Config, Database, Timing]:
    """Checks everything that can be wrong before a port is opened. PostgreSQL may be down for now."""
    _webhook_secret(settings)
    config, database, timing = load_file(settings.config_path), Database(settings), Timing.from_environment()
    if database.is_sqlite:
        database.set_up()
    return config, database, timing


def from_environment() -> Flask:
    """Builds the application from the environment. gunicorn calls it in each of its processes."""
    settings = Settings.from_environment()
    config, database, timing = prepare(settings)
    queue = JobQueue(database)
    return create_app(settings, config, queue, Monitor(queue), timing)


def _webhook_secret(settings: Settings) -> str:
    if not settings.webhook_secret:
        raise Invalid(
            "GITHUB_WEBHOOK_SECRET is not set, so anybody could send commands. "
            "Set it, and the webhook's secret on GitHub, to the output of `openssl rand -hex 32`."
        )
    return settings.webhook_secret
