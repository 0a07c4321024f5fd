"""From bytes to a Config, or to every mistake with its file, line and key."""

from collections.abc import Iterator, Mapping
from functools import lru_cache
from pathlib import Path
from typing import Any, get_args

from pydantic_core import ErrorDetails, ValidationError

from bot.config import cron
from bot.config.advisories import OPERATOR_KEYS
from bot.config.base import KeyMistake, unknown_key
from bot.config.dependencies import Dependency
from bot.config.document import ConfigDocument, KeyPath, Mistake
from bot.config.schema import Config
from bot.config.section import Section
from bot.config.sources import is_https
from bot.core import patterns
from bot.core.errors import Invalid
from bot.core.markdown import bullets, code, count

REPO_CONFIG = ".github/relbot.yaml"

_PATTERN_SECONDS = 5  # to compile all of a file's patterns
_MOST_EXPLAINED = 200

_EXPECTED = {
    "string_type": "text. Put quotes around a value that starts with a brace or bracket",
    "tuple_type": "a list",
    "dict_type": "keys and values",
    "bool_parsing": "true or false",
    "bool_type": "true or false",
    "int_parsing": "a whole number",
    "float_parsing": "a number",
    "too_short": "at least one item",
}


def load_file(path: Path, *, may_run: bool = True, check_schedule: bool = True) -> Config:
    """The operator's file. A clone's own file counts as that, except that it may not supply `run`.

    Checking the schedule slows start-up, so a command that has no clock leaves it to `validate`.
    """
    try:
        document = ConfigDocument.read(path.read_bytes())
    except OSError as error:
        raise Invalid(f"Cannot read the configuration {code(path)}: {error.strerror}.") from None
    config = _validated(document, str(path))
    if "run" in config.model_fields_set and not may_run:
        message = "a clone's own file may not run commands. Pass it with `--config` if you trust it"
        raise Invalid(report(str(path), [document.mistake(("run",), message)]))
    if check_schedule and (mistake := cron.mistake_in(config.schedule)):
        raise Invalid(report(str(path), [document.mistake(("schedule",), mistake)]))
    return config


def read_repo_config(data: bytes, *, trusted: bool = False) -> Config:
    """Loads a repository's own file. Unless trusted, it may not set what is the operator's alone."""
    document = ConfigDocument.read(data)
    config = _validated(document, REPO_CONFIG)
    if not trusted and (mistakes := [document.mistake(*found) for found in _overreach(config)]):
        raise Invalid(report(REPO_CONFIG, mistakes))
    return config


# For files on a repository's own branches. What anybody may propose is read anew, so that it is not kept.
load_repo_config = lru_cache(maxsize=64)(read_repo_config)


def report(file: str, mistakes: list[Mistake]) -> str:
    lines = [describe(file, mistake) for mistake in sorted(mistakes, key=lambda mistake: mistake.line)]
    return f"The configuration has {count(len(lines), 'mistake')}:\n\n{bullets(lines, most=50)}"


def describe(file: str, mistake: Mistake) -> str:
    key = f", {code('.'.join(map(str, mistake.key)))}" if mistake.key else ""
    return f"{code(f'{file}:{mistake.line}')}{key}: {mistake.message}"


def _validated(document: ConfigDocument, file: str) -> Config:
    mistakes = document.mistakes
    content = {} if document.content is None else document.content
    discover = isinstance(content, dict) and str(content.get("discover")).lower() in ("true", "yes", "on")
    try:
        with patterns.budget(_PATTERN_SECONDS):
            config = Config.model_validate(content, context={"discover": discover})
    except ValidationError as invalid:
        errors = [error for error in invalid.errors(include_url=False) if not _is_echo(error)][
            :_MOST_EXPLAINED
        ]
        mistakes = mistakes + [document.mistake(*_explain(error, document)) for error in errors]
    if mistakes:
        raise Invalid(report(file, mistakes))
    return config


def _is_echo(error: ErrorDetails) -> bool:
    """Whether an error only repeats another: a list whose only item is wrong is also called too short."""
    return error["type"] == "too_short" and bool(error["input"])


def _explain(error: ErrorDetails, document: ConfigDocument) -> tuple[KeyPath, str]:
    cause = error.get("ctx", {}).get("error")
    key = _as_written((*error["loc"], *(cause.path if isinstance(cause, KeyMistake) else ())), document)
    if error["type"] == "extra_forbidden":
        return key, unknown_key(str(key[-1]), _keys_at(error["loc"][:-1]))
    if error["type"] == "missing":
        return key, f"{code(error['loc'][-1])} is missing"
    if error["type"] in _EXPECTED:
        return key, f"expected {_EXPECTED[error['type']]}"
    return key, str(cause) if isinstance(cause, ValueError) else error["msg"].lower()


def _as_written(key: KeyPath, document: ConfigDocument) -> KeyPath:
    """Drops the index of a lone value that stands for a list of one."""
    written: KeyPath = ()
    for part in key:
        if part != 0 or (*written, 0) in document.lines:
            written = (*written, part)
    return written


def _keys_at(path: KeyPath) -> list[str]:
    section: type[Section] = Config
    parts = iter(path)
    for part in parts:
        if isinstance(part, str):
            annotation = section.fields_by_key()[part].annotation
            if getattr(annotation, "__origin__", None) in (dict, Mapping):
                next(parts)
            section = next(_sections_in(annotation))
    return list(section.fields_by_key())


def _sections_in(annotation: Any) -> Iterator[type[Section]]:
    for argument in get_args(annotation):
        yield from _sections_in(argument)
    if not get_args(annotation) and isinstance(annotation, type) and issubclass(annotation, Section):
        yield annotation


def _overreach(config: Config) -> Iterator[tuple[KeyPath, str]]:
    for key in sorted(config.model_fields_set & {"repositories", "run"}):
        yield (key,), "only the operator's configuration may set this"
    for key in OPERATOR_KEYS:
        if config.advisories and key in config.advisories.model_fields_set:
            yield ("advisories", key), "only the operator's configuration may set this"
    not_https = "only the operator's configuration may name a source that is not `https://`"
    for name, dependency in config.dependencies.items():
        for place in _unsafe_keys(dependency):
            yield ("dependencies", name, *place), not_https
    for index, edit in enumerate(config.release.edits):
        if edit.source and not edit.source.repository_may_set:
            yield ("release", "edits", index, "source"), not_https
    for path, source in config.release.freeze.items():
        if not source.repository_may_set:
            yield ("release", "freeze", path), not_https


def is_safe(dependency: Dependency) -> bool:
    """Whether a repository may name every address that this dependency has."""
    return not any(_unsafe_keys(dependency))


def _unsafe_keys(dependency: Dependency) -> Iterator[KeyPath]:
    if dependency.source and not dependency.source.repository_may_set:
        yield ("source",)
    variants = {("variants", key): variant for key, variant in dependency.variants.items()}
    for place, variant in [((), dependency), *variants.items()]:
        if not all(source.repository_may_set for source in variant.requires):
            yield (*place, "requires")
        if any(pin.of and not is_https(pin.of) for pin in variant.pins):
            yield (*place, "pins")
