import importlib
import pkgutil
import re

import pytest

import bot
from bot.core.regexes import LazyRegex, lazy_regex


def test_a_regex_is_compiled_on_first_use_with_its_flags():
    broken = lazy_regex("(")

    assert lazy_regex(r"v(\d)", re.IGNORECASE).findall("V1 v2") == ["1", "2"]
    assert broken.pattern == "("
    with pytest.raises(re.error):
        broken.search("")


def test_every_lazy_regex_compiles():
    names = [each.name for each in pkgutil.walk_packages(bot.__path__, "bot.") if "gunicorn" not in each.name]
    modules = [importlib.import_module(name) for name in names if ".injected." not in name]
    lazy = [value for module in modules for value in vars(module).values() if isinstance(value, LazyRegex)]

    assert len([each.flags for each in lazy]) > 100
