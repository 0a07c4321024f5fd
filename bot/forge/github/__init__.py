"""GitHub, through PyGithub. Importing it is slow, so a run on a local clone must not."""

from bot.core.deferred import deferring

with deferring("jwt"):  # it loads all of `cryptography`, and only an App signs anything
    from bot.forge.github.credentials import Credentials
    from bot.forge.github.forge import GitHubForge

__all__ = ["Credentials", "GitHubForge"]
