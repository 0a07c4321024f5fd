"""The Pythons and platforms that a project, or one of its lines, is installed on."""

import re
from collections.abc import Iterable, Sequence

from packaging.specifiers import InvalidSpecifier, SpecifierSet

from bot.core.frozen import frozen
from bot.core.regexes import lazy_regex
from bot.dependencies.python.files import PythonFile, PythonTree
from bot.versions.schemes import PEP440, SEMVER

Python = tuple[int, int, int]

_OLDEST, _FAR_OFF = (2, 7), (3, 30)  # a range that reaches one of these is open at that end
_SERIES = [_OLDEST, *((3, minor) for minor in range(_FAR_OFF[1] + 1))]
_PLATFORMS = [
    {"sys_platform": "linux", "platform_system": "Linux", "os_name": "posix"},
    {"sys_platform": "darwin", "platform_system": "Darwin", "os_name": "posix"},
    {"sys_platform": "win32", "platform_system": "Windows", "os_name": "nt"},
]
_KNOWN = {"python_version", "python_full_version", *_PLATFORMS[0]}
_OPERAND = r"""(?:[a-z_]{1,30}|"[^"\n]{0,99}"|'[^'\n]{0,99}')"""
_COMPARISON = lazy_regex(rf"({_OPERAND})\s*(?:[<>=!~]=+|[<>]|\s(?:not\s+)?in\s)\s*({_OPERAND})")
_MARKER = lazy_regex(rf"[ \t]*;((?:[ \t(]*{_COMPARISON.pattern}[ \t)]*(?:and\b|or\b)?)+)")
_DECLARED = lazy_regex(
    r"""^(?:[^#\n]{0,200}\bpython_requires|# requires-python)[ \t]*=[ \t]*["']?([<>=!~][\d<>=!~.*, ]+)""",
    re.MULTILINE,
)


def dotted(python: Python) -> str:
    return ".".join(map(str, python if python[2] else python[:2]))


def marker_in(rest: str) -> str:
    """The marker at the start of what follows a requirement's versions. Empty if there is none."""
    found = _MARKER.match(re.sub(r"\\\n", " ", rest[:500]).replace('\\"', '"').replace("\\'", "'"))
    return found[1].strip() if found else ""


def declared_pythons(tree: PythonTree, file: PythonFile) -> str:
    """The range of Pythons that a script declares for itself, or else the nearest manifest that has one."""
    own = [file] if file.name.endswith((".py", ".toml")) else []
    folders = (each for manifests in tree.manifests(file.path) for each in manifests)
    return next(filter(None, map(_declared_in, own)), "") or next(
        filter(None, map(_declared_in, folders)), ""
    )


def _declared_in(file: PythonFile) -> str:
    in_text = _DECLARED.search(file.text) if "python_requires" in file.text or "# ///" in file.text else None
    declared = (
        file.setting("project", "requires-python")
        or file.setting("tool", "poetry", "dependencies", "python")
        or (in_text and in_text[1])
    )
    return declared.strip()[:200] if isinstance(declared, str) else ""


def is_within(version: str, limits: str) -> bool:
    """Whether a version is within a specifier, or a range of Poetry's. One that is neither limits nothing."""
    if PEP440.is_range(limits):
        return PEP440.satisfies(version, limits)
    parsed = PEP440.parse(version)
    if parsed is None or not SEMVER.is_range(limits):
        return True
    return SEMVER.satisfies(f"{parsed.major}.{parsed.minor}.{parsed.micro}", limits)


@frozen
class Environments:
    """Pairs of a Python and a platform, with one Python for each stretch that the limits tell apart."""

    pairs: tuple[tuple[Python, int], ...]

    @classmethod
    def of(cls, declared: str, marker: str) -> "Environments":
        pythons = {(*series, 0) for series in _SERIES}
        for minor, patch in re.findall(r"\b3\.(\d\d?)\.(\d\d?)\b", f"{declared} {marker}"):
            pythons |= {(3, int(minor), int(patch)), (3, int(minor), int(patch) + 1)}
        kept = [python for python in sorted(pythons) if is_within(dotted(python), declared)]
        return cls(tuple((python, at) for python in kept for at in range(len(_PLATFORMS)))).where(marker)

    def where(self, marker: str) -> "Environments":
        """Those in which a marker can hold. One that cannot be read holds everywhere."""
        if not marker:
            return self
        from packaging.markers import Marker  # slow to import, and most pins have none

        try:
            test = Marker(_COMPARISON.sub(_known_or_true, marker))
            return Environments(tuple(pair for pair in self.pairs if test.evaluate(_variables(*pair))))
        except ValueError:
            return self

    def unsupported(self, required: Sequence[str], pinned_requires: Sequence[str]) -> Python | None:
        """A Python that is needed here and that no file of a release supports.

        A Python that the pinned release already leaves out is not needed. Nor are those beyond an open end.
        """
        every = sorted({python for python, _ in self.pairs})
        if not every or not required:
            return None
        needed = [python for python in every if _supports(pinned_requires, python)] or every
        has_floor, has_ceiling = every[0][:2] != _OLDEST, every[-1][:2] != _FAR_OFF
        if not (has_floor and has_ceiling):
            needed = needed[:1] if has_floor else needed[-1:] if has_ceiling else []
        return next((python for python in needed if not _supports(required, python)), None)


def _known_or_true(comparison: re.Match[str]) -> str:
    return comparison[0] if _KNOWN & set(comparison.groups()) else 'python_version >= "0"'


def _variables(python: Python, platform: int) -> dict[str, str]:
    full = ".".join(map(str, python))
    return {"python_version": full.rpartition(".")[0], "python_full_version": full, **_PLATFORMS[platform]}


def _supports(required: Iterable[str], python: Python) -> bool:
    """Whether any file supports a Python. To leave out one faulty patch release is not to drop its series."""
    try:
        files = [
            [each for each in SpecifierSet(text) if each.operator != "!=" or "*" in each.version]
            for text in required
        ]
    except InvalidSpecifier:
        return True  # as pip has it
    return not files or any(all(each.contains(dotted(python)) for each in clauses) for clauses in files)
