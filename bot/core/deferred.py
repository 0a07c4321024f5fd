"""Puts off a slow import that a library makes at its top, but seldom needs."""

import sys
from collections.abc import Iterator
from contextlib import contextmanager
from importlib import import_module
from types import ModuleType


@contextmanager
def deferring(name: str) -> Iterator[None]:
    """Within the block, `import NAME` gives a placeholder, which imports the module when it is first used."""

    class Placeholder(ModuleType):
        def __getattr__(self, attribute: str) -> object:
            withdraw()
            return getattr(import_module(name), attribute)

    def withdraw() -> None:
        if sys.modules.get(name) is placeholder:
            del sys.modules[name]

    placeholder = Placeholder(name)
    sys.modules.setdefault(name, placeholder)
    try:
        yield
    finally:
        withdraw()
