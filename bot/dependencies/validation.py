"""Checks a configuration against a commit: mistakes that the schema alone cannot see."""

from collections.abc import Iterator

from bot.config import Config, cron
from bot.config.dependencies import DEFAULT_VARIANT
from bot.config.document import KeyPath
from bot.config.schema import CIFLOW
from bot.config.selection import selects
from bot.context import Project
from bot.core.labels import lacking
from bot.core.markdown import code, suggestion
from bot.dependencies.pinned import read_pins
from bot.dependencies.searched import versions_in_text
from bot.dependencies.tree_text import read_text
from bot.search.names import Name


def mistakes_in(project: Project, config: Config, tree: str) -> Iterator[tuple[KeyPath, str]]:
    """Yields the configuration's mistakes against a tree, each with the key at fault. Asks no source."""
    for name, pinned in read_pins(project, tree, config.declared).items():
        for problem in pinned.problems:
            variant = () if problem.variant == DEFAULT_VARIANT else ("variants", problem.variant)
            yield ("dependencies", name, *variant, "pins", problem.index), problem.message
    for name, dependency in config.declared.items():
        if not any(variant.pins for variant in dependency.all_variants.values()):
            found = project.discovered(tree, config).dependencies
            is_known = name in found or selects(config.ignore.names, name, dependency)
            if not is_known and config.discover:
                is_known = bool(versions_in_text(read_text(project, tree, Name(name)), name))
            if not is_known:
                yield (
                    ("dependencies", name),
                    f"it has no `pins`, and none were found.{suggestion(name, found)}",
                )
    if mistake := cron.mistake_in(config.schedule):
        yield ("schedule",), mistake
    allowed = config.allowed_ciflow_labels
    for label in lacking((label for label in config.named_labels if label.startswith(CIFLOW)), allowed):
        yield ("ciflow", "allowed"), f"{code(label)} is used but not allowed, so it would start nothing."
    for name in config.run.commands if len(config.repositories) <= 1 else ():
        if config.dependencies and name not in config.dependencies:
            yield (
                ("run", "commands", name),
                f"there is no such dependency.{suggestion(name, config.dependencies)}",
            )
