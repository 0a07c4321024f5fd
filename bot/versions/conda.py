"""Conda's versions, and the version part of its match specifications."""

import operator
import re
from collections.abc import Callable
from functools import lru_cache

from bot.core.regexes import lazy_regex
from bot.versions.pep440 import looks_unstable
from bot.versions.scheme import Scheme

_Atom = tuple[int, int | str]
_Parts = tuple[tuple[_Atom, ...], ...]

_WIDTH = 10  # the most parts of a version, and the most runs of a part
_ZERO: _Atom = (2, 0)
_WORDS: dict[str, _Atom] = {"dev": (0, 0), "post": (3, 0)}
_VERSION = lazy_regex(r"(?:(?P<epoch>\d+)!)?(?P<public>\d[a-z0-9._]*)(?:\+(?P<local>[a-z0-9._]+))?")
_CLAUSE = lazy_regex(r"\s*(?P<sign>[<>=!~]=|[<>=]|)\s*(?P<version>\d[\w.!+]*?)(?P<any>\.?\*)?\s*")
_COMPARISONS = {"<": operator.lt, "<=": operator.le, ">": operator.gt, ">=": operator.ge}


def _parts(text: str) -> _Parts:
    """Splits at dots, then into runs. Letters sort below any number, and what is missing counts as zero."""
    parts = []
    for part in (*re.split("[._]", text), *[""] * _WIDTH)[:_WIDTH]:
        runs = re.findall(r"\d+|[a-z]+", part if part[:1].isdigit() else f"0{part}")
        atoms = [(2, int(run)) if run.isdigit() else _WORDS.get(run, (1, run)) for run in runs]
        parts.append((*atoms, *[_ZERO] * _WIDTH)[:_WIDTH])
    return tuple(parts)


@lru_cache(maxsize=4096)
def _parse(text: str) -> tuple[int, _Parts, _Parts] | None:
    found = _VERSION.fullmatch(text.lower().removesuffix(".*")) if len(text) <= 64 else None
    return (
        (int(found["epoch"] or 0), _parts(found["public"]), _parts(found["local"] or "")) if found else None
    )


def _starts_with(version: str, prefix: str) -> bool:
    return _parse(version) == _parse(prefix) or bool(re.match(rf"{re.escape(prefix)}(?![\d!])", version))


def _clause(text: str) -> Callable[[str], bool] | None:
    found = _CLAUSE.fullmatch(text)
    if not found or (bound := _parse(found["version"])) is None:
        return None
    sign, stem = found["sign"], found["version"]
    if compare := _COMPARISONS.get(sign):
        return lambda version: compare(_parse(version) or bound, bound)
    if sign == "~=":
        series = stem.rpartition(".")[0] or stem
        return lambda version: (_parse(version) or bound) >= bound and _starts_with(version, series)
    if sign == "=" or found["any"]:
        return lambda version: _starts_with(version, stem) != (sign == "!=")
    return lambda version: (_parse(version) == bound) != (sign == "!=")


def _alternatives(text: str) -> list[list[Callable[[str], bool]]] | None:
    clauses = [[_clause(each) for each in part.split(",")] for part in text[:256].split("|")]
    return [list(filter(None, each)) for each in clauses] if all(map(all, clauses)) else None


class Conda(Scheme):
    """Conda's order. In a range, `=1.2` is the whole series, and `|` separates alternatives."""

    name = "conda"
    tag_pattern = r"\d[0-9a-z]*(?:[._][0-9a-z]+)*"

    def parse(self, text: str) -> tuple[int, _Parts, _Parts] | None:
        return _parse(text)

    def same(self, one: str, other: str) -> bool:
        return one == other or (_parse(one) is not None and _parse(one) == _parse(other))

    def is_prerelease(self, text: str) -> bool:
        """A letter alone marks a release, as in tzdata's 2024b."""
        return looks_unstable(text) or bool(re.search(r"\d[._]?[ab]\d", text))

    def is_range(self, text: str) -> bool:
        return _alternatives(text) is not None

    def satisfies(self, version: str, wanted: str) -> bool:
        alternatives = _alternatives(wanted)
        if _parse(version) is None or alternatives is None:
            return version == wanted
        return any(all(test(version) for test in tests) for tests in alternatives)
