"""The table of tools, and the locks of a tree."""

import shutil
from collections.abc import Callable, Iterable
from posixpath import basename

from bot.locks import cargo, compiled, go, npm, package_json, pixi, poetry, uv, yarn
from bot.locks.files import TreeFiles
from bot.locks.tool import Lock, LockTool
from bot.pins.formats import requirement


def _by_hand_only(command: str, ecosystem: str, members: Callable[[Lock], Iterable[str]]) -> LockTool:
    """A tool that relbot does not run. Its row keeps the lock from going stale unseen."""
    return LockTool(command.split()[0], ecosystem, members, None, lambda *_: command)


def _beside(*names: str) -> Callable[[Lock], Iterable[str]]:
    return lambda lock: map(lock.beside, names)


_COMPILED_ENDINGS = (".txt", ".lock")
_BUN = _by_hand_only("bun install --lockfile-only", "npm", package_json.members)

# A function tells the tool from the file's text.
TOOLS: dict[str, LockTool | Callable[[str], LockTool | None]] = {
    "uv.lock": uv.UV,
    "poetry.lock": poetry.POETRY,
    "package-lock.json": npm.NPM,
    "npm-shrinkwrap.json": npm.NPM,
    "pnpm-lock.yaml": npm.PNPM,
    "yarn.lock": yarn.tool_of,
    "go.sum": go.GO,
    "Cargo.lock": cargo.CARGO,
    "pixi.lock": pixi.PIXI,
    "pdm.lock": _by_hand_only("pdm lock --update-reuse", "pypi", _beside("pyproject.toml")),
    "bun.lock": _BUN,
    "bun.lockb": _BUN,
    "conda-lock.yml": _by_hand_only(
        "conda-lock lock", "conda", _beside("environment.yml", "environment.yaml")
    ),
}


def find_locks(files: TreeFiles, is_wanted: Callable[[str], bool]) -> list[Lock]:
    endings = (*TOOLS, *_COMPILED_ENDINGS)  # a quick first test, for a tree of many files
    rows = {
        path: row
        for path in files.entries
        if path.endswith(endings)
        if (row := TOOLS.get(basename(path)) or (compiled.tool_of if _may_be_compiled(path, files) else None))
        and is_wanted(path)
    }
    files.load(path for path, row in rows.items() if not isinstance(row, LockTool))
    tools = {path: row if isinstance(row, LockTool) else row(files.head(path)) for path, row in rows.items()}
    return [Lock(path, tool, files) for path, tool in tools.items() if tool]


def _may_be_compiled(path: str, files: TreeFiles) -> bool:
    if not path.endswith(_COMPILED_ENDINGS):
        return False
    stem = path.rpartition(".")[0]
    return requirement.is_list(f"{stem}.txt") or f"{stem}.in" in files


def program_of(tool: LockTool) -> str | None:
    """Where a tool is installed."""
    return tool.find_program() if tool.find_program else shutil.which(tool.program)
