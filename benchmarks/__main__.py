"""`python -m benchmarks [NAME]...` prints a Markdown table, and exits 1 if a target is missed."""

import sys
import tempfile
from pathlib import Path

import click

from benchmarks import budget, check, local, memory, service, webhook

BENCHMARKS = {
    "service": service,
    "local": local,
    "check": check,
    "webhook": webhook,
    "memory": memory,
    "budget": budget,
}


@click.command()
@click.argument("names", nargs=-1, type=click.Choice(BENCHMARKS))
def main(names: tuple[str, ...]) -> None:
    missed = False
    click.echo("| Measure | relbot | Baseline | At most | Met |\n|---|---|---|---|---|")
    for name in names or BENCHMARKS:
        with tempfile.TemporaryDirectory(prefix="relbot-bench-") as scratch:
            for row in BENCHMARKS[name].run(Path(scratch)):
                verdict = {True: "yes", False: "**no**", None: ""}[row.met]
                click.echo(f"| {row.measure} | {row.figure} | {row.baseline} | {row.target} | {verdict} |")
                missed |= row.met is False
    sys.exit(missed)


main()
