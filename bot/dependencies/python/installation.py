"""Says from where a project installs a Python package, and which of its versions the project can take."""

from collections.abc import Collection, Iterator
from dataclasses import dataclass
from functools import cached_property, partial
from itertools import filterfalse

from packaging.utils import canonicalize_name

from bot.config.sources import IndexChoice, SourceConfig, is_https
from bot.context import Project
from bot.core.errors import Failed, NoSuchPackage
from bot.core.markdown import code
from bot.core.regexes import lazy_regex
from bot.dependencies.installable import NOT_YET_PINNED
from bot.dependencies.pinned import Pinned
from bot.dependencies.python import indexes, install_commands
from bot.dependencies.python.bounds import Requirement, requirements_in
from bot.dependencies.python.environments import Environments, declared_pythons, dotted, is_within
from bot.dependencies.python.files import PythonFile, PythonTree
from bot.dependencies.python.indexes import NamedIndex
from bot.dependencies.ranges import can_slide
from bot.pins import Match, Pin
from bot.pins.formats.requirement import is_list
from bot.sources.base import Release, Source
from bot.sources.credentials import without_login
from bot.versions.schemes import PEP440

_MOST_INDEXES = 20
_VARIABLE = lazy_regex(r"[${]|%(?![0-9A-Fa-f]{2})")


@dataclass(frozen=True, eq=False)
class _Line:
    """One place where the package is pinned."""

    variant: str
    file: PythonFile
    match: Match
    version: str
    requirement: Requirement | None

    @property
    def label(self) -> str:
        """The local label that the pin keeps, such as `+cpu`."""
        return "".join(self.match.text.partition("+")[1:]) if self.requirement else ""

    @property
    def is_new(self) -> bool:
        return self.version == NOT_YET_PINNED

    def spelt(self, version: str) -> str:
        return version if "+" in version else version + self.label


