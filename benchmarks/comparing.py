"""Measures this relbot's CPU time, taking turns with another relbot if one is named."""

import os
import subprocess
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from statistics import median

from benchmarks.measure import Row, ratio

ROUNDS = 7


@dataclass(frozen=True)
class Side:
    """One relbot, with a folder of its own for its data."""

    program: str
    folder: Path

    def cpu(self, words: Sequence[str | Path], environment: dict[str, str]) -> float:
        """Runs a command, and returns the CPU seconds of the process and its children."""
        variables = os.environ | {"RELBOT_DATA_DIR": str(self.folder / "data"), "RELBOT_PACING": "off"}
        variables.pop("PYTHONDONTWRITEBYTECODE", None)
        # The servers' children would count too, if this process's total were read.
        child = subprocess.Popen(
            [self.program, *words], env=variables | environment, stdout=subprocess.DEVNULL
        )
        _, status, usage = os.wait4(child.pid, 0)
        child.returncode = os.waitstatus_to_exitcode(status)
        if child.returncode:
            raise subprocess.CalledProcessError(child.returncode, child.args)
        return usage.ru_utime + usage.ru_stime


def medians(cases: Sequence[Callable[[], float]]) -> list[float]:
    """Runs the cases in turn, and gives each one's median. The first round only fills caches."""
    rounds = [[case() for case in cases] for _ in range(ROUNDS + 1)]
    return [median(seconds) for seconds in zip(*rounds[1:], strict=True)]


def compare(measure: str, sides: Sequence[Side], case: Callable[[Side], float], most: float) -> Row:
    ours, *theirs = medians([partial(case, side) for side in sides])
    return ratio(measure, ours, theirs[0], "the other", most) if theirs else Row(measure, f"{ours:.2f} s")
