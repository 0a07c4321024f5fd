"""Runs a lock tool as `run` commands are run, with the settings that lead it to its registry."""

import os
from collections.abc import Mapping, Sequence
from pathlib import Path

from bot.context import Context
from bot.core.cleanup import scratch_folder
from bot.core.errors import Refused
from bot.core.markdown import code
from bot.core.regexes import lazy_regex
from bot.dependencies.messages import locks as say
from bot.dependencies.processes import attempt, without_login
from bot.locks.tool import Lock, LockMove, ToolFailed
from bot.locks.writing import rewritten

# The service's own secrets never reach a tool, so it passes on only addresses, and those without a login.
_OF_THE_SERVICE = lazy_regex(
    r"UV_(DEFAULT_INDEX|(EXTRA_)?INDEX(_URL)?)|(?i:npm_config_registry)|YARN_(NPM_REGISTRY_SERVER|REGISTRY)"
    r"|GO(PROXY|SUMDB|PRIVATE|NOPROXY|NOSUMDB)|CARGO_REGISTRIES_\w+_INDEX|RUSTUP_TOOLCHAIN|NODE_EXTRA_CA_CERTS"
)
_OF_A_PERSON = lazy_regex(
    r"(UV|PIP|POETRY|YARN|CARGO|RUSTUP|PIXI|RATTLER|XDG|PYENV|COREPACK|(?i:npm_config))_.+|GO[A-Z]+"
    r"|HOME|NETRC|NPM_TOKEN|NODE_AUTH_TOKEN|NODE_EXTRA_CA_CERTS|(?i:(https?|all)_proxy)"
)
_IN_FOLDER = (
    "sh",
    "-c",
    'cd "./$0" && exec "$@"',
)  # inside the sandbox, where the work tree has another path


def run_tool(ctx: Context, lock: Lock, moves: Sequence[LockMove]) -> dict[str, bytes]:
    """The files as the lock's tool writes them. Raises Refused, with the cause."""
    run, is_service = ctx.operator.run, ctx.hosted and ctx.request.origin != "terminal"
    if ctx.sources.is_offline:
        raise Refused(say.OFFLINE)
    if is_service and run.sandbox is None:
        raise Refused(say.NO_SANDBOX)
    settings = _settings(is_service=is_service)
    ctx.progress(f"Refreshing {lock.path} with {lock.tool}")
    with scratch_folder() as root:

        def runner(command: Sequence[str], folder: str, variables: Mapping[str, str]) -> None:
            whole = [*_IN_FOLDER, folder, *command]
            if failure := attempt(
                root, whole, run.sandbox or (), run.timeout_seconds, settings | {**variables}
            ):
                raise ToolFailed(failure.worded(f"{code(lock.tool)} {failure.ending}."))

        return rewritten(lock, moves, root, runner)


def _settings(*, is_service: bool) -> dict[str, str]:
    # With another HOME, rustup's `cargo` would not find its toolchain.
    rustup = {"RUSTUP_HOME": os.environ.get("RUSTUP_HOME") or str(Path.home() / ".rustup")}
    if not is_service:
        return rustup | {name: value for name, value in os.environ.items() if _OF_A_PERSON.fullmatch(name)}
    addresses = {name: value for name, value in os.environ.items() if _OF_THE_SERVICE.fullmatch(name)}
    return rustup | {name: without_login(value) for name, value in addresses.items()}