class PythonInstallation:
    def __init__(self, project: Project, tree: str, pinned: Pinned, config: SourceConfig) -> None:
        self._project = project
        self._tree = PythonTree(project, tree)
        self._pinned = pinned
        self._config = config
        self._package = canonicalize_name(config.subject)

    def indexes(self) -> list[IndexChoice]:
        return list(dict.fromkeys(self._choices.values()))

    def objection(self, variants: Collection[str], version: str, only_from: str | None) -> str | None:
        lines = [
            line
            for line in self._lines
            if line.variant in variants
            and not PEP440.same(line.version, version)
            and (only_from is None or self._pinned.written(line.match).is_named(only_from))
        ]
        # Where some lines go up, those that are already higher stay.
        moving = [line for line in lines if PEP440.is_lower(line.version, version)] or lines
        raised = f"<={only_from}" if only_from and self._search_may_move() else None
        sliding = {line.requirement for line in moving if only_from and can_slide(line.match)}
        return next(
            (reason for line in moving for reason in self._objections(line, version, sliding, raised)), None
        )

    def _search_may_move(self) -> bool:
        """Whether the search will raise a bound that ends at the old version."""
        from bot.dependencies.searched import may_search  # a check needs no search

        return may_search(self._project, self._pinned.name)

    def _objections(
        self, line: _Line, version: str, sliding: Collection[Requirement | None], raised: str | None
    ) -> Iterator[str]:
        for requirement, limit in self._project.once(("bounds", line), lambda: list(self._bounds(line))):
            if requirement not in sliding and limit != raised and not is_within(line.spelt(version), limit):
                path = code(requirement.path)
                yield f"outside the bound {code(limit)} that {path} puts on {code(self._package)}"
        if self._project.sources.is_offline:
            return
        choice = self._choices.get(line)
        source = self._project.sources.get(self._config.with_indexes(choice))
        release = _release(source, line.spelt(version))
        if len(self.indexes()) > 1 and (release is None or release.yanked is not None):
            yield f"not on the index that {code(line.file.path)} installs {code(self._package)} from"
        if release and release.requires_python:
            held = _release(source, line.spelt(line.version))
            environments = self._environments(line)
            if python := environments.unsupported(
                release.requires_python, held.requires_python if held else ()
            ):
                needs = code(release.requires_python[0])
                yield f"for Python {needs}, but {code(line.file.path)} is also installed on {dotted(python)}"

    @cached_property
    def _lines(self) -> list[_Line]:
        """The pins that name the package; and, if it is the dependency's source, those that name none."""
        source = self._pinned.dependency.source
        is_source = source is not None and source.is_named("requirement", self._package)
        return [
            _Line(place.variant, file, match, version, self._requirement_at(file, match))
            for place in self._pinned.places
            if self._is_named_by(place.pin) or (is_source and place.pin.kind != "requirement")
            if (file := self._tree.file(place.path))
            for match in place.matches
            if (version := self._pinned.written(match).version) and not match.span.commented
        ]

    def _is_named_by(self, pin: Pin) -> bool:
        is_range = pin.kind in ("range", "poetry") and canonicalize_name(pin.selector or "") == self._package
        return is_range or self._config.is_named_by(pin)

    def _requirements(self, file: PythonFile) -> list[Requirement]:
        every = self._project.once(("requirements", file), lambda: requirements_in(file))
        return every.get(self._package, [])

    def _requirement_at(self, file: PythonFile, match: Match) -> Requirement | None:
        for requirement in self._requirements(file):
            if requirement.clauses[0].start <= match.span.start < requirement.clauses[-1].end:
                return requirement
        return None

    def _environments(self, line: _Line) -> Environments:
        declared = self._project.once(
            ("pythons", self._tree.id, line.file), lambda: declared_pythons(self._tree, line.file)
        )
        marker = line.requirement.marker if line.requirement else ""
        return self._project.once(
            ("environments", declared, marker), lambda: Environments.of(declared, marker)
        )

    def _bounds(self, line: _Line) -> Iterator[tuple[Requirement, str]]:
        """Yields each limit on a line's version, with the requirement that sets it.

        Another line's limit that the pin already breaks must be for some other environment.
        """
        others = [*self._tree.installed_with(line.file), *self._tree.neighbours(line.file.path)]
        if not (is_list(line.file.path) or line.file.toml):  # a script's other commands install by themselves
            others = [file for file in others if file is not line.file or file.name.startswith("setup.")]
        found = [each for file in dict.fromkeys(others) for each in self._requirements(file)]
        for requirement in dict.fromkeys(filter(None, [line.requirement, *found])):
            starts = [each.match.span.start for each in self._lines if each.file.path == requirement.path]
            limits = [
                clause.text
                for clause in requirement.clauses
                if not clause.is_exact and not any(clause.start <= start < clause.end for start in starts)
            ]
            if requirement is line.requirement or (
                limits
                and (line.is_new or all(is_within(line.spelt(line.version), limit) for limit in limits))
                and self._environments(line).where(requirement.marker).pairs
            ):
                yield from ((requirement, limit) for limit in limits)

    @cached_property
    def _choices(self) -> dict[_Line, IndexChoice]:
        """Each line's indexes. A line that names none may be installed from any that the others name."""
        named = {line: self._named(line) for line in self._lines}
        usable = {line: list(filter(self._may_ask, found)) for line, found in named.items()}
        barred = [index for line in named for index in named[line] if index not in usable[line]]
        if any(named[line] == usable[line] for line in named):  # such a line stands in for an unknown address
            barred = list(filterfalse(_is_variable, barred))
        if barred and not self._config.option("index"):
            raise Failed(self._cannot_ask(barred[0]))
        anywhere = [index._replace(is_extra=True) for found in usable.values() for index in found]
        if len({index.url for index in anywhere}) > _MOST_INDEXES:
            raise Failed(f"The files that pin {code(self._package)} name more than {_MOST_INDEXES} indexes.")
        choices = {line: self._choice(line, usable[line] or anywhere) for line in named}
        return choices if anywhere or any(each.fallbacks or each.doubt for each in choices.values()) else {}

    def _named(self, line: _Line) -> list[NamedIndex]:
        once, file = self._project.once, line.file
        if file.toml:
            found = indexes.in_tables(file, self._package)
        elif is_list(file.path) or file.name.endswith((".txt", ".in")):
            files = self._tree.installed_with(file)[::-1]  # the file's own come last, and so prevail
            found = [
                index
                for each in files
                for index in once(("options", each), partial(indexes.in_options, each))
            ]
        else:
            found = [
                *once(("settings", file), lambda: indexes.in_settings(file)),
                *indexes.in_command(file, line.match.span.start),
            ]
        return list(map(_without_variable_login, found))

    def _may_ask(self, index: NamedIndex) -> bool:
        is_allowed = is_https(index.url) or (not self._project.hosted and index.url.startswith("http://"))
        return is_allowed and not _is_variable(index)

    def _unusable(self, index: NamedIndex) -> str:
        why = "has a variable in it" if _is_variable(index) else "is not `https://`"
        return f"{code(index.path)} names the index {code(without_login(index.url))}, which {why}"

    def _cannot_ask(self, index: NamedIndex) -> str:
        advice = "Set the `index` of its source."
        return f"{self._unusable(index)}, so I did not look for {code(self._package)} anywhere. {advice}"

    def _choice(self, line: _Line, named: list[NamedIndex]) -> IndexChoice:
        """Orders a line's indexes. A configured one takes the place of the main one."""
        extras = [index.url for index in named if index.is_extra]
        main = next((index.url for index in reversed(named) if not index.is_extra), None)
        configured = self._config.option("index")
        is_from_file = configured and main and configured.rstrip("/") == main.rstrip("/")
        urls = [configured, *extras] if configured and not is_from_file else [*extras, main]
        series = ".*" if self._pinned.written(line.match).series else ""
        pinned = line.version + series if series else line.spelt(line.version)
        given = [] if configured else self._given(line.file)
        barred = next(filterfalse(self._may_ask, given), None)
        return IndexChoice(
            tuple(dict.fromkeys(urls)),
            pinned,
            tuple(dict.fromkeys(index.url for index in given if self._may_ask(index)))[:_MOST_INDEXES],
            f"{self._unusable(barred)}, so I did not ask that one." if barred else None,
            is_exact=not (line.is_new or line.match.span.bounds),
        )

    def _given(self, file: PythonFile) -> list[NamedIndex]:
        """The indexes of the commands that install a requirements file."""
        if not is_list(file.path):
            return []
        find = partial(install_commands.given_to, self._project, self._tree, file)
        named = self._project.once(("given indexes", self._tree.id, file.path), find)
        return list(map(_without_variable_login, named))


def _is_variable(index: NamedIndex) -> bool:
    return bool(_VARIABLE.search(index.url))


def _without_variable_login(index: NamedIndex) -> NamedIndex:
    """A file may not read our environment, so a login in variables is left to `RELBOT_CREDENTIALS`."""
    return index._replace(url=without_login(index.url)) if _is_variable(index) else index


def _release(source: Source, version: str) -> Release | None:
    try:
        return source.find(version)
    except NoSuchPackage:
        return None
