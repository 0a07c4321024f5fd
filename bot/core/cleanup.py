"""Temporary folders and child processes that do not outlive relbot, even when it is killed outright.

Each has a shell beside it that reads a pipe from this process. The pipe closes however this process ends.
"""

import fcntl
import os
import shutil
import subprocess
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from tempfile import TemporaryDirectory, gettempdir

_PREFIX = "relbot-scratch-"
_YOUNG_SECONDS = 60  # a folder is locked only just after it is made
# The pause lets whatever writes there be killed first.
_REMOVE = 'read -r _; sleep 1; chmod -R u+rwX "$1"; rm -rf "$1"'
_KILL = 'read -r group && { read -r _; kill -s KILL -- "-$group"; }'


@contextmanager
def _on_death(script: str, *arguments: str) -> Iterator[int]:
    """Runs a shell script for the length of the block. Yields the pipe to its standard input."""
    with subprocess.Popen(
        ["/bin/sh", "-c", script, "relbot-cleanup", *arguments],
        env={"PATH": os.environ.get("PATH", os.defpath)},
        stdin=subprocess.PIPE,
        stdout=subprocess.DEVNULL,
        stderr=subprocess.DEVNULL,
        start_new_session=True,
    ) as shell:
        assert shell.stdin
        try:
            yield shell.stdin.fileno()
        finally:
            shell.kill()


@contextmanager
def group_killer() -> Iterator[Callable[[int], object]]:
    """Yields a function that names one process group, to be killed if this process dies within the block."""
    with _on_death(_KILL) as pipe:
        yield lambda group: os.write(pipe, b"%d\n" % group)


@contextmanager
def scratch_folder() -> Iterator[Path]:
    """Makes a temporary folder, which is removed after the block, or when this process dies."""
    folder = TemporaryDirectory(prefix=_PREFIX, ignore_cleanup_errors=True)
    with _on_death(_REMOVE, folder.name), folder, _locked(Path(folder.name), fcntl.LOCK_SH):
        yield Path(folder.name).resolve()


@contextmanager
def _locked(folder: Path, how: int) -> Iterator[None]:
    descriptor = os.open(folder, os.O_RDONLY | os.O_DIRECTORY | os.O_NOFOLLOW)
    try:
        fcntl.flock(descriptor, how)
        yield
    finally:
        os.close(descriptor)


def prune_scratch_folders() -> None:
    """Removes the folders that nobody uses, as are left when a whole machine or container stops."""
    for folder in Path(gettempdir()).glob(f"{_PREFIX}*"):
        with suppress(OSError):
            if time.time() - folder.stat().st_mtime > _YOUNG_SECONDS:
                with _locked(folder, fcntl.LOCK_EX | fcntl.LOCK_NB):
                    shutil.rmtree(folder, ignore_errors=True)
