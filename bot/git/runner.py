"""Runs one git command: with a time limit, with no prompt, and with its failure put into words."""

import contextlib
import os
import re
import signal
import subprocess
from collections.abc import Mapping
from dataclasses import field
from pathlib import Path
from typing import cast

from bot.core.cleanup import group_killer
from bot.core.errors import Failed, Invalid, Outage, RelbotError
from bot.core.frozen import frozen
from bot.core.imports import import_alone
from bot.core.markdown import clip, code
from bot.core.redact import redact, without_folders
from bot.core.regexes import lazy_regex

# The rest of GitPython takes several times as long to import, and runs git twice.
import_alone("gitdb.util")
import_alone("git.cmd")

from git.cmd import Git  # noqa: E402
from git.exc import GitCommandNotFound  # noqa: E402

_NO_GIT = "Git is not installed, or not on PATH."
OLDEST_GIT = (2, 39)
TIME_LIMIT = 900.0

_ENVIRONMENT = {
    "GIT_TERMINAL_PROMPT": "0",
    "GIT_LITERAL_PATHSPECS": "1",
    "GIT_NO_REPLACE_OBJECTS": "1",
    "GIT_OPTIONAL_LOCKS": "0",
    "GIT_HTTP_LOW_SPEED_LIMIT": "1",
    "GIT_HTTP_LOW_SPEED_TIME": "120",
}
# A user's own settings must not change what plumbing prints, or start anything.
_SETTINGS = {
    "color.ui": "false",
    "core.hooksPath": os.devnull,
    "gc.auto": "0",
    "maintenance.auto": "false",
    "log.showSignature": "false",
    "log.follow": "false",
    "i18n.logOutputEncoding": "UTF-8",
    "i18n.commitEncoding": "UTF-8",
    "protocol.ext.allow": "never",
}
# Git sets these for a hook, such as pre-commit; they would aim every command at that repository.
HOOK_VARIABLES = ("GIT_DIR", "GIT_WORK_TREE", "GIT_INDEX_FILE", "GIT_COMMON_DIR", "GIT_PREFIX")
_PASSING = lazy_regex(
    r"could not resolve|failed to connect|couldn't connect|connection (reset|refused|timed)|timed out"
    r"|error: (5\d\d|429|408)|early EOF|unexpected disconnect|hung up|RPC failed|too slow|empty reply"
    r"|recv failure|transfer closed|gnutls|SSL_|internal server error",
    re.IGNORECASE,
)
# A 401 that comes after the refs were advertised is no sign of a private repository.
_THROTTLED = lazy_regex(
    r"temporarily limiting|rate limit|too many requests"
    r"|could not read Username[^\n]*\n.*expected flush after ref listing",
    re.IGNORECASE,
)
_DAMAGED = lazy_regex(
    r"not a git repository|is corrupt|object file .* is empty|bad object|inflate:|bad config line"
    r"|packfile .* (does not match|too short|cannot be accessed)|index file .* too small|unable to read tree"
    r"|not a tree object|bad tree|non-monotonic index|packed-refs|unable to unpack"
    r"|did not send all necessary|to be a packfile|not a GIT packfile|unknown object type|bad packed object"
    r"|failed to (read|validate) delta base",
    re.IGNORECASE,
)
_FULL = lazy_regex(  # git gives no cause for a failed write to a lock file
    r"No space left on device|Disk quota exceeded|Out of diskspace"
    r"|failed to write new configuration file|couldn't write '.*\.lock'"
)


class DiskFull(Failed):
    def __init__(self) -> None:
        super().__init__("The disk is full, so git cannot write. Free some space, then try again.")


class Damaged(Failed):
    """The repository on disk cannot be read."""


@frozen
class GitOutput:
    status: int
    output: bytes
    errors: str

    @property
    def text(self) -> str:
        return decode(self.output).strip("\n")

    @property
    def lines(self) -> list[str]:
        """The output's lines. `splitlines` would also cut at characters that a ref's name may hold."""
        return self.text.split("\n") if self.text else []

    @property
    def rows(self) -> list[list[str]]:
        """Each line's fields, which only spaces and tabs separate."""
        return [re.findall(r"[^ \t]+", line) for line in self.lines]


def decode(data: bytes) -> str:
    return data.decode(errors="surrogateescape")


def encode(text: str) -> bytes:
    return text.encode(errors="surrogateescape")


