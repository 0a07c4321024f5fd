"""Lists the commands without importing them, which would be most of the time that `relbot --help` takes."""

import ast
import pkgutil
from pathlib import Path

import bot
from bot.core.commands import COMMANDS
from bot.terminal import commands


def terminal_only() -> dict[str, str]:
    """The modules of the commands that no comment can give, by command."""
    return {
        module.name.replace("_", "-"): f"{commands.__name__}.{module.name}"
        for module in pkgutil.iter_modules(commands.__path__)
    }


def modules() -> dict[str, str]:
    """Every command's module, in the order of their names."""
    shared = {name: f"bot.features.{row.module}" for name, row in COMMANDS.items()}
    return dict(sorted((shared | terminal_only()).items()))


def description(name: str, module: str) -> str | None:
    """A command's help, which is the docstring of the function that bears its name."""
    source = Path(bot.__file__).parents[1] / f"{module.replace('.', '/')}.py"
    for node in ast.parse(source.read_bytes()).body:
        if isinstance(node, ast.FunctionDef) and node.name.strip("_").replace("_", "-") == name:
            return ast.get_docstring(node)
    return None
