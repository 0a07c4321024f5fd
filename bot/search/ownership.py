"""Judges whose version a number is, from the words around it."""

import re
from collections.abc import Iterator, Sequence
from enum import IntEnum
from posixpath import basename

from bot.core.regexes import lazy_regex
from bot.search.names import FILLER, Name, is_tool, words
from bot.search.spellings import COMMIT, VERSION

_REACH = 160  # characters
_NEAR_LINES, _BLOCK_LINES = 3, 12
_IDENTIFIER = lazy_regex(r"[A-Za-z_][\w.+-]*")
_LIST_ITEMS = lazy_regex(rf"""(?:v?{VERSION}["']?(?:, *| +)["']?)+$""")
_LOWER_BOUND = lazy_regex(rf"""(?:[>~!]=? *v?{VERSION}(?: *, *| +))+(?=[<!]=? *$)|{VERSION}\.\.\.$""")
_UPPER_BOUND = lazy_regex(rf"<=? *v?{VERSION} *, *(?=>=? *$)")
_OPERATOR = lazy_regex(r"(?:\[[\w, -]*\])? *(?:===?|[~>]=|<=?|@v?) *$")
_ASSIGNS = lazy_regex(r"""["'\]]? *(?:[:?]?=|:|>) *["'(\[]* *v?$|[ (]+["']?v?$""")
_NAMES_ANOTHER = lazy_regex(
    r"""(?i)(?:name|artifactId|repo\w*|package|image)["']? *[:=>] *["']?[\w@./:-]+["',<]*(?: {2}|/|$)"""
)
_ENTRY = lazy_regex(r"""(?i)^\W*+(?:name|artifactId|package|image)["']? *+[:=>] *+["']?([\w@./-]++)""")
_TERM = lazy_regex(r"\|[^|]++\|| *+[-*] `[^`]++`:")
_NO_HEADING = lazy_regex(r"\s*(?:(?:with|args|params|vars|inputs|else):|(?:el)?if .*:$)")
_EXTRAS = lazy_regex(r"(?<=\w)\[[\w, -]*\](?= *[<>=~])")
_VARIABLE = lazy_regex(r"(?i:[a-z][-_.]?version|[a-z][-_.]ver)_*$|[a-z]Ver$")
_MODULE = lazy_regex(r"""@[\w-]++/[\w-]++": "\W?$|\.\w++/[\w-]++/[\w-]++ v$""")
_REF = lazy_regex(r"(?i)[-_]ref$")
_PATH_AT = lazy_regex(r"(?<![\w./-])[\w.-]++/[\w./-]++@v?$")
_OWN_VERSION = lazy_regex(r"""\s*+(?:version|release) *= *u?["']v?$""")
_ECOSYSTEMS = {"r", "py", "python", "perl", "nvidia"}  # those who package a thing put them before its name
_FLAVOURS = {"cu", "cuda", "rocm"}
_QUALIFIERS = {"for", "with", "via", "docker", "default", "latest", "ci", "test", "build", "install"}


class Claim(IntEnum):
    """How strongly the text gives a version to a name."""

    FOREIGN = 0  # it is plainly another's: `other==1.2`
    OTHER_VARIABLE = 1  # `OTHER_VERSION=1.2`, which may be another name for the same thing
    NONE = 2
    UNCLAIMED = 3  # no name stands by it at all
    IN_FILE = 4  # the path has the name, or part of the name is near
    NEAR = 5  # the name is on the line or just above, with other words between
    BLOCK = 6  # nothing else is named, and the name heads the lines or is part of the variable's
    DIRECT = 7  # `name-1.2`, `NAME_VERSION=1.2`


def claim(name: Name, path: str, lines: Sequence[str], row: int, start: int, end: int) -> Claim:
    """Weighs the name's claim to the version at `lines[row][start:end]`."""
    line = lines[row]
    before = _UPPER_BOUND.sub("", _LOWER_BOUND.sub("", line[max(0, start - _REACH) : start]))
    before = COMMIT.sub("", _LIST_ITEMS.sub("", before))
    before = re.sub(r"\]\([^()\s]*\)", "]", before)  # a link's address
    before = re.sub(r" <https?://[^<>\s]*>`_+", "`", before)
    before = re.sub(r"\bg\+\+", "gcc", _EXTRAS.sub("", before)).replace(" -D", " ")
    after = line[end : end + _REACH]
    if _is_namesake(name, before):
        return Claim.FOREIGN
    owner = _owner(name, before)
    if owner and (own := _own_claim(name, owner, line[start:end])) is not None:
        return own
    if owner is None:
        # A binding often has the same version as what it wraps.
        if before.lstrip().startswith("__version__") and not name.is_in(path):
            return Claim.FOREIGN
        if name.is_in(before + " " + after) or _heads(name, lines, row):
            return Claim.BLOCK
        if basename(path) in ("setup.py", "conf.py") and _OWN_VERSION.match(before):
            return Claim.FOREIGN
    elif not name.is_hinted(owner[0]) and (_is_package(owner) or _is_variable(owner)):
        return _others_claim(name, owner, lines[max(0, row - 1) : row])
    elif _is_listed_beside(name, owner, line):
        return Claim.OTHER_VARIABLE
    if _is_its_entry(name, line[:start]) and _has_one_version(line):
        return Claim.BLOCK
    return _claim_from_afar(name, path, lines, row, owner, before, after)


