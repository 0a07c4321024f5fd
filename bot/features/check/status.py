"""The dashboard's table, on demand. Writes nothing."""

import shutil
from collections.abc import Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from tempfile import TemporaryDirectory

from bot.config import Dependency
from bot.context import Context
from bot.core.errors import Invalid
from bot.core.markdown import paragraphs
from bot.core.model import Outcome, Status
from bot.dependencies.pin_check import check_pins
from bot.dependencies.pinned import read_pins
from bot.discovery.paths import is_example
from bot.features.check.check import look_up
from bot.features.check.messages import dashboard as say
from bot.features.check.messages import unplaced as say_unplaced
from bot.features.check.messages.check import no_dependencies
from bot.git import Clone


def show_status(ctx: Context, base: str, names: Sequence[str], *, strict: bool) -> Outcome:
    """Reports where the named dependencies stand; with no names, all of them."""
    dependencies = ctx.config_on(base).dependencies
    config = ctx.config_on(base)
    unplaced = ctx.discovered(ctx.tip(base), config).unplaced if config.discover and not names else []
    paths = ctx.entries(ctx.tip(base)) if config.discover and not names else ()
    unread = [path for path in paths if is_example(path) and not config.ignore.covers_path(path)]
    passed_over = paragraphs(say_unplaced.listing(unplaced), say_unplaced.unread(unread))
    if not dependencies:
        message = paragraphs(no_dependencies(ctx.command_prefix, ctx.config.discover), passed_over)
        return Outcome(Status.DONE, message, findings=say_unplaced.findings(unplaced))
    check = look_up(ctx, base, names)
    standings = {name: check.standings[name] for name in names or dependencies}
    rows = say.rows(standings, check.outlook)
    table = say.whole_table(rows) if ctx.request.origin == "terminal" else say.overview(rows)
    if strict:
        verdict = _verdict(ctx, ctx.tip(base), {name: dependencies[name] for name in standings})
        return replace(verdict, message=paragraphs(table, verdict.message))
    broken = [name for name, standing in standings.items() if standing.error]
    return Outcome(
        Status.FAILED if broken else Status.DONE,
        paragraphs(table, say.errors(broken) if broken else None, passed_over),
        findings=(*say.findings(standings, check.outlook), *say_unplaced.findings(unplaced)),
    )


def check_uncommitted(ctx: Context, names: Sequence[str]) -> Outcome:
    """The verdict of `--strict`, on what `git commit --all` would commit."""
    tree = _uncommitted_tree(ctx)
    dependencies = ctx.config_at(tree).dependencies
    if not dependencies:
        return Outcome(Status.DONE, no_dependencies(ctx.command_prefix, ctx.config.discover))
    return _verdict(ctx, tree, {name: dependencies[name] for name in names or dependencies})


def _verdict(ctx: Context, tree: str, dependencies: Mapping[str, Dependency]) -> Outcome:
    found = check_pins(ctx, read_pins(ctx, tree, dependencies))
    results = {finding.result for finding in found}
    status = Status.REFUSED if "fail" in results else Status.FAILED if "unknown" in results else Status.DONE
    return Outcome(status, say.strict(found, is_offline=ctx.sources.is_offline), findings=tuple(found))


def _uncommitted_tree(ctx: Context) -> str:
    """Writes the tree of the uncommitted work, in a copy of the index so that the index stays as it is."""
    if not (isinstance(ctx.git, Clone) and ctx.git.work_tree):
        raise Invalid("`--uncommitted` needs a clone with a work tree.")
    index = Path(ctx.git.git("rev-parse", "--path-format=absolute", "--git-path", "index").text)
    with TemporaryDirectory() as folder:
        copy = Path(folder, "index")
        if index.exists():
            shutil.copy2(index, copy)
        environment = {"GIT_INDEX_FILE": str(copy)}
        ctx.git.git("add", "--update", environment=environment)
        return ctx.git.git("write-tree", environment=environment).text
