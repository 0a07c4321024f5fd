"""What a file's path says about the versions in it."""

from collections.abc import Iterable
from posixpath import dirname

from bot.core.regexes import lazy_regex

_FOREIGN = lazy_regex(
    r"(?:^|/)(?:node_modules|site-packages|_?vendor(?:ed)?|test[-_]?data|_*(?:fixtures?|snapshots)_*"
    r"|(?:tests?|spec)/(?:[^/]+/)*?(?:data|resources|assets|golden|expected))/"
)
_OLDEST = lazy_regex(
    r"(?:^|[-_./])(?:min|minimum|mindeps|minver\w*|oldest|lowest|lower[-_]bounds?)(?:[-_./]|$)"
)
_TEST_CODE = lazy_regex(r"(?:(?:^|/)(?:tests?/.*|test_[^/]*|conftest)|[_.](?:test|spec))\.(?:py|go|rb|json)$")
_MANIFESTS = ("/pyproject.toml", "/setup.py", "/Pipfile", "/package.json", "/go.mod", "/Cargo.toml")
_LISTS = ("/requirements.txt", "/requirements.in", "/environment.yml", "/Dockerfile", "/Chart.yaml")
_SUPPORT = lazy_regex(r"(?:^|/)(?:\.[^/]*|docs?|ci|tests?|requirements|scripts|docker(?:files)?|dev|build)/")


def is_foreign(path: str) -> bool:
    """Whether a file is another project's, or a test's input."""
    return bool(_FOREIGN.search(path))


def is_oldest(path: str) -> bool:
    """Whether a file keeps the oldest versions that the project supports."""
    return not path.startswith(".github/workflows/") and bool(_OLDEST.search(path.lower().rpartition("/")[2]))


def is_example(path: str) -> bool:
    """Whether a file's versions are examples. A test folder's scripts and lists do install theirs."""
    return is_foreign(path) or (bool(_TEST_CODE.search(path)) and not path.endswith("/setup.py"))


class SubProjects:
    """The folders that choose their own versions.

    A folder with a manifest is one. So is one with a list of its own, unless it serves the project above it.
    """

    def __init__(self, paths: Iterable[str]) -> None:
        self._folders = {
            dirname(path)
            for path in paths
            if path.endswith(_MANIFESTS) or (path.endswith(_LISTS) and not _SUPPORT.search(path))
        }

    def of(self, path: str) -> str:
        """The folder of the sub-project that a file belongs to. The top one is empty."""
        while path := dirname(path):
            if path in self._folders:
                break
        return path
