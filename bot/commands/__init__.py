"""One file a command, named after it. Each is imported only when it is wanted."""

import importlib
import pkgutil
from functools import cache

from bot.grammar import Command

ALIASES = {"drci": "ci"}


@cache
def _modules() -> dict[str, str]:
    return {module.name.replace("_", "-"): module.name for module in pkgutil.iter_modules(__path__)}


def names(*, aliases: bool = True) -> list[str]:
    return [*_modules(), *(ALIASES if aliases else ())]


def find(name: str) -> Command | None:
    module = _modules().get(ALIASES.get(name.lower(), name.lower()))
    if module is None:
        return None
    declared = vars(importlib.import_module(f"{__name__}.{module}")).values()
    return next(value for value in declared if isinstance(value, Command))
