"""What the benchmarks share."""

import os
import subprocess
import sys
import time
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path

from tests.standin.gitrepo import GIT_ENVIRONMENT

RELBOT = str(Path(sys.executable).with_name("relbot"))
ROUNDS = 9


@dataclass(frozen=True)
class Row:
    measure: str
    figure: str
    baseline: str = ""
    target: str = ""
    met: bool | None = None  # None: there is no target


def ratio(measure: str, seconds: float, baseline: float, of: str, most: float) -> Row:
    times = seconds / baseline
    return Row(
        measure, f"{seconds:.2f} s ({times:.2f}×)", f"{baseline:.2f} s, {of}", f"{most:g}×", times <= most
    )


def timed(work: Callable[[], object]) -> float:
    started = time.perf_counter()
    work()
    return time.perf_counter() - started


def git(folder: Path, *arguments: str, stdin: bytes | None = None) -> str:
    command = ["git", "-C", str(folder), *arguments]
    done = subprocess.run(command, input=stdin, env=GIT_ENVIRONMENT, check=True, capture_output=True)
    return done.stdout.decode().strip()


def whole_process(command: Sequence[str], environment: dict[str, str]) -> tuple[float, float]:
    """Seconds from start to exit, and the peak memory in MB of the process or any child."""
    # A child starts out with its parent's peak, so a small process launches and measures it.
    meter = (
        "import os, subprocess, sys, time; started = time.perf_counter();"
        "child = subprocess.Popen(sys.argv[1:], stdout=subprocess.DEVNULL);"
        "_, status, usage = os.wait4(child.pid, 0);"
        "print(time.perf_counter() - started, usage.ru_maxrss / 1024); sys.exit(bool(status))"
    )
    report = subprocess.check_output([sys.executable, "-c", meter, *command], env=os.environ | environment)
    seconds, megabytes = map(float, report.split())
    return seconds, megabytes


def megabytes_on_disk(folder: Path) -> float:
    return sum(path.lstat().st_blocks for path in folder.rglob("*")) * 512 / 2**20


def wait_for(condition: Callable[[], object], seconds: float = 300) -> None:
    deadline = time.monotonic() + seconds
    while not condition():
        if time.monotonic() > deadline:
            raise TimeoutError("the service did not get there")
        time.sleep(0.005)
