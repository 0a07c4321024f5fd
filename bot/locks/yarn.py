"""`yarn.lock`, of yarn 1 and of later ones.

yarn locks each range apart, and gives a new range the newest version. So it first locks the exact version,
then that entry is given the ranges, and a second run checks them and writes the file.
"""

import os
import re
import shutil
import subprocess
from collections.abc import Callable, Sequence
from contextlib import suppress
from functools import partial

import yaml

from bot.core.errors import Refused
from bot.core.regexes import lazy_regex
from bot.locks import package_json
from bot.locks.files import table
from bot.locks.tool import Checkout, Lock, LockMove, LockTool, is_same

_VARIABLES = package_json.VARIABLES | {"YARN_IGNORE_PATH": "1"}
_CLASSIC = (
    *("install", "--ignore-scripts", "--ignore-engines", "--ignore-platform", "--non-interactive"),
    *("--no-bin-links", "--no-progress", "--production=false"),
)
_YARNRC = lazy_regex(r'"?(?:@[\w.-]+:)?registry"? +[^\s$]+ *')
_BERRY_KEYS = """
    npmRegistryServer npmScopes unsafeHttpWhitelist packageExtensions compressionLevel catalog catalogs
    defaultProtocol enableTransparentWorkspaces supportedArchitectures npmMinimalAgeGate
    npmPreapprovedPackages
"""
_BERRY_SETTINGS = {
    "enableScripts": False,
    "enableTelemetry": False,
    "enableImmutableInstalls": False,
    "enableHardenedMode": False,
    "networkSettings": {"github.com": {"enableNetwork": False}},  # yarn builds what it downloads from there
}
_HEADER = lazy_regex(r'^(?![\s#]|__metadata)(.+):\n(?=  version:? "?([^"\s]+))', re.MULTILINE)


def tool_of(text: str) -> LockTool:
    return BERRY if "\n__metadata:" in text[:1000] else CLASSIC


def _find(is_classic: bool) -> str | None:
    """The first `yarn` on PATH that is of the right kind, since a machine may have both."""
    for program in dict.fromkeys(
        filter(None, (shutil.which("yarn", path=each) for each in os.get_exec_path()))
    ):
        with suppress(OSError, subprocess.SubprocessError):
            variables = {"PATH": os.environ["PATH"], **_VARIABLES}
            said = subprocess.check_output(
                [program, "--version"], cwd="/", env=variables, stderr=subprocess.DEVNULL, timeout=30
            )
            if said.startswith(b"1.") == is_classic:
                return program
    return None


def _ranges(header: str) -> list[str]:
    return [each.strip('"') for each in header.split(", ")]


def _with_ranges(text: str, exact: str, ranges: Sequence[str], *, is_berry: bool) -> str:
    """The lock with these ranges given to the entry that has `exact`, and taken from any other."""
    entries = []
    for entry in text.split("\n\n"):
        if found := _HEADER.search(entry):
            own = _ranges(found[1])
            kept = sorted({*own, *ranges}) if exact in own else [each for each in own if each not in ranges]
            if not kept:
                continue
            header = '"' + (", " if is_berry else '", "').join(kept) + '"'
            entry = entry if kept == own else entry[: found.start(1)] + header + entry[found.end(1) :]
        entries.append(entry)
    return "\n\n".join(entries)


def _admitting(lock: Lock, move: LockMove) -> list[str]:
    """The locked ranges that hold the old version, and admit the new one."""
    old = package_json.old_version(lock, move)
    held = (_ranges(found[1]) for found in _HEADER.finditer(lock.text) if is_same(found[2], old))
    return [
        each
        for ranges in held
        for each in ranges
        if each.startswith(f"{move.package}@")
        and package_json.admits(each.removeprefix(f"{move.package}@").removeprefix("npm:"), move.version)
    ]


def _refresh(checkout: Checkout, moves: Sequence[LockMove], install: Callable[[], None]) -> None:
    lock, is_berry = checkout.lock, checkout.lock.tool is BERRY
    package_json.check_out_settings(checkout)
    pinned, protocol = package_json.manifests(lock), "npm:" if is_berry else ""
    root = pinned[lock.beside(package_json.NAME)]
    wanted = {}
    for move in moves:
        ranges = [f"{move.package}@{protocol}{each}" for each in package_json.pin_exactly(pinned, move)]
        if not ranges:
            for section in package_json.ranges_of(root, move.package) or [
                root.setdefault("dependencies", {})
            ]:
                section[move.package] = move.version
        if move.old or not ranges:
            ranges += _admitting(lock, move)
        wanted[f"{move.package}@{protocol}{move.version}"] = ranges
    package_json.write(checkout, pinned)
    install()
    # The first run drops what only the real ranges need. With those entries back, yarn keeps their versions.
    text = checkout.read(lock.path)
    present = {each for found in _HEADER.finditer(text) for each in _ranges(found[1])}
    dropped = (
        entry.strip()
        for entry in lock.text.split("\n\n")
        if (found := _HEADER.search(entry)) and present.isdisjoint(_ranges(found[1]))
    )
    text = "\n\n".join([text.rstrip(), *dropped]) + "\n"
    for exact, ranges in wanted.items():
        text = _with_ranges(text, exact, ranges, is_berry=is_berry)
    checkout.write(lock.path, text + "\n")
    package_json.write(checkout, package_json.manifests(lock))
    install()


def _refresh_classic(checkout: Checkout, moves: Sequence[LockMove]) -> None:
    path = checkout.lock.beside(".yarnrc")
    lines = [line for line in checkout.files.text(path).splitlines() if _YARNRC.fullmatch(line)]
    checkout.write(path, "\n".join([*lines, "disable-self-update-check true", ""]))

    def install() -> None:
        # `--force` has yarn write the file even when it would do as it is.
        checkout.run(*_CLASSIC, "--force", **_VARIABLES)

    _refresh(checkout, moves, install)


def _refresh_berry(checkout: Checkout, moves: Sequence[LockMove]) -> None:
    lock = checkout.lock
    if any("exec:" in str(_specs(each)) for each in package_json.manifests(lock).values()):
        raise Refused("A dependency uses `exec:`, which is code that I do not run.")
    listed = lock.files.parsed(lock.beside(".yarnrc.yml"))
    for scope in table(listed, "npmScopes").values():
        for key in [key for key in table(scope) if key != "npmRegistryServer"]:
            del scope[key]
    kept = {
        key: value for key, value in listed.items() if key in _BERRY_KEYS.split() and "${" not in str(value)
    }
    checkout.write(lock.beside(".yarnrc.yml"), yaml.safe_dump(kept | _BERRY_SETTINGS))
    _refresh(checkout, moves, lambda: checkout.run("install", "--mode=update-lockfile", **_VARIABLES))


def _specs(manifest: dict[str, object]) -> list[object]:
    return [value for key, value in manifest.items() if key == "resolutions" or key.endswith("ependencies")]


def _by_hand(verb: str, lock: Lock, moves: Sequence[LockMove]) -> str:
    only_locked = [move.package for move in moves if move.old]
    return " ".join(["yarn", verb, *only_locked]) if only_locked else "yarn install"


CLASSIC = LockTool(
    "yarn",
    "npm",
    package_json.members,
    _refresh_classic,
    partial(_by_hand, "upgrade"),
    find_program=partial(_find, True),
    title="yarn 1",
)
BERRY = LockTool(
    "yarn",
    "npm",
    package_json.members,
    _refresh_berry,
    partial(_by_hand, "up --recursive"),
    find_program=partial(_find, False),
    title="yarn 2 or later",
)
