"""Finds the limits that a file puts on a package's versions."""

import re
from collections.abc import Iterator

from packaging.utils import canonicalize_name

from bot.core.frozen import frozen
from bot.core.regexes import lazy_regex
from bot.dependencies.python.environments import marker_in
from bot.dependencies.python.files import PythonFile
from bot.pins.formats.names import starts_name

_SPACE = r"(?:[ \t]|\\\n)*+"
_CLAUSE = lazy_regex(rf"(===?|[<>!~]=|[<>]){_SPACE}(v?\d[\w.!*+-]*+)")
_REQUIREMENT = lazy_regex(
    rf"(?<![\w.-])(?P<name>[A-Za-z0-9][\w.-]*+)(?:[ \t]*+\[[\w \t,.-]*+\])?{_SPACE}\(?{_SPACE}"
    rf"(?P<clauses>{_CLAUSE.pattern}(?:{_SPACE},{_SPACE}{_CLAUSE.pattern})*+)(?:{_SPACE}\))?"
)


@frozen
class Clause:
    text: str
    start: int = -1
    end: int = -1

    @property
    def is_exact(self) -> bool:
        return bool(re.fullmatch(r"=*\s*v?\d[\w.!+-]*", self.text))


@frozen
class Requirement:
    """A package's name with its versions, somewhere in a file."""

    path: str
    package: str
    clauses: tuple[Clause, ...]
    marker: str = ""


def requirements_in(file: PythonFile) -> dict[str, list[Requirement]]:
    """A file's requirements, by package."""
    by_package: dict[str, list[Requirement]] = {}
    for requirement in (*_written(file), *_in_poetry_tables(file)):
        by_package.setdefault(requirement.package, []).append(requirement)
    return by_package


def _written(file: PythonFile) -> Iterator[Requirement]:
    for found in _REQUIREMENT.finditer(file.text):
        before = file.before(found.start())
        is_code = file.name.endswith(".py") and not before.endswith(("'", '"'))
        if starts_name(before) and not is_code and not file.in_comment(found.start()):
            clauses = _CLAUSE.finditer(file.text, *found.span("clauses"))
            yield Requirement(
                file.path,
                canonicalize_name(found["name"]),
                tuple(Clause(each[1] + each[2], *each.span()) for each in clauses),
                marker_in(file.text[found.end() : found.end() + 500]),
            )


def _in_poetry_tables(file: PythonFile) -> Iterator[Requirement]:
    groups = file.setting("tool", "poetry", "group")
    places = [("group", name, "dependencies") for name in groups] if isinstance(groups, dict) else []
    for place in [("dependencies",), ("dev-dependencies",), *places]:
        table = file.setting("tool", "poetry", *place)
        for name, given in table.items() if isinstance(table, dict) else ():
            limits = given.get("version") if isinstance(given, dict) else given
            if isinstance(limits, str):
                key = re.search(rf"""(?m)^[ \t]*["']?{re.escape(name)}["']?[ \t]*=.*""", file.text)
                clause = Clause(limits, *key.span()) if key else Clause(limits)
                yield Requirement(file.path, canonicalize_name(name), (clause,))
