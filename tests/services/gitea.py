"""A real Gitea on loopback: a forge that shares no code, and no mistakes, with the stand-in."""

import os
import pwd
import shutil
import subprocess
import tempfile
from contextlib import suppress
from pathlib import Path

import requests

from tests.jobs.samples import eventually
from tests.services.postgres import free_port

_SETTINGS = """\
RUN_MODE = prod
RUN_USER = {user}
WORK_PATH = {folder}
[server]
HTTP_ADDR = 127.0.0.1
HTTP_PORT = {port}
ROOT_URL = http://127.0.0.1:{port}/
DISABLE_SSH = true
OFFLINE_MODE = true
[database]
DB_TYPE = sqlite3
PATH = {folder}/gitea.db
SQLITE_JOURNAL_MODE = WAL
[security]
INSTALL_LOCK = true
[webhook]
ALLOWED_HOST_LIST = loopback
[cron.update_checker]
ENABLED = false
[actions]
ENABLED = false
[log]
LEVEL = Warn
"""


class Gitea:
    """A context manager. It has its own folder, since under root it runs as `nobody`."""

    def __enter__(self):
        program = shutil.which("gitea")
        assert program, "gitea is not on PATH (conda-forge has it)."
        port, is_root = free_port(), os.geteuid() == 0
        user = "nobody" if is_root else pwd.getpwuid(os.geteuid()).pw_name
        self.url = f"http://127.0.0.1:{port}"
        self._folder = folder = Path(tempfile.mkdtemp(prefix="relbot-gitea-"))
        (folder / "app.ini").write_text(_SETTINGS.format(user=user, folder=folder, port=port))
        shutil.copy(program, folder)  # `nobody` may have no way into the folder where it is installed
        for path in (folder, folder / "app.ini"):
            shutil.chown(path, user)
        self._command = [folder / "gitea", "--work-path", folder, "--config", folder / "app.ini"]
        self._options = {
            "user": user if is_root else None,
            "cwd": folder,
            "env": {"PATH": os.environ["PATH"], "HOME": str(folder)},
        }
        self._run("migrate")
        self._server = subprocess.Popen([*self._command, "web"], **self._options)
        eventually(self._is_ready)
        return self

    def __exit__(self, *_):
        self._server.kill()
        self._server.wait()
        shutil.rmtree(self._folder, ignore_errors=True)

    def add_user(self, login, admin=False):
        details = ["--email", f"{login}@example.com", "--random-password", "--must-change-password=false"]
        self._run("admin", "user", "create", "--username", login, *details, *(["--admin"] if admin else []))
        token = self._run("admin", "user", "generate-access-token", "-u", login, "--scopes", "all", "--raw")
        return User(f"{self.url}/api/v1", token.split()[-1])

    def _is_ready(self):
        assert self._server.poll() is None, "Gitea has stopped."
        with suppress(requests.ConnectionError):
            return requests.get(f"{self.url}/api/healthz", timeout=60).ok
        return False

    def _run(self, *arguments):
        done = subprocess.run([*self._command, *arguments], capture_output=True, text=True, **self._options)
        assert done.returncode == 0, done.stdout + done.stderr
        return done.stdout


class User:
    """Calls Gitea's own API: `user("POST", "/orgs", username="acme")`."""

    def __init__(self, api_url, token):
        self.token = token
        self._api_url = api_url

    def __call__(self, verb, path, **fields):
        login = {"Authorization": f"token {self.token}"}
        answer = requests.request(verb, self._api_url + path, json=fields or None, headers=login, timeout=60)
        assert answer.ok, f"{verb} {path}: {answer.status_code} {answer.text}"
        return (
            answer.json()
            if "json" in answer.headers.get("Content-Type", "") and answer.content
            else answer.text
        )
