"""Chooses by their paths the files that are worth searching, so that the others need not be fetched."""

from collections.abc import Callable, Collection, Iterable
from functools import cache

from bot.core.frozen import frozen
from bot.core.regexes import lazy_regex
from bot.search.names import Name

MOST_FILES = 4_000
MOST_OTHER_FILES = 1_500
LARGEST_FILE = 512 * 1024
_LONGEST_TEST_SETTINGS = 2_000  # lines; a longer file among tests is their data
IN_TEST = "in a test"
OLDEST = "an oldest supported version"

_SETTINGS = """
    yml yaml toml json json5 cfg ini conf env txt in sh bash zsh bat cmd ps1 psm1 mk make cmake bzl bazel nix
    tf tfvars hcl xml gradle kts properties props targets csproj sbt mod spec gemspec j2 jinja tpl tmpl
    template dockerfile groovy ac m4
"""
_NOT_TEXT = """
    png jpg jpeg gif ico svg webp bmp tif tiff pdf eps woff woff2 ttf otf eot mp3 mp4 wav ogg avi zip gz tgz
    bz2 xz 7z tar jar whl so a o dll exe dylib bin pb pbtxt onnx pt pth npy npz pkl h5 parquet csv tsv jsonl
    dat db log map snap expect lock sum
"""
_SETTINGS_ENDINGS, _NOT_TEXT_ENDINGS = frozenset(_SETTINGS.split()), frozenset(_NOT_TEXT.split())
_PROSE_ENDINGS = frozenset(("md", "mdx", "rst", "adoc", "html", "ipynb", "tex", "rmd", "rd"))
_BUILD_WORD = lazy_regex(
    r"(?<![a-z])(?:ci|build|docker|script|tool|setup|install|conf|version|dep(?:s|end|loy)|requirement|packag"
    r"|release|infra|cmake|hack|conda|github|circleci|nox|matrix|makefile|containerfile|jenkinsfile|constant)"
)
_VENDORED = lazy_regex(r"(?:^|/)(?:_?vendor(?:ed)?|node_modules|site-packages|\.yarn)/")
_THIRD_PARTY = lazy_regex(r"(?:^|/)(?:third[-_]?party|3rd[-_]?party|extern(?:al)?)/[^/]+/")
_HISTORY = lazy_regex(
    r"(?:^|/)(?:change[-_]?logs?|changes|history|news|release[-_]?notes?|releases?(?=\.md|\.rst)|what-?s[-_]?new"
    r"|\.changeset|blog|_posts|versioned_docs)(?:\.d)?(?:/|(?:[-_.][\w.-]*)?(?<!\.py)(?<!\.sh)(?<!\.yml)$)"
)
_LOCK_OR_MINIFIED = lazy_regex(
    r"[-_.]lock(?:[-_.][\w.-]*)?\.(?:json|ya?ml|toml|txt|hcl)$|\.lockfile$|shrinkwrap\.json$|[.-](?:min|bundle)\.\w+$"
)
_POLICY = lazy_regex(r"(?:^|/)(?:dependabot\.ya?ml|renovate\.json[5c]?|\.renovaterc[.\w]*|relbot\.ya?ml)$")
_TESTS = lazy_regex(r"(?:^|/)(?:tests?|testing|__tests__|spec)/|(?:^|/)test_[^/]*$|[._](?:test|spec)\.\w+$")
_FIXTURES = lazy_regex(r"(?:^|/)_*(?:fixtures?|test[-_]?data|snapshots?|golden|cassettes)_*/")
_FOLDER_KINDS = ("never", "data", "build", "other")  # a folder is of the first kind that any part of it is
_OLDEST = lazy_regex(r"(?<![a-z])(?:min|minimum|oldest|lowest)(?![a-z])")


def _ending(path: str) -> str:
    return _file_ending(path.rpartition("/")[2].lower())


