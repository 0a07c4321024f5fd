"""Runs a repository's code: with a time limit, with no secrets, and leaving nothing running."""

import contextlib
import os
import re
import select
import shlex
import signal
import subprocess
import sys
import time
from collections.abc import Mapping, Sequence
from pathlib import Path

from bot.core.cleanup import group_killer, scratch_folder
from bot.core.errors import Invalid, Refused
from bot.core.frozen import frozen
from bot.core.markdown import block, code, defuse, paragraphs
from bot.core.redact import redact, without_folders
from bot.core.regexes import lazy_regex

# An allow-list, since a secret can go by any name.
_PASSED_ON = lazy_regex(
    r"PATH|LANG|LC_\w+|TZ|SSL_CERT_(FILE|DIR)|(REQUESTS|CURL)_CA_BUNDLE|PIP_CERT"
    r"|PIP_(EXTRA_)?INDEX_URL|(?i:(https?|no)_proxy)"
)
_LOGIN = lazy_regex(r"(?<!\S)(\w+://)?\S*@")
_COLOUR = lazy_regex(r"\x1b\[[\d;?]*[A-Za-z]")
_SHOWN_LINES, _SHOWN_CHARACTERS = 30, 4000
_KEPT_OUTPUT = 64 * 1024
_GLANCE = 0.02  # seconds between looks at whether a quiet command has ended


@frozen
class Failure:
    """How a command ended, in words, and the last lines of its output."""

    ending: str
    tail: str

    def worded(self, sentence: str) -> str:
        return paragraphs(f"{sentence} Its output ends:", block(defuse(self.tail))) if self.tail else sentence


def run_in(work_tree: Path, command: Sequence[str], sandbox: Sequence[str], seconds: float) -> None:
    """Runs a command in a work tree.

    Raises Refused, with the end of its output, unless the command succeeds in time.
    """
    if failure := attempt(work_tree, command, sandbox, seconds, {}):
        said = f"{code(redact(shlex.join(command)))} {failure.ending}, so nothing was pushed."
        raise Refused(failure.worded(said))


def attempt(
    work_tree: Path,
    command: Sequence[str],
    sandbox: Sequence[str],
    seconds: float,
    variables: Mapping[str, str],
) -> Failure | None:
    """Runs a command in a work tree, with these variables besides the usual ones."""
    arguments = [*(part.replace("{worktree}", str(work_tree)) for part in sandbox), *command]
    with scratch_folder() as home:
        try:
            status, output = run(arguments, work_tree, {**_environment(str(home)), **variables}, seconds)
        except OSError as error:
            key = "run.sandbox" if sandbox else "run.commands"
            raise Invalid(f"Cannot start {code(arguments[0])} of `{key}`: {error.strerror}.") from None
    return None if status == 0 else failure_of(status, output, seconds, work_tree, home)


def failure_of(status: int | None, output: bytes, seconds: float, *folders: Path) -> Failure:
    """Words what `run` returned, leaving out the names of these temporary folders."""
    if status is None:
        ending = f"was stopped after {seconds:g} seconds (`run.timeout_seconds`)"
    else:
        ending = f"failed with exit status {status}" if status > 0 else f"was ended by signal {-status}"
    printed = without_folders(output.decode(errors="replace"), *folders, Path(sys.prefix))
    lines = _COLOUR.sub("", redact(printed)).strip().splitlines()
    return Failure(ending, "\n".join(lines[-_SHOWN_LINES:])[-_SHOWN_CHARACTERS:])


def without_login(urls: str) -> str:
    return _LOGIN.sub(r"\1", urls)


def _environment(home: str) -> dict[str, str]:
    passed = {name: value for name, value in os.environ.items() if _PASSED_ON.fullmatch(name)}
    urls = {name: without_login(value) for name, value in passed.items() if re.search("(?i)url|proxy", name)}
    return {**passed, **urls, "HOME": home, "TMPDIR": home, "PYTHONDONTWRITEBYTECODE": "1", "NO_COLOR": "1"}


def run(
    command: Sequence[str], folder: Path, environment: dict[str, str], seconds: float
) -> tuple[int | None, bytes]:
    """Runs a command. Returns its exit status, None if time ran out, and the end of its output."""
    deadline = time.monotonic() + seconds
    output = b""
    with (
        group_killer() as kill_on_death,
        subprocess.Popen(
            command,
            cwd=folder,
            env=environment,
            stdin=subprocess.DEVNULL,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            start_new_session=True,
        ) as process,
    ):
        kill_on_death(process.pid)
        assert process.stdout
        watch = select.poll()
        watch.register(process.stdout, select.POLLIN)
        status = None
        try:
            # The pipe's end is not waited for: a process left in the background holds it open.
            while status is None and time.monotonic() < deadline:
                status = process.poll()
                if not watch.poll(0 if status is not None else _GLANCE * 1000):
                    continue
                if chunk := os.read(process.stdout.fileno(), 2**20):
                    output = (output + chunk)[-_KEPT_OUTPUT:]
                else:
                    watch.unregister(process.stdout)
        finally:
            with contextlib.suppress(ProcessLookupError, PermissionError):
                os.killpg(process.pid, signal.SIGKILL)
    return status, output
