"""Settings for `gunicorn --config python:bot.web.gunicorn_config`. It listens on `$PORT`."""

import os
import sys

from gunicorn.glogging import Logger  # type: ignore[import-untyped]

from bot.core import logs
from bot.core.errors import RelbotError
from bot.core.settings import Settings
from bot.web.app import prepare


class _JsonLogger(Logger):  # type: ignore[misc]
    def setup(self, cfg: object) -> None:
        super().setup(cfg)
        logs.configure()


try:
    _settings = Settings.from_environment()
    prepare(_settings)
except RelbotError as error:
    sys.exit(f"relbot cannot start. {error}")

wsgi_app = "bot.web.app:from_environment()"
bind = f"0.0.0.0:{_settings.port}"
workers = os.environ.get("WEB_CONCURRENCY", "2")
threads = 4
graceful_timeout = 10  # GitHub waits no longer for an answer
control_socket_disable = True
logger_class = _JsonLogger