def _file_ending(file: str) -> str:
    if file.startswith(("dockerfile", "containerfile", "makefile", "jenkinsfile")):
        return "" if not file.endswith((".md", ".patch")) else file.rpartition(".")[2]
    _, dot, ending = file.lstrip(".").rpartition(".")
    return dot and ending


def _is_settings(ending: str) -> bool:
    return not ending or ending in _SETTINGS_ENDINGS


def is_settings(path: str) -> bool:
    return _is_settings(_ending(path))


def is_prose(path: str) -> bool:
    return _ending(path) in _PROSE_ENDINGS


def is_program(path: str) -> bool:
    """Whether a file is a program's own source, rather than something that builds or describes it."""
    return not (_is_settings(_ending(path)) or is_prose(path) or _BUILD_WORD.search(path.lower()))


def doubt_about(path: str, lines: int) -> str | None:
    """Says why a version in this file, which has so many lines, may be meant to stay."""
    lower, ending = path.lower(), _ending(path)
    is_data = lines > _LONGEST_TEST_SETTINGS
    is_test_code = _TESTS.search(lower) and (is_data or not _is_settings(ending)) and not is_prose(path)
    if _FIXTURES.search(lower) or is_test_code:
        return IN_TEST
    if ending in ("patch", "diff"):
        return "in a patch"
    if _THIRD_PARTY.search(lower):
        return "perhaps vendored"
    return OLDEST if _OLDEST.search(lower.rpartition("/")[2]) else None


@frozen
class Selection:
    paths: list[str]
    left_out: int  # files that could be searched, were there fewer


def _kind_by_name(folder: str) -> str:
    if _VENDORED.search(f"{folder}/") or _HISTORY.search(f"{folder}/"):
        return "never"
    return "data" if _FIXTURES.search(f"{folder}/") else "build" if _BUILD_WORD.search(folder) else "other"


def _folder_kinds() -> Callable[[str], str]:
    """Makes a function that says what a folder holds. Each name is read only once."""
    by_name = cache(_kind_by_name)

    @cache
    def kind(folder: str) -> str:
        parent, _, own = folder.rpartition("/")
        kinds = [by_name(own) if folder else "build", kind(parent) if parent else "other"]
        if _THIRD_PARTY.search(f"{parent.rpartition('/')[2]}/{own}/"):
            kinds.append("data")
        return min(kinds, key=_FOLDER_KINDS.index)

    return kind


def select(paths: Iterable[str], name: Name, asked_for: Collection[str] = ()) -> Selection:
    """Selects what builds or describes the project; and all its other text too, if there is little of it."""
    folder_kind, may_name = _folder_kinds(), name.pattern.search
    likely: list[tuple[bool, int, str]] = []
    others = []
    for path in paths:
        folder, _, file = path.lower().rpartition("/")
        kind, ending = folder_kind(folder), _file_ending(file)
        if path in asked_for and not _LOCK_OR_MINIFIED.search(file) and ending not in _NOT_TEXT_ENDINGS:
            likely.append((False, -1, path))
        elif kind == "never" or ending in _NOT_TEXT_ENDINGS:
            continue
        elif kind != "data" and (_is_settings(ending) or ending in _PROSE_ENDINGS):
            if not (_HISTORY.search(file) or _LOCK_OR_MINIFIED.search(file) or _POLICY.search(file)):
                likely.append((kind != "build", path.count("/"), path))
        elif kind == "build" or (
            kind == "other"
            and (_BUILD_WORD.match(file) or (may_name(file) and name.is_in(file[: -len(ending)])))
        ):
            if not _LOCK_OR_MINIFIED.search(file):
                likely.append((True, path.count("/"), path))
        else:
            others.append(path)
    chosen = [path for *_, path in sorted(likely)[:MOST_FILES]]
    if len(others) > MOST_OTHER_FILES:
        return Selection(chosen, len(likely) - len(chosen) + len(others))
    others = [
        path for path in others if not (_LOCK_OR_MINIFIED.search(path) or _HISTORY.search(path.lower()))
    ]
    return Selection(chosen + others, len(likely) - len(chosen))
