"""The `init` command."""

import os
import shlex
from pathlib import Path

import click

from bot.config import REPO_CONFIG, load_repo_config
from bot.context import Context, LocalContext
from bot.core.errors import Invalid, Refused
from bot.core.markdown import block, code, paragraphs
from bot.core.model import Outcome, Status
from bot.features.init.messages import written
from bot.terminal.session import terminal_command


@terminal_command
@click.option("--offline", is_flag=True, help="Ask no upstream for its tags.")
@click.option("--dry-run", is_flag=True, help="Show the file, and write nothing.")
def init(ctx: Context, offline: bool, dry_run: bool) -> Outcome:
    """Scan a clone for pins, and write its first configuration."""
    from bot.features.init.draft import draft  # `relbot --help` loads every command

    if not isinstance(ctx, LocalContext):
        raise Invalid("`init` writes a file, so it needs a clone. Pass `--repo PATH`.")
    path = ctx.config_path
    if not dry_run:
        _require_room(ctx, path)
    drafted = draft(ctx.git, offline=offline, progress=ctx.progress)
    load_repo_config(drafted.text.encode(), trusted=True)  # never leave a file that cannot be read
    if dry_run:
        return Outcome(
            Status.PLANNED, paragraphs(f"I would write {code(path)}:", block(drafted.text, "yaml"))
        )
    _write(path, drafted.text)
    options = [] if Path.cwd().is_relative_to(ctx.root) else ["--repo", str(ctx.root)]
    options += [] if _is_default(ctx, path) else ["--config", str(path)]
    example = drafted.example and shlex.join(["relbot", "bump", drafted.example, *options])
    rows = [(each.name, each.pinned, each.file_count) for each in drafted.proposals]
    return Outcome(Status.DONE, written(str(path), rows, drafted.leftovers, example))


def _is_default(ctx: LocalContext, path: Path) -> bool:
    return path.resolve() == (ctx.root / REPO_CONFIG).resolve()


def _require_room(ctx: LocalContext, path: Path) -> None:
    if os.path.lexists(path):
        raise Refused(
            f"{code(path)} exists, and I never overwrite it. `relbot init --dry-run` shows a fresh one."
        )
    if _is_default(ctx, path) and ctx.git.work_tree is None:
        raise Invalid("A bare clone has no place for the file. Name one with `--config FILE`.")
    if _is_default(ctx, path) and path.parent.is_symlink():
        raise Refused(f"{code(path.parent)} is a symbolic link. Name a file with `--config FILE`.")


def _write(path: Path, text: str) -> None:
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        with path.open("x", encoding="utf-8") as file:
            file.write(text)
    except OSError as error:
        raise Refused(f"Cannot write {code(path)}: {error.strerror}.") from None
