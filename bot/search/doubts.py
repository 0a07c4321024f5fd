"""Says why a place that holds the dependency's old version may be meant to keep it."""

import re
from collections.abc import Sequence

from bot.core.regexes import lazy_regex
from bot.pins.formats import conda
from bot.pins.ranges import ceiling_after
from bot.pins.rewriting import misread
from bot.search import files, lists
from bot.search.names import Name
from bot.search.spellings import COMMIT, is_commit, numbers
from bot.versions import ordering

EQUALITY = "a test for this very version"
ONE_OF_SEVERAL = "one of several versions"
BESIDE_NEW = "the new version is listed beside it"
IN_SOURCE = "in source code"
UPPER_BOUND = "an upper bound"
EXCLUDED = "its upper bound excludes the new version"
BESIDE_COMMIT = "beside a commit"
COMPARISON = "a comparison"
PAST = "perhaps about the past"
TARGET = "a linter's target, which would bring new rules"
IN_NAME = "perhaps part of a name, such as a job's"
OWN_FILE = "in a file that is named for this version"
IN_SERIES = "a release of the old series"
IN_LIST = (ONE_OF_SEVERAL, BESIDE_NEW)
# With these, the new version could be written there. The doubt is only whether that is meant.
ABOUT_MEANING = (EQUALITY, ONE_OF_SEVERAL, IN_SOURCE, UPPER_BOUND, COMPARISON, PAST, TARGET, OWN_FILE)
_REACH = 120
_COMMENT = lazy_regex(r"(?:^|\s)(?:#|//|/?\*|<!--|::|(?i:rem))\s")
_PAST = lazy_regex(
    r"(?i)\b(?:since|until|(?:before|after)(?! [a-z]++(?<=ing) )|prior|older|earlier|below|introduced"
    r"|added|removed|deprecated|dropp?(?:ed|ing)?|fixed|bug|issue|broken?|breaks|workaround|as of"
    r"|starting|was|were|no longer|failed|the first|end.of.life|eol)\b"
)
_CONDITION = lazy_regex(r"(?i)\b(?:above|not|\w+n't|when|once|only(?! *[).,]))\b")
_REQUIREMENT = lazy_regex(r"(?i)\b(?:requires|supports|needs?|tested)\b")
_STOPS = lazy_regex(r"\b(?:raise|exit|warn(?:ing)?|error)\b")
_IMPORT = lazy_regex(r"\s*+(?:import|from) ")
_MINIMUM = lazy_regex(r"""(?i)(?<![a-z])(?:min|minimum|lower)(?![a-z])\w*+ *+= *+(?:[\w.]*+\()?["']?$""")
_TARGET = lazy_regex(r"target[-_]version\W*py$|^py-version *= *\W?$")
_EXCLUDES = lazy_regex(r"""(?:<=? *["']?|!= *)v?$""")
_ABOVE = lazy_regex(r"""(?:\s*+(?:- )?|[^<]*["'])(?:[A-Za-z][\w.-]*+(?:\[[\w, -]*+\])? ?)?(?<!-)> ?""")
_COMPARES = lazy_regex(
    r"""\b(?:if|elif|elseif|assert|while|skipif)\b.*(?:[<>]|[=!]=|-eq|-ne|-[gl][te]|VERSION_[LGE])|!= *["']"""
)
_WHEEL_OR_BUILD = lazy_regex(r"\d[=-](?:py|cp)\d*$|\d-(?:py|cp)\d+-cp$")
_GENERATED = lazy_regex(
    r"(?i)@generated|\b(?:auto-?|automatically |code |file (?:is|was|has been) )generated\b"
    r"|^\W*generated (?:by|from|with|using)\b|\bdo not (?:edit|modify)\b"
)
_GENERATOR = lazy_regex(
    r"(?i)(?:generat\w+ (?:\w+ ){0,2}?(?:by|from|with|using|via)|script|command|run(?:ning)?):?\s+[`'\"]?"
    r"(?:python3? |bash |sh |GNU )?([\w./-]*[\w/])"
)
_RESOLVER = lazy_regex(r"pip-compile|\buv (?:pip|export)|conda-lock|\b(?:[Pp]oetry|pdm|PDM|pipenv)\b")
_HEAD_LINES = 8
_CHECK_LINES = 4


def generator_of(lines: Sequence[str]) -> str | None:
    """The generator that a file's head names. Empty if it names none; None if the file is not generated."""
    head = [line[:300] for line in lines[:_HEAD_LINES] if re.match(r"\s*[^\w\s]|\s*(?i:rem)\b", line)]
    if not any(map(_GENERATED.search, head)):
        return None
    named = [found[1] for found in _GENERATOR.finditer("\n".join(head))]
    return next((each for each in named if re.search(r"\w[./]\w", each)), named[0] if named else "")


def files_in_head(lines: Sequence[str]) -> frozenset[str]:
    """The words of a file's head that may be the names of its generator and that generator's input."""
    head = (
        line[:300] for line in lines[:_HEAD_LINES] if re.match(r"\s*(?:#|//|/?\*|<!--|::|(?i:rem))", line)
    )
    return frozenset(re.findall(r"[\w.-]*\w", " ".join(head)))


def is_lock(lines: Sequence[str]) -> bool:
    """Whether a resolver wrote the file, whatever its name. Only that resolver may change it."""
    return generator_of(lines) is not None and any(map(_RESOLVER.search, lines[:_HEAD_LINES]))


def is_remark(path: str, before: str) -> bool:
    return files.is_prose(path) or bool(_COMMENT.search(before))