def _is_listed_beside(name: Name, owner: re.Match[str], line: str) -> bool:
    """Whether it is another's among names with versions, as in "NumPy 1.4 and SciPy 1.4"."""
    is_another = owner[0][0].isupper() and owner.string[owner.end() :] == " " and not name.is_hinted(owner[0])
    return is_another and any(map(name.is_all_of, re.findall(r"(?<![\w-])([\w-]++) v?\d++\.\d", line)))


def _is_its_entry(name: Name, before: str) -> bool:
    """Whether the name is the first cell of a table's row, or the term that a list's item explains."""
    term = _TERM.match(before)
    return bool(term and name.is_in(term[0]))


def _has_one_version(line: str) -> bool:
    return len(set(re.findall(r"\d++(?:\.\d++)++", line))) == 1


def _claim_from_afar(
    name: Name,
    path: str,
    lines: Sequence[str],
    row: int,
    owner: re.Match[str] | None,
    before: str,
    after: str,
) -> Claim:
    """The claim where the words right before the version settle nothing."""
    above = " ".join(text[:_REACH] for text in lines[max(0, row - _NEAR_LINES) : row])
    if name.is_in(f"{before} {after}"):
        return Claim.NEAR
    if owner and _is_anothers_artifact(name, owner):
        return Claim.NONE
    is_ref = bool(owner and _REF.search(owner[0]))  # as in a reusable workflow's input `scripts-ref`
    if name.is_in(above):
        return Claim.NONE if owner and not is_ref and _is_neighbour(name, owner, lines, row) else Claim.NEAR
    if owner and name.is_hinted(owner[0]) and _ASSIGNS.match(before[owner.end() :]):
        return Claim.NEAR
    if name.is_in(path):
        return Claim.IN_FILE if owner else Claim.NEAR if lines[2:] else Claim.BLOCK
    if is_ref and any(name.is_in(text[:_REACH]) for text in lines[max(0, row - _BLOCK_LINES) : row]):
        return Claim.IN_FILE
    if owner is None and _is_anothers_entry(name, lines[max(0, row - 1) : row]):
        return Claim.NONE
    if name.is_hinted(f"{path} {above} {before} {after}") or (owner and name.is_hinted(owner[0])):
        return Claim.IN_FILE
    is_folder = before.endswith("/") and "://" not in before.rpartition(" ")[2].replace("docker://", "")
    is_bare = owner is None and not _NAMES_ANOTHER.search(above)
    return Claim.UNCLAIMED if is_folder or is_bare else Claim.NONE


def _is_anothers_artifact(name: Name, owner: re.Match[str]) -> bool:
    """Whether the version ends another archive's or image's name, as in `other-1.2` and `other:1.2`."""
    rest = owner.string[owner.start() :]
    is_joined = re.fullmatch(r"[a-z][a-z-]*[a-z][-:]v?", rest)
    return bool(is_joined and name.others(words(rest)[:1]))


def _is_anothers_entry(name: Name, above: Sequence[str]) -> bool:
    """Whether the line above names the thing, as an `artifactId` does, with a word that this name lacks."""
    entry = _ENTRY.search("".join(above)[:_REACH])
    return bool(entry and name.others(words(entry[1].rpartition("/")[2])))


def _is_namesake(name: Name, before: str) -> bool:
    """Whether the text ends in another owner's action, or in a tool's namesake such as `@types/node`."""
    if (path := _PATH_AT.search(before)) and name.is_of_another_owner(path[0]):
        return True
    return is_tool(name.typed) and bool(_MODULE.search(before))


