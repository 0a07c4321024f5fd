"""The service's real processes, on loopback, with their logs kept for reading."""

import json
import os
import shlex
import subprocess
import sys
import tempfile
from pathlib import Path

import requests

from tests.jobs.samples import eventually

PROCFILE = dict(
    line.split(": ") for line in (Path(__file__).parents[2] / "Procfile").read_text().splitlines()
)


class Process:
    """A context manager for a command line such as `relbot worker`. It sees only the given settings."""

    def __init__(self, command, environment, folder):
        descriptor, path = tempfile.mkstemp(".log", dir=folder)
        self._output = Path(path)
        base = {"PATH": f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}", "HOME": str(folder)}
        with os.fdopen(descriptor, "w") as output:
            self.child = subprocess.Popen(
                shlex.split(command), env=base | environment, cwd=folder, stdout=output, stderr=output
            )

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self.stop()

    @property
    def output(self):
        return self._output.read_text()

    @property
    def log(self):
        """Fails on any line that is not JSON."""
        return [json.loads(line) for line in self.output.split("\n")[:-1]]

    def logged(self, message):
        """Waits for the first line whose message starts so."""

        def look():
            assert self.child.poll() is None, self.output
            return next((line for line in self.log if line["message"].startswith(message)), None)

        return eventually(look)

    @property
    def url(self):
        """Of a process told to listen on port 0."""
        return self.logged("Listening at")["message"].split()[2]

    def deliver(self, delivery):
        body, headers = delivery.signed()
        return requests.post(f"{self.url}/webhook", body, headers=headers, timeout=60)

    def stop(self):
        self.child.terminate()
        return self.child.wait(60)
