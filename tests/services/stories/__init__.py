"""The stories of the crash suite, with a module for each feature.

To add one, write a generator function of `(bot, repo)` in any module of this folder. It sets the scene,
yields, acts and checks the result. Only the writes after the yield are broken. The repository is
acme/torchlet, with `VERSION` at 1.0, an issue #1 and `CONFIG`; the scene may call `configure` to change that.
"""

import importlib
import inspect
import pkgutil

CONFIG = {
    "labels": {"bump": ["dependencies"], "revert": ["ci-no-td"]},
    "ciflow": {"allowed": ["trunk", "periodic"]},
    "dependencies": {
        "tool": {"pins": [{"file": "VERSION"}], "ciflow": ["trunk", "periodic"], "reviewers": ["bob"]}
    },
}


def all_stories():
    """Finds every public generator function in this folder, by name."""
    modules = [importlib.import_module(each.name) for each in pkgutil.iter_modules(__path__, f"{__name__}.")]
    return {
        f"{module.__name__.rpartition('.')[2]}.{name}": story
        for module in modules
        for name, story in inspect.getmembers(module, inspect.isgeneratorfunction)
        if story.__module__ == module.__name__ and not name.startswith("_")
    }


def configure(bot, **keys):
    """Restarts the bot with `CONFIG`, these top-level keys replacing its own."""
    bot.configure(shipped=False, **CONFIG | keys)


def ask(bot, thread, text):
    comment = thread.comment("alice", text)
    bot.finish()
    assert len(bot.replies_to(thread, comment)) == 1