def _owner(name: Name, before: str) -> re.Match[str] | None:
    """The last identifier before a version that is more than filler."""
    for found in reversed(list(_IDENTIFIER.finditer(before))):
        among = words(found[0])
        if name.find(among) or any(not word.isdigit() and word not in FILLER for word in among):
            return found
    return None


def _own_claim(name: Name, owner: re.Match[str], version: str) -> Claim | None:
    """The claim of a name that is in the owning identifier, or that ends with it."""
    among = words(owner[0])
    between = owner.string[owner.end() :]
    lead = words(owner.string[: owner.start()])
    run = name.find([*lead, *among])
    if run is None or run[1] <= len(lead):
        return None
    first, last = max(0, run[0] - len(lead)), run[1] - len(lead)
    prefix, suffix = name.others(among[:first]), name.others(among[last:])
    if (
        _OPERATOR.match(between)
        and owner[0].islower()
        and (set(prefix) - _ECOSYSTEMS or set(suffix) - _FLAVOURS)
    ):
        return Claim.IN_FILE  # a relative, such as `types-NAME==1.2`
    if re.search(r"\d\.\d", name.pattern.split(owner.string.lower())[-1]):
        return Claim.NEAR  # another version is nearer
    if first == 0 and re.search(r"[a-z]-$", owner.string) and re.match(r"\d+-\d", version):
        return Claim.DIRECT  # one of its Debian packages, as in `cuda-minimal-build-12-4`
    if set(suffix) - _QUALIFIERS - (_FLAVOURS if _OPERATOR.match(between) else set()):
        return Claim.BLOCK if _is_variable(owner) else Claim.NEAR  # as in `cuda_arch_version`
    return Claim.DIRECT


def _others_claim(name: Name, owner: re.Match[str], above: Sequence[str]) -> Claim:
    """The claim where another name has the version. `tool-version` is the name's below `tool-type: NAME`."""
    if _is_package(owner):
        return Claim.FOREIGN
    stem = re.escape(re.sub(r"(?i)[-_.]?ver(?:sion)?$", "", owner[0]))
    twin = re.search(
        rf"""\b{stem}(?:[-_.]?\w+)?["']? *[:=] *["']?([\w.-]+)["',]*\s*$""", "".join(above)[:_REACH]
    )
    return Claim.BLOCK if twin and name.is_all_of(twin[1]) else Claim.OTHER_VARIABLE


def _is_variable(owner: re.Match[str]) -> bool:
    return bool(_VARIABLE.search(owner[0]) and _ASSIGNS.match(owner.string[owner.end() :]))


def _is_package(owner: re.Match[str]) -> bool:
    between = owner.string[owner.end() :]
    is_installed = between == "=" and re.search(r"\b(?:install|create|add)\b|^\s*- ", owner.string)
    return bool(
        _OPERATOR.match(between) or (is_installed and owner[0].islower() and "version" not in owner[0])
    )


def _is_neighbour(name: Name, owner: re.Match[str], lines: Sequence[str], row: int) -> bool:
    """Whether this is another thing's entry, below one that gives the name a version of its own."""
    above = (text[:_REACH] for text in reversed(lines[max(0, row - _NEAR_LINES) : row]))
    named = next(filter(name.is_in, above), "")
    is_folder = owner.string.endswith(("/", "/v"))
    return bool(re.search(r"\d\.\d", named)) and not (is_folder or name.is_hinted(owner[0]))


def _heads(name: Name, lines: Sequence[str], row: int) -> bool:
    """Whether the nearest line above that names anything has this name."""

    def is_another(text: str) -> bool:
        return not set(words(lines[row][:_REACH])).issuperset(name.others(words(text)))

    depth = _indent(lines[row])
    if re.match(r"\s*(?:- *)?[\"']?v?\d", lines[row]) and lines[row].lstrip().startswith("-"):
        depth += 1
    for distance, text in enumerate(_above(lines, row), 1):
        is_parent = _indent(text) < depth
        if (distance <= _NEAR_LINES or is_parent) and name.is_in(text):
            return True
        if is_parent:
            if name.others(words(text)) and not _NO_HEADING.match(text):
                return False
            depth = _indent(text)
        elif _indent(text) == depth and re.search(r"\d\.\d", text) and is_another(text):
            return False  # a neighbour with a version of its own
    return False


def _above(lines: Sequence[str], row: int) -> Iterator[str]:
    for text in reversed(lines[max(0, row - _BLOCK_LINES) : row]):
        if not text.strip():
            return
        yield text[:_REACH]


def _indent(line: str) -> int:
    return len(line) - len(line.lstrip())
