"""A real PostgreSQL server on loopback, which a test can stop, crash and start again."""

import os
import shutil
import socket
import subprocess
import tempfile
import uuid
from pathlib import Path

import psycopg


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as probe:
        return probe.getsockname()[1]


def _programs():
    """Debian keeps the server's programs off PATH."""
    on_path = shutil.which("pg_ctl")
    found = [Path(on_path)] if on_path else sorted(Path("/usr/lib/postgresql").glob("*/bin/pg_ctl"))
    assert found, "PostgreSQL is not installed (apt-get install postgresql)."
    return found[-1].parent


class Postgres:
    """A context manager. It has its own folder, since under root it runs as `nobody`."""

    def __init__(self, fsync=True):
        """Without `fsync` it still loses nothing in a crash of its own, only in one of the machine."""
        self._fsync = fsync

    def __enter__(self):
        self.port = free_port()
        self._user = "nobody" if os.geteuid() == 0 else None
        self._folder = Path(tempfile.mkdtemp(prefix="relbot-postgres-"))
        if self._user:
            shutil.chown(self._folder, self._user)
        self._run("initdb", "--username=relbot", "--auth=trust", "--encoding=UTF8", "--locale=C", "--no-sync")
        self.start()
        return self

    def __exit__(self, *_):
        if self.running:
            self.stop(crash=True)
        shutil.rmtree(self._folder)

    @property
    def running(self):
        return (self._folder / "data" / "postmaster.pid").exists()

    def start(self):
        options = f"-p {self.port} -c listen_addresses=127.0.0.1 -c unix_socket_directories=''"
        options += f" -c fsync={self._fsync}"
        self._run("pg_ctl", "start", "--wait", "--log=server.log", f"--options={options}")

    def stop(self, crash=False):
        self._run("pg_ctl", "stop", "--wait", f"--mode={'immediate' if crash else 'fast'}")

    def restart(self, crash=False):
        self.stop(crash)
        self.start()

    def new_database(self):
        """An empty database's URL, spelt as Procfile hosts spell it."""
        server, name = f"postgres://relbot@127.0.0.1:{self.port}", f"test_{uuid.uuid4().hex}"
        with psycopg.connect(f"{server}/postgres", autocommit=True) as connection:
            connection.execute(f"CREATE DATABASE {name}")
        return f"{server}/{name}"

    def _run(self, program, *arguments):
        command = [_programs() / program, "--pgdata=data", *arguments]
        done = subprocess.run(command, cwd=self._folder, user=self._user, capture_output=True, text=True)
        assert done.returncode == 0, done.stdout + done.stderr
