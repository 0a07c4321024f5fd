"""`python -m benchmarks [NAME]...` prints a Markdown table, and exits 1 if a target is missed."""

import sys
import tempfile
from collections.abc import Iterator
from pathlib import Path

import click

from benchmarks import budget, check, idle, local, memory, notes, one_shot, service, webhook
from benchmarks.comparing import Side
from benchmarks.measure import RELBOT, Row

BENCHMARKS = {
    "service": service,
    "local": local,
    "notes": notes,
    "check": check,
    "webhook": webhook,
    "memory": memory,
    "budget": budget,
}
COMPARISONS = {
    "start-up": one_shot.start_up,
    "hosted-check": one_shot.hosted_check,
    "hosted-bump": one_shot.hosted_bump,
    "pages": one_shot.large_pages,
    "discovery": one_shot.discovery,
    "idle": idle.run,
}


def _rows(name: str, folder: Path, against: Path | None) -> Iterator[Row]:
    if name in BENCHMARKS:
        return BENCHMARKS[name].run(folder)
    programs = [RELBOT, *([str(against.absolute())] if against else [])]
    sides = [Side(program, Path(tempfile.mkdtemp(dir=folder))) for program in programs]
    return COMPARISONS[name](folder, sides)


@click.command()
@click.argument("names", nargs=-1, type=click.Choice([*BENCHMARKS, *COMPARISONS]))
@click.option(
    "--against",
    type=click.Path(exists=True, dir_okay=False, executable=True, path_type=Path),
    help="Another `relbot` program, to measure in turn with this one. With no NAME, run all that compare.",
)
def main(names: tuple[str, ...], against: Path | None) -> None:
    missed = False
    click.echo("| Measure | relbot | Baseline | At most | Met |\n|---|---|---|---|---|")
    for name in names or (COMPARISONS if against else [*BENCHMARKS, *COMPARISONS]):
        with tempfile.TemporaryDirectory(prefix="relbot-bench-") as scratch:
            for row in _rows(name, Path(scratch), against):
                verdict = {True: "yes", False: "**no**", None: ""}[row.met]
                click.echo(f"| {row.measure} | {row.figure} | {row.baseline} | {row.target} | {verdict} |")
                missed |= row.met is False
    sys.exit(missed)


main()
