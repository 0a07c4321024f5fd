"""Reads the command in the header of a compiled list of requirements."""

import posixpath
import re
import shlex
from collections.abc import Mapping
from dataclasses import dataclass, field

from bot.core.regexes import lazy_regex
from bot.locks.files import folders_above, joined
from bot.locks.tool import Lock

COMMAND = lazy_regex(r"^#[ \t]+((pip-compile|uv pip compile|uv export)(?:[ \t].*)?)$", re.MULTILINE)
HEADER_LENGTH = 4000
_SWITCHES = """
    --all-extras --all-groups --all-packages --allow-unsafe --annotate --emit-find-links
    --emit-index-annotation --emit-index-url --emit-marker-expression --emit-options --emit-trusted-host
    --frozen --generate-hashes --locked --no-allow-unsafe --no-annotate --no-config --no-default-groups
    --no-deps --no-dev --no-editable --no-emit-find-links --no-emit-index-url --no-emit-options
    --no-emit-project --no-emit-trusted-host --no-emit-workspace --no-hashes --no-reuse-hashes --no-sources
    --no-strip-extras --no-strip-markers --only-dev --pre --reuse-hashes --strip-extras --universal
"""
_FILES = "-c --constraint --constraints --override --overrides"
_VALUES = """
    --annotation-style --default-index --exclude-newer --extra --extra-index-url -f --find-links
    --fork-strategy --format --group -i --index --index-strategy --index-url --no-emit-package --no-extra
    --no-group --only-group --package --prerelease --python-platform --python-version --resolution
    --resolver --torch-backend --trusted-host --unsafe-package
"""
# These say how one run went, and not how the file is made.
_DROPPED_SWITCHES = "-q --quiet -v --verbose -U --upgrade --rebuild --refresh --no-cache --no-build"
_DROPPED_VALUES = "-P --upgrade-package"


@dataclass
class CompileCommand:
    """`options` are those on the allow-list, and `refused` the others. Paths are as the header has them."""

    line: str
    folder: str = ""  # where it was run
    output: str | None = None
    sources: list[str] = field(default_factory=list)
    constraints: list[str] = field(default_factory=list)
    options: list[str] = field(default_factory=list)
    refused: list[str] = field(default_factory=list)


def command_of(lock: Lock) -> CompileCommand | None:
    found = COMMAND.search(lock.text[:HEADER_LENGTH])
    if not found:
        return None
    command = CompileCommand(found[1].strip())
    try:
        _read(command, shlex.split(found[1].removeprefix(found[2])))
    except ValueError:
        command.refused.append(command.line)
    folders = folders_above(lock.path)
    fitting = [each for each in folders if command.output and joined(each, command.output) == lock.path]
    fitting += [each for each in folders if any(joined(each, path) in lock.files for path in command.sources)]
    command.folder = next(iter(fitting), lock.folder)
    command.output = posixpath.relpath(f"/{lock.path}", f"/{command.folder}")
    if not command.sources and found[2] == "pip-compile":
        defaults = ("requirements.in", "setup.py", "pyproject.toml", "setup.cfg")
        command.sources = [name for name in defaults if joined(command.folder, name) in lock.files][:1]
    return command


def options_from(settings: Mapping[str, object]) -> list[str]:
    """Those of a file's settings that are on the allow-list, as options."""
    words = []
    for key, given in settings.items():
        for value in given if isinstance(given, list) else [given]:
            switch = {True: "--", False: "--no-"}[value] if isinstance(value, bool) else None
            name = key.replace("_", "-")
            words.append(switch + name if switch else f"--{name}={value}")
    command = CompileCommand("")
    _read(command, words)
    return command.options


def _read(command: CompileCommand, given: list[str]) -> None:
    words = iter(given)
    for word in words:
        name, has_value, value = word.partition("=")
        if not word.startswith("-"):
            command.sources.append(word)
        elif word in _SWITCHES.split():
            command.options.append(word)
        elif name in f"-o --output-file -p --python {_FILES} {_VALUES} {_DROPPED_VALUES}".split():
            _take(command, name, value if has_value else next(words, ""))
        elif word not in _DROPPED_SWITCHES.split():
            command.refused.append(word)


def _take(command: CompileCommand, name: str, value: str) -> None:
    if name in ("-o", "--output-file"):
        command.output = value
    elif name in ("-p", "--python") and not re.fullmatch(r"[\d.]+", value):  # any other value is a program
        command.refused.append(f"{name}={value}")
    elif name not in _DROPPED_VALUES.split():
        command.options += [f"{name}={value}"] if name.startswith("--") else [name, value]
        command.constraints += [value] if name in _FILES.split() else []
