"""Gathers a clone's first configuration from its history and from other bots' settings."""

import re
from collections.abc import Callable, Iterator
from contextlib import suppress

from bot.core.regexes import lazy_regex
from bot.features.init import conventions
from bot.features.init.importers import dependabot, renovate
from bot.features.init.importers.settings import ImportedSettings, NoEquivalent
from bot.git import Clone

_RECENT_COMMITS = 100
_LARGEST_FILE = 100_000  # JSON5 is slow to parse
_BOT = lazy_regex(r"\[bot\]|dependabot|renovate|relbot", re.IGNORECASE)

_Reader = Callable[[bytes, ImportedSettings], None]


def draft(clone: Clone, head: str) -> ImportedSettings:
    """Drafts the settings. A title that a bot was told to use wins over one that history suggests."""
    origin = clone.git("config", "remote.origin.url", accept=(0, 1)).text
    owner = re.search(r"github\.com[:/]([\w-]+)/", origin)
    settings = ImportedSettings({"discover": True}, owner=owner[1] if owner else None)
    settings.own_branches = _own_branches(clone)
    _read_history(clone, head, settings)
    for path, data, read in _bots_files(clone, head):
        settings.files.append(path)
        try:
            if len(data) > _LARGEST_FILE:
                raise NoEquivalent(f"it is over {_LARGEST_FILE // 1000} kB")
            read(data, settings)
        except NoEquivalent as why:
            settings.leave_out("the file", why)
    return settings


def _own_branches(clone: Clone) -> tuple[str, ...]:
    """The branch that is checked out, and origin's default one."""
    heads = (
        clone.git("symbolic-ref", "-q", ref, accept=(0, 1)).text
        for ref in ("HEAD", "refs/remotes/origin/HEAD")
    )
    return tuple(re.sub(r"^refs/(heads|remotes/origin)/", "", head) for head in heads if head)


def _read_history(clone: Clone, head: str, settings: ImportedSettings) -> None:
    def newest_first(*folders: str) -> list[str]:
        listed = clone.git("for-each-ref", "--sort=-creatordate", "--format=%(refname)", *folders).lines
        return list(dict.fromkeys(re.sub(r"^refs/(heads|tags|remotes/[^/]+)/", "", ref) for ref in listed))

    branches, tags = newest_first("refs/heads", "refs/remotes"), newest_first("refs/tags")
    if shapes := conventions.release_shapes(branches, tags):
        settings.set("release", shapes)
    people: list[str] = []
    bots: list[str] = []
    for commit in clone.log("--no-merges", f"-{_RECENT_COMMITS}", head):
        (bots if _BOT.search(commit.author.name) else people).append(commit.message)
    if title := conventions.title_template(people, bots):
        with suppress(NoEquivalent):
            settings.set_commit(title=title)
    if conventions.signs_off(people):
        settings.set_commit(sign_off=True)


def _bots_files(clone: Clone, head: str) -> Iterator[tuple[str, bytes, _Reader]]:
    """Yields the file that each bot would read. Dependabot's rules are narrower, so they come last."""
    for paths, read in ((renovate.PATHS, renovate.read), (dependabot.PATHS, dependabot.read)):
        for path in paths:
            data = clone.read(head, path)
            if data is not None and (path != renovate.PACKAGE or renovate.is_in_package(data)):
                yield path, data, renovate.read_package if path == renovate.PACKAGE else read
                break
