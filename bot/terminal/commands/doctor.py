"""The `doctor` command."""

from functools import partial
from pathlib import Path

import click

from bot.dispatch.boundary import guarded
from bot.terminal.session import JSON_OPTION, finish


@click.command(params=[JSON_OPTION])
@click.option(
    "--repo",
    metavar="PATH|OWNER/NAME",
    help="A clone, or one repository on GitHub. Default: all that are configured, else the clone here.",
)
@click.option(
    "--config",
    "config_path",
    type=click.Path(path_type=Path),
    metavar="FILE",
    help="Default: $RELBOT_CONFIG, else config.yaml; for a clone, its .github/relbot.yaml.",
)
def doctor(repo: str | None, config_path: Path | None, as_json: bool) -> None:
    """Check, without writing, what a first real run would trip on."""
    from bot.doctor import examine  # `relbot --help` loads this file

    finish(guarded(partial(examine, repo, config_path), "this command"), as_json=as_json)
