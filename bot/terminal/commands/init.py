"""The `init` command."""

import os
import shlex
from pathlib import Path

import click

from bot.config import REPO_CONFIG, Config, load_repo_config
from bot.config.selection import selects
from bot.context import Context, LocalContext
from bot.core.errors import Invalid, Refused
from bot.core.markdown import block, code, paragraphs
from bot.core.model import Outcome, Status
from bot.dependencies.pinned import read_pins
from bot.features.init import messages as say
from bot.terminal.session import terminal_command


@terminal_command
@click.option("--offline", is_flag=True, expose_value=False, help="Has no effect: `init` asks no source.")
@click.option("--dry-run", is_flag=True, help="Show the file, and write nothing.")
def init(ctx: Context, dry_run: bool) -> Outcome:
    """Write a clone's first configuration, from its history and other bots' settings."""
    from bot.features.init.draft import draft  # `relbot --help` loads every command
    from bot.features.init.writer import write

    if not isinstance(ctx, LocalContext):
        raise Invalid("`init` writes a file, so it needs a clone. Pass `--repo PATH`.")
    path = ctx.config_path
    if not dry_run:
        _require_room(ctx, path)
    head = ctx.git.resolve("HEAD")
    if head is None:
        raise Invalid("There is no commit to scan. Commit your files, then run `relbot init` again.")
    settings = draft(ctx.git, head)
    text = write(settings.keys, settings.left_out)
    config = load_repo_config(text.encode())  # never leave a file that the service cannot read
    if dry_run:
        return Outcome(Status.PLANNED, paragraphs(f"I would write {code(path)}:", block(text, "yaml")))
    found = _found(ctx, head, config)
    _write(path, text)
    return Outcome(Status.DONE, paragraphs(say.written(str(path), settings.files, settings.left_out), found))


def _found(ctx: LocalContext, head: str, config: Config) -> str:
    """Shows the dependencies that are pinned in the most files, and a first command to try."""
    ctx.progress("Looking for pins")
    inventory = ctx.discovered(head, config)
    every = inventory.dependencies
    files = {
        name: len(
            {path for variant in each.all_variants.values() for pin in variant.pins for path in pin.paths}
        )
        for name, each in every.items()
    }
    # A workflow's action is a poor example of what a project depends on.
    names = sorted(every, key=lambda name: (selects(["action:*"], name, every[name]), -files[name]))
    rows = []
    for name, pinned in read_pins(ctx, head, {name: every[name] for name in names[: say.MOST_ROWS]}).items():
        values = (
            value for each in every[name].all_variants for value in pinned.values(each, ask_upstream=False)
        )
        rows.append((name, list(dict.fromkeys(map(str, values))), files[name]))
    options = [] if Path.cwd().is_relative_to(ctx.root) else ["--repo", str(ctx.root)]
    options += [] if _is_default(ctx, ctx.config_path) else ["--config", str(ctx.config_path)]
    # One that is at several versions makes a hard first bump.
    sourced = [name for name, *_ in sorted(rows, key=lambda row: len(row[1]) > 1) if every[name].source]
    example = shlex.join(["relbot", "bump", sourced[0], *options]) if sourced else None
    return say.found(rows, len(every), len(set(inventory.unplaced)), example)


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
