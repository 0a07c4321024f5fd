"""Runs gunicorn beside a worker, for `relbot serve`."""

import multiprocessing
import os
import signal
import socket
import sys
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager

from gunicorn.app.wsgiapp import WSGIApplication  # type: ignore[import-untyped]

from bot.core.errors import Invalid


def listen(host: str, port: int) -> socket.socket:
    try:
        return socket.create_server((host, port), family=socket.AF_INET6 if ":" in host else socket.AF_INET)
    except (OSError, OverflowError) as error:
        raise Invalid(
            f"Cannot listen on port {port} of `{host}`: {error}. Choose another `--port`."
        ) from None


@contextmanager
def serving(listener: socket.socket) -> Iterator[Callable[[], bool]]:
    """Runs gunicorn, and yields a test of whether it still runs.

    It forks, so enter it before any thread starts.
    """
    process = multiprocessing.get_context("fork").Process(target=_run_gunicorn, args=(listener,))
    process.start()
    listener.close()
    try:
        yield process.is_alive
    finally:
        process.terminate()
        process.join()


def _run_gunicorn(listener: socket.socket) -> None:
    threading.Thread(target=_follow_parent, daemon=True).start()
    sys.argv = [
        "gunicorn",
        "--config",
        "python:bot.web.gunicorn_config",
        "--bind",
        f"fd://{listener.detach()}",
    ]
    WSGIApplication().run()


def _follow_parent() -> None:
    """Stops gunicorn when its parent ends.

    If the worker is killed outright, gunicorn must not live on and hold the port.
    """
    if parent := multiprocessing.parent_process():
        parent.join()
        os.kill(os.getpid(), signal.SIGTERM)
