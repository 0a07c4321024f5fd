"""A run of GitHub Actions: its event, its configuration and its log."""

import json
import os
import re
from contextlib import suppress
from dataclasses import replace
from pathlib import Path

import click

from bot.config import Config, load_file
from bot.context import Services
from bot.core.errors import Invalid, RelbotError
from bot.core.markdown import code
from bot.core.model import Outcome, Request, Status
from bot.core.settings import Settings
from bot.git import require_version
from bot.intake import payloads
from bot.intake.actions import ActionsEvent, handle
from bot.pulls.messages import actions as say
from bot.wiring import build_services


def read_event(name: str, path: Path) -> ActionsEvent:
    try:
        payload = json.loads(path.read_bytes())
    except OSError as error:
        raise Invalid(f"Cannot read the event {code(path)}: {error.strerror}.") from None
    except ValueError:
        payload = None
    if not isinstance(payload, dict):
        raise Invalid(f"The event {code(path)} is not a JSON object.")
    named = payloads.read(payloads.Envelope, payload).repository
    repo = os.environ.get("GITHUB_REPOSITORY") or (named and named.full_name)
    if not repo:
        raise Invalid("The event names no repository. Set GITHUB_REPOSITORY to `OWNER/NAME`.")
    run_id = os.environ.get("GITHUB_RUN_ID") or os.urandom(6).hex()
    return ActionsEvent(name, f"actions-{run_id}", repo, payload)


def run(event: ActionsEvent, config_path: Path | None) -> Outcome:
    require_version()
    services = build_services(Settings.from_environment(), operator=Config())
    services.own_workflow = _own_workflow()
    if config_path:
        file = _operator_file(services, event, config_path)
        services.settings, services.operator = replace(services.settings, config_path=file), load_file(file)
    if not services.operator.repositories:
        services.operator = services.operator.model_copy(update={"repositories": (event.repo,)})
    if not services.operator.repository(event.repo):
        return Outcome(Status.UNCHANGED, say.not_listed(event.repo))
    outcome = handle(services, event)
    if outcome.status is Status.DONE and _has_default_token(services, event):
        click.echo(f"::warning title=relbot::{say.starts_no_ci()}", err=True)
    return outcome


def _own_workflow() -> str | None:
    """The running workflow's path, which the runner gives as `OWNER/NAME/PATH@REF`."""
    return os.environ.get("GITHUB_WORKFLOW_REF", "").partition("@")[0].split("/", 2)[-1] or None


def _operator_file(services: Services, event: ActionsEvent, path: Path) -> Path:
    """Finds the operator's file.

    What lies in the workspace may be a PR's, so the default branch's version is fetched instead.
    """
    file = Path(os.path.normpath(path.absolute()))  # links are not followed: a PR can plant them
    if not (folders := _folders_in_workspace(file)):
        return path
    checkout = next((folder for folder in folders if (folder / ".git").exists()), None)
    tracked = file.relative_to(checkout or folders[0]).as_posix()
    with services.open(event.repo, Request(event.run_id, "event")) as ctx:
        data = ctx.git.read(ctx.tip(ctx.default_branch), tracked)
        if data is None and (checkout or not file.exists()):
            raise Invalid(say.not_on_default_branch(tracked, ctx.default_branch))
    if data is None:
        return path  # the workflow itself wrote it
    copy = services.settings.data_dir / "operator" / event.repo / tracked
    copy.parent.mkdir(parents=True, exist_ok=True)
    copy.write_bytes(data)
    return copy


def _folders_in_workspace(file: Path) -> list[Path]:
    """The folders from the workspace down to the file's own; none if it is elsewhere."""
    named = os.environ.get("GITHUB_WORKSPACE")
    spellings = (Path(named).absolute(), Path(named).resolve()) if named else ()
    return [folder for folder in reversed(file.parents) if any(map(folder.is_relative_to, spellings))]


def _has_default_token(services: Services, event: ActionsEvent) -> bool:
    with suppress(RelbotError), services.open(event.repo, Request(event.run_id, "event")) as ctx:
        return ctx.is_bot(say.DEFAULT_LOGIN)
    return False


def add_to_summary(outcome: Outcome) -> None:
    """Shows the outcome on the run's page. The log has it too, so a failure here loses nothing."""
    if path := os.environ.get("GITHUB_STEP_SUMMARY"):
        with suppress(OSError), Path(path).open("a", encoding="utf-8", errors="replace") as summary:
            summary.write(f"{outcome.message}\n")


def for_the_log(outcome: Outcome) -> Outcome:
    """Makes an outcome safe for the run's log.

    The runner obeys `::command::` and `##[command]` in a step's output, which quotes other people.
    """
    return replace(outcome, message=re.sub(r"(?m)(^[^\S\n]*+:(?=:)|##(?=\[))", "\\1\u2060", outcome.message))