def is_lost_as_number(before: str, new: str, after: str) -> bool:
    """Whether a value without quotes could not hold the new version, as JSON or TOML would read it."""
    is_value = re.search(r"[:=] *$", before) and re.match(r" *(?:$|[#,}])", after)
    is_quoted = before.count('"') % 2 or before.count("'") % 2
    return bool(is_value and not is_quoted and (misread(new) or not re.fullmatch(r"\d+(?:\.\d+)?", new)))


def ceiling_against(new: str, after: str) -> re.Match[str] | None:
    """The upper bound that starts this text, if it excludes the new version."""
    ceiling = ceiling_after(after)
    return (
        ceiling if ceiling and not ordering.satisfies(new, ceiling["operator"] + ceiling["limit"]) else None
    )


def _is_about_the_past(before: str, old: str, after: str) -> bool:
    """A remark that shows how to install the version is about the present, whatever else it says."""
    is_command = before.endswith("==") and "install" in before
    around = f"{before[-60:]} {after[:60]}"
    is_past = _PAST.search(around) or (_CONDITION.search(around) and not _REQUIREMENT.search(around))
    return bool(is_past) and not (is_commit(old) or is_command)


def is_check(name: Name, lines: Sequence[str], row: int, before: str) -> bool:
    """Whether this is a test for too old a version, or its message, where the program stops or warns.

    A variable for the dependency's minimum is part of one.
    """
    if _MINIMUM.search(before) and name.is_in(before):
        return True
    start = row if re.search(r"\bif\b", before) else max(0, row - _CHECK_LINES)
    code = (line for line in lines[start : row + _CHECK_LINES] if not _IMPORT.match(line))
    near = " ".join(line[: 2 * _REACH] for line in code)
    return bool(_STOPS.search(near) and re.search(r"\bif\b[^<:]*+(?::\d\] *+)?<", near)) and name.is_in(near)


def _is_named_for(path: str, before: str, old: str) -> bool:
    """Whether a path such as `docker/2.5.3/` or `torch_cu117.txt` has the version as the line spells it."""
    spelt = old if "." in old or not before[-2:].isalpha() else before[-2:] + old
    return not spelt.isdecimal() and bool(re.search(rf"(?<![\d.]){re.escape(spelt)}(?!\.?\d)", path))


def _one_build(before: str, old: str, after: str) -> str | None:
    if (build := re.match(r"=([\w.*+]+)", after)) and conda.is_one_build(build[1]):
        return conda.ONE_BUILD
    if _WHEEL_OR_BUILD.search(before) and re.match(r"_\d|h[0-9a-f]{7}|\S*\.whl", after):
        return "it names one build of another package"
    if re.match(r"\+\d", after) or (re.search(r"\d-\d", old) and re.match(r"=\d", after)):
        return "the number after it would have to change too"
    return None


def _as_bound(path: str, before: str, new: str, after: str) -> str | None:
    """The doubt about a version that ends a range, or that a program compares with."""
    if _EXCLUDES.search(before) and not re.search(r"\w> *v?$", before):
        return UPPER_BOUND
    if ceiling_against(new, after):
        return EXCLUDED
    if _COMPARES.search(before) and not re.search(
        r"\w==$|\b(?:then|set|install)\b|;|(?<!&)&(?!&)|\] *&&", before
    ):
        return EQUALITY if re.search(r"""[=!]=[ "',[]*[A-Za-z_-]*$""", before) else COMPARISON
    if _ABOVE.fullmatch(before) and not files.is_prose(path):
        return "a strict bound, which would keep the new version out"
    return None


def doubt(path: str, lines: Sequence[str], row: int, start: int, end: int, new: str) -> str | None:
    """The reason to leave `lines[row][start:end]` alone unless asked, if there is one."""
    line = lines[row]
    old, before, after = line[start:end], line[max(0, start - _REACH) : start], line[end : end + _REACH]
    is_patch = is_commit(old) or (len(numbers(new)) > 2 and numbers(old)[:2] == numbers(new)[:2])
    if reason := files.doubt_about(path, len(lines)) or (
        OWN_FILE if _is_named_for(path, before, old) else None
    ):
        return reason
    if path.endswith(".ipynb") and not re.search(r'install|^ *"!', line[:start]):
        return "in a notebook"
    if is_remark(path, before) and _is_about_the_past(before, old, after):
        return PAST
    if is_commit(old) and len(old) == 40 > len(new):
        return "a full SHA, and the new one is short"
    if reason := _one_build(before, old, after) or (TARGET if _TARGET.search(before) else None):
        return reason
    if path.endswith(".json") and is_lost_as_number(before, new, after):
        return "a bare number, which cannot hold the new version"
    if reason := _as_bound(path, before, new, after):
        return reason
    if (
        files.is_program(path)
        and not is_commit(old)
        and not re.search(r"""(?:[=:] *["']v?|[\w,][=>~]=|~> *|\w[-:/]v?)$""", before)
    ):
        return IN_SOURCE
    series = ".".join(numbers(new)[: len(numbers(old))])
    changed = {
        (line[:start] + each + line[end:]).strip(" ,") for each in (new, series) if each and each != old
    }
    is_listed = any(text.strip(" ,") in changed for text in lines[max(0, row - 4) : row + 5])
    has_new = re.search(rf"(?<![\d.]){re.escape(new)}(?!\.?\d)", before + " " + after)
    is_item = not is_patch and (lists.is_in_row(before, old, after) or lists.column(lines, row, start, end))
    if is_listed or has_new:
        return BESIDE_NEW
    if is_item:
        return ONE_OF_SEVERAL
    if not is_commit(old) and COMMIT.search(before + " " + after):
        return BESIDE_COMMIT
    return None
