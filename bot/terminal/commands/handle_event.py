"""The `handle-event` command."""

from pathlib import Path

import click

from bot.dispatch.boundary import guarded
from bot.terminal.session import JSON_OPTION, finish

_FILE = click.Path(path_type=Path)


@click.command("handle-event", params=[JSON_OPTION])
@click.option(
    "--event-name", envvar="GITHUB_EVENT_NAME", show_envvar=True, required=True, help="Such as issue_comment."
)
@click.option(
    "--event-path", envvar="GITHUB_EVENT_PATH", show_envvar=True, required=True, type=_FILE, help="Its JSON."
)
@click.option(
    "--config",
    "config_path",
    envvar="RELBOT_CONFIG",
    show_envvar=True,
    type=_FILE,
    help="The operator's configuration. Without one, the repository's .github/relbot.yaml is all there is.",
)
def handle_event(event_name: str, event_path: Path, config_path: Path | None, as_json: bool) -> None:
    """Run one GitHub Actions event, with no server."""
    from bot.terminal import actions  # slow to import, and `relbot --help` loads this file

    outcome = guarded(
        lambda: actions.run(actions.read_event(event_name, event_path), config_path), "this run"
    )
    actions.add_to_summary(outcome)
    finish(outcome if as_json else actions.for_the_log(outcome), as_json=as_json)
