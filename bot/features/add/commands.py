"""The `add` command."""

import re
from collections.abc import Sequence

import click

from bot.context import Context
from bot.core.errors import Invalid, Refused
from bot.core.markdown import code
from bot.core.model import Outcome
from bot.core.regexes import lazy_regex
from bot.features.add.add import Addition, propose_addition
from bot.grammar import command, reason_option
from bot.pins.formats.requirement import NAME
from bot.pins.parsing import repository_path
from bot.versions.schemes import PEP440

_PACKAGE = lazy_regex(rf"({NAME})(\[{NAME}(?:, ?{NAME})*\])?((?:[<>=!~].*)?)")
_CLAUSE = r"(?:[<>]|[<>=!~]=)v?\d[\w.*+!-]*"


@command(
    examples=[
        "add mpi4py 3.0.1 --to docker/Dockerfile.cpu --to docker/Dockerfile.gpu",
        "add rich --to pyproject.toml",
        'add pillow "<8.3" --to requirements.txt -m "8.3 breaks the image tests"',
        "add h5py 3.11.0 --to install.sh --after numpy",
    ],
    makes_branches=True,
)
@click.argument("package")
@click.argument("wanted", metavar="[VERSION | SPECIFIER]", required=False)
@click.option(
    "--to", "paths", metavar="PATH", multiple=True, required=True, help="A file to add it to. Repeatable."
)
@click.option("--after", metavar="PACKAGE", help="Put it after this package, in the list that has it.")
@reason_option("Why. It becomes a comment where the file allows one.")
def add(
    ctx: Context,
    package: str,
    wanted: str | None,
    paths: Sequence[str],
    after: str | None,
    reason: str | None,
) -> Outcome:
    """Add a Python package to requirements files, pyproject.toml or `pip install` commands.

    With no VERSION, pin the newest release.
    """
    named = _PACKAGE.fullmatch(package)
    if not named:
        raise Invalid(f"{code(package)} is not a package name.")
    name, extras, attached = named.groups("")
    if attached and wanted:
        raise Invalid(f"{code(package)} already has a version, so I did not expect {code(wanted)}.")
    files = tuple(dict.fromkeys(map(_path, paths)))
    typed = attached or wanted
    specifier = _specifier(typed) if typed and typed.lower() != "latest" else None
    return propose_addition(ctx, Addition(name, extras.replace(" ", ""), specifier, files, after, reason))


def _specifier(typed: str) -> str:
    text = re.sub(r"^(?:==?)?v?(?=\d)", "==", "".join(typed.split()))
    if not re.fullmatch(rf"{_CLAUSE}(?:,{_CLAUSE})*", text, re.ASCII) or not PEP440.is_range(text):
        raise Invalid(f'{code(typed)} is neither a version like `3.0.1` nor a specifier like `"<8.3"`.')
    return text


def _path(typed: str) -> str:
    try:
        path = repository_path(typed)
    except ValueError as mistake:
        raise Invalid(str(mistake)) from None
    if path.lower().partition("/")[0] == ".github":
        raise Refused(
            f"{code(path)} is under `.github/`, where `add` never writes: workflows can read secrets."
        )
    return path