@frozen
class GitRunner:
    """Runs git commands in one folder.

    `settings` reach git through the environment, so a token is in no file, URL or argument.
    """

    directory: Path
    settings: Mapping[str, str] = field(default_factory=dict, repr=False)
    time_limit: float = TIME_LIMIT
    is_git_dir: bool = False  # relbot's own: git never looks above it, and errors do not say where it is

    def __call__(
        self,
        *arguments: str,
        stdin: bytes | None = None,
        environment: Mapping[str, str] | None = None,
        accept: tuple[int, ...] = (0,),
    ) -> GitOutput:
        """Runs one git command. Raises unless git exits with a status in `accept`."""
        if not self.directory.is_dir():
            raise Damaged(f"The folder {code(self._shown(str(self.directory)))} does not exist.")
        variables = {**_ENVIRONMENT, **self._variables(), **(environment or {})}
        name = arguments[2] if arguments[0] == "-c" else arguments[0]
        # A push that outlived its worker could write after another has taken the job.
        with group_killer() if name == "push" else contextlib.nullcontext(lambda _: None) as kill_on_death:
            try:
                handle = Git(self.directory).execute(
                    [*_without_hook_variables(variables), "git", *arguments],
                    istream=subprocess.DEVNULL if stdin is None else subprocess.PIPE,
                    as_process=True,
                    env=variables,
                    start_new_session=True,
                )
            except (GitCommandNotFound, PermissionError):
                raise Failed(_NO_GIT) from None
            process = cast("subprocess.Popen[bytes]", handle.proc)
            kill_on_death(process.pid)
            result = self._finish(process, stdin, name)
        # `cat-file` calls an object that it cannot read missing, and succeeds.
        if result.status not in accept or (
            name == "cat-file" and result.errors and _DAMAGED.search(result.errors)
        ):
            raise failure(name, result)
        return result

    def _finish(self, process: "subprocess.Popen[bytes]", stdin: bytes | None, name: str) -> GitOutput:
        try:
            output, errors = process.communicate(stdin, self.time_limit)
        except subprocess.TimeoutExpired:
            raise Outage(f"`git {name}` got no answer in {self.time_limit:g} seconds.") from None
        finally:
            if process.returncode is None:
                with contextlib.suppress(ProcessLookupError):
                    os.killpg(process.pid, signal.SIGKILL)  # the group: git's network helpers too
                process.communicate()
        return GitOutput(process.returncode, output, self._shown(errors.decode(errors="replace")))

    def _shown(self, text: str) -> str:
        return redact(without_folders(text, self.directory.parent) if self.is_git_dir else text)

    def _variables(self) -> dict[str, str]:
        inherited = int(os.environ.get("GIT_CONFIG_COUNT") or 0)
        settings = {**_SETTINGS, **_trusted_checkout(), **self.settings}
        variables = {"GIT_CONFIG_COUNT": str(inherited + len(settings))}
        if self.is_git_dir:
            variables["GIT_DIR"] = str(self.directory)
        for index, (key, value) in enumerate(settings.items(), inherited):
            variables |= {f"GIT_CONFIG_KEY_{index}": key, f"GIT_CONFIG_VALUE_{index}": value}
        return variables


def _without_hook_variables(own: Mapping[str, str]) -> list[str]:
    """A command prefix that unsets them, since GitPython can only add to the environment."""
    inherited = [name for name in HOOK_VARIABLES if name in os.environ and name not in own]
    return ["env", *(word for name in inherited for word in ("-u", name))] if inherited else []


def _trusted_checkout() -> dict[str, str]:
    """The setting that makes git trust the workspace.

    In a container job of GitHub Actions, the checkout belongs to the runner's user.
    """
    workspace = os.environ.get("GITHUB_WORKSPACE", "")
    if os.environ.get("GITHUB_ACTIONS") != "true" or not workspace or "*" in workspace:
        return {}
    return {"safe.directory": os.path.realpath(workspace)}


def failure(command: str, result: GitOutput) -> RelbotError:
    said = result.errors
    if _FULL.search(said):
        return DiskFull()
    if fix := re.search(r"git config --global --add safe\.directory .*", said):
        return Invalid(
            f"Git does not trust this clone: another user owns it. To trust it, run {code(fix[0])}"
        )
    message = f"`git {command}` failed: {code(clip(said or f'exit status {result.status}', 600))}"
    if _THROTTLED.search(said):
        return Outage(f"The server is limiting downloads for now. {message}")
    if _DAMAGED.search(said):
        return Damaged(message)
    is_refusal = re.search(r"(error:|HTTP) (?!408|429)4\d\d", said)
    return (
        Outage(message)
        if result.status < 0 or (_PASSING.search(said) and not is_refusal)
        else Failed(message)
    )


def require_version() -> str:
    """Git's version. Raises Failed if it is too old."""
    version = GitRunner(Path("/"))("version").text.removeprefix("git version ")
    if tuple(map(int, re.findall(r"\d+", version)[:2])) < OLDEST_GIT:
        oldest = ".".join(map(str, OLDEST_GIT))
        raise Failed(f"relbot needs git {oldest} or later, and this is {version}.")
    return version
