"""Loads all of relbot in the fork server, so that none of the crash suite's workers has to."""

import gc
import importlib
import inspect
import pkgutil

from pydantic import BaseModel

import bot

for module in pkgutil.walk_packages(bot.__path__, "bot."):
    if "gunicorn" in module.name:  # importing its configuration sets up the web process
        continue
    for _, kind in inspect.getmembers(importlib.import_module(module.name), inspect.isclass):
        if issubclass(kind, BaseModel) and kind.__module__ == module.name:
            kind.model_rebuild()  # or each worker would, on first use
gc.freeze()  # a collection in a worker would otherwise copy all the memory that it shares
