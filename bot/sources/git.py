"""A git repository's release tags or versioned branches, or the tip of one of its branches."""

import re
from collections import defaultdict
from collections.abc import Callable, Iterable, Sequence
from contextlib import suppress
from dataclasses import astuple
from datetime import UTC, datetime
from pathlib import Path
from typing import Self
from urllib.parse import quote

from bot.config import SourceConfig
from bot.core.cache_files import write_cache
from bot.core.errors import Failed, Refused
from bot.core.frozen import frozen
from bot.core.markdown import code, suggestion
from bot.core.once import Once
from bot.git import Clone, Commit, Diffstat, Mirror, Repository
from bot.git.remote import Remote
from bot.git.repository import checked_name
from bot.sources.base import Release, Resources, Source
from bot.versions.scheme import Scheme
from bot.versions.schemes import LOOSE
from bot.versions.tags import read_tag
from bot.versions.values import Value

_TAGS, _HEADS = "refs/tags/", "refs/heads/"
DIFFSTATS = "diffstats"  # a folder of the data directory


def is_sha(text: str) -> bool:
    return bool(re.fullmatch(r"[0-9a-fA-F]{7,64}", text))


@frozen
class Comparison:
    diffstat: Diffstat
    commits: list[Commit]  # newest first; for a downgrade, those that are dropped


class Upstream:
    """One repository, shared by the sources that name it. Listing refs needs no mirror; the rest does."""

    def __init__(self, remote: Remote, data_dir: Path, progress: Callable[[str], None]) -> None:
        self.remote = remote
        self._data_dir = data_dir
        self._progress = progress
        self._once = Once()

    def refs(self) -> dict[str, str]:
        def ask() -> dict[str, str]:
            self._progress(f"Listing the tags of {self.remote.shown}")
            return self.remote.list_refs("--tags", "--heads")

        return self._once("refs", ask)

    def repository(self, needed: Iterable[str] | None = None) -> Repository:
        """Opens the repository: up to date; or, to spare a fetch, just new enough to hold the `needed`
        commits.
        """
        repository = self._once("repository", self._open)
        if isinstance(repository, Mirror):
            wanted = set(needed or ())
            if not wanted or wanted - repository.present(wanted).keys():
                self._once("fetch", lambda: repository.fetch(f"{_HEADS}*", f"{_TAGS}*"))
        return repository

    def diffstat(self, repository: Repository, old: str, new: str) -> Diffstat:
        """Counts the changes between two commits, given by full SHA. That is slow, so the count is kept."""
        kept = self._data_dir / DIFFSTATS / f"v1-{old}-{new}"
        with suppress(OSError, ValueError, TypeError):
            return Diffstat(*map(int, kept.read_text().split()))
        counted = repository.diffstat(old, new)
        write_cache(kept, " ".join(map(str, astuple(counted))))
        return counted

    def _open(self) -> Repository:
        if Path(self.remote.url).is_dir():
            return Clone(Path(self.remote.url))
        return Mirror(self._data_dir, self.remote, progress=self._progress)


class GitSource(Source):
    advice_if_empty = "Set `tag` to a template that fits its tags, or follow a `branch`."

    def __init__(
        self, upstream: Upstream, tag_template: str | None, branch: str | None, scheme: Scheme = LOOSE
    ) -> None:
        self.scheme = scheme
        self.name = upstream.remote.shown
        self.upstream = upstream
        is_versioned = "{version}" in (branch or "")
        self.branch = None if is_versioned or not branch else branch.removeprefix(_HEADS)
        self._template = branch if is_versioned else tag_template
        self._namespaces = (_HEADS,) if is_versioned else (_TAGS, _HEADS) if tag_template else (_TAGS,)
        self._once = Once()

    @classmethod
    def build(cls, config: SourceConfig, resources: Resources) -> Self:
        remote = resources.remote(config.subject)
        same = remote.url.rstrip("/").removesuffix(".git") if remote.url.startswith("https:") else remote.url
        upstream = resources.once(same, lambda: Upstream(remote, resources.data_dir, resources.progress))
        return cls(upstream, config.tag, config.branch, config.scheme)

    def following(self, *, tag: str | None = None, branch: str | None = None) -> "GitSource":
        """The same repository, with other tags as its releases, or with a branch to follow."""
        return self._once(
            ("following", tag, branch), lambda: GitSource(self.upstream, tag, branch, self.scheme)
        )

    @property
    def tag_prefix(self) -> str:
        return (self._template or "").partition("{version}")[0]

    def releases(self) -> list[Release]:
        return self._once("releases", lambda: list({tag.version: tag for tag in self._tagged()}.values()))

    def _tagged(self) -> list[Release]:
        """One release for every release tag, lowest first: a version's superseded revisions are here too.

        Where a template fits no tag, the branches that it fits are the releases.
        """

        def read(namespace: str) -> list[Release]:
            refs = self.upstream.refs()
            names = (ref.removeprefix(namespace) for ref in refs if ref.startswith(namespace))
            tags = filter(None, (read_tag(name, self._template, self.scheme) for name in names))
            ordered = sorted(tags, key=lambda tag: (self.scheme.order(tag.version), tag.rank))
            return [
                Release(tag.version, tag.name, refs[namespace + tag.name], tag.prerelease) for tag in ordered
            ]

        return self._once("tagged", lambda: next(filter(None, map(read, self._namespaces)), []))

    def find(self, wanted: str) -> Release | None:
        found = super().find(wanted)
        if (
            found is None and not wanted.lstrip("v").replace(".", "").isdecimal()
        ):  # an older revision, by name
            return next((tag for tag in self._tagged() if tag.tag in (wanted, f"v{wanted}")), None)
        return found

    def version_of_tag(self, name: str) -> str | None:
        """The version that a tag's name stands for. Asks nobody: the tag need not exist."""
        tag = read_tag(name, self._template, self.scheme)
        return tag.version if tag else None

    def has_tag(self, name: str) -> bool:
        return _TAGS + name in self.upstream.refs()

    def has_branch(self, name: str) -> bool:
        return _HEADS + name in self.upstream.refs()

    def names(self) -> list[str]:
        return [ref.split("/", 2)[2] for ref in self.upstream.refs() if ref.startswith((_TAGS, _HEADS))]

    def named(self, name: str) -> Release | None:
        refs = self.upstream.refs()
        sha = refs.get(_TAGS + name) or refs.get(_HEADS + name)
        return Release(name, name, sha) if sha else None

    def ahead_of(self, current: Sequence[Value]) -> list[Release]:
        """Commits count as well as numbers. Of a branch, only the tip is ahead."""
        if not self.branch:
            higher = super().ahead_of(current)
            return [each for each in higher if not any(self._is_behind(each, pin) for pin in current)]
        tip = self.tip()
        behind = [value.sha for value in current if value.sha and not tip.startswith(value.sha)]
        if not behind or any(self.is_ancestor(tip, sha) for sha in behind):
            return []
        return [Release("", sha=tip)]

    def _is_behind(self, release: Release, pin: Value) -> bool:
        """Whether a release is no step forward from a pin, whatever its number says."""
        if pin.version and not pin.series and self.scheme.same(pin.version, release.version):
            at = self.release_at(pin.sha) if pin.sha else None
            tag = pin.tag or (at.tag if at and at.version == release.version else None)
            if pin.past_tag or (tag and self.scheme.order(str(release.tag)) < self.scheme.order(tag)):
                return True
            has_moved = pin.sha and not str(release.sha).startswith(pin.sha) and tag in (None, release.tag)
            if has_moved and self.has_tag(str(release.tag)):
                return True  # a tag that moved is a warning: it may be an attack
        commit = self._commit_of(pin)
        return commit is not None and commit != release.sha and release.tag in self.names_before(commit)

    def _commit_of(self, value: Value) -> str | None:
        if value.sha:
            return self.commit(value.sha)
        release = self.named(value.tag) if value.tag else self.find(value.version or "")
        return release.sha if release else None

    def is_floating(self, release: Release) -> bool:
        """Whether a tag such as `v4` stands for a series of releases, and moves along with it."""
        longer = self._once("series", self._by_series).get(release.version, [])
        is_alias = any(each.sha == release.sha or each.version == f"{release.version}.0" for each in longer)
        return self.has_tag(str(release.tag)) and bool(longer) and (is_alias or "." not in release.version)

    def _by_series(self) -> dict[str, list[Release]]:
        series = defaultdict(list)
        for release in self._tagged():
            parts = release.version.split(".")
            for length in range(1, len(parts)):
                series[".".join(parts[:length])].append(release)
        return series

    def names_before(self, commit: str) -> set[str]:
        """The tags and branches that are at or before this commit."""

        def ask() -> set[str]:
            repository = self.upstream.repository()
            listing = repository.git("for-each-ref", "--format=%(refname)", "--merged", commit, _TAGS, _HEADS)
            merged = listing.text.split("\n")
            names = {ref.removeprefix(_TAGS) for ref in merged if ref.startswith(_TAGS)}
            branches = (ref.removeprefix(_HEADS) for ref in merged if ref.startswith(_HEADS))
            return names | {name for name in branches if not self.has_tag(name)}

        return self._once(("names before", commit), ask)

    def tip(self) -> str:
        refs = self.upstream.refs()
        if tip := refs.get(f"{_HEADS}{self.branch}"):
            return tip
        branches = [ref.removeprefix(_HEADS) for ref in refs if ref.startswith(_HEADS)]
        raise Failed(
            f"{code(self.name)} has no branch {code(self.branch)}.{suggestion(str(self.branch), branches)}"
        )

    def commit(self, ref: str) -> str | None:
        """The commit that a tag, a branch or a SHA names, if an upstream branch or tag reaches it."""
        return self._once(("commit", ref), lambda: self._reachable(checked_name(ref)))

    def _reachable(self, ref: str) -> str | None:
        refs = self.upstream.refs()
        if named := refs.get(_TAGS + ref) or refs.get(_HEADS + ref):
            return named
        if ref in refs.values():
            return ref
        if not is_sha(ref):
            return None
        # GitHub also serves the commits of strangers' forks, so being there is not enough.
        repository = self.upstream.repository()
        sha = repository.resolve(ref.lower())
        unreached = sha and repository.git("rev-list", "-1", sha, "--not", "--branches", "--tags").text
        return None if unreached else sha

    def release_at(self, sha: str) -> Release | None:
        """The highest release tagged on this very commit, given by SHA or its prefix."""
        prefix = sha.lower()
        if whole := self._once("by commit", lambda: {tag.sha: tag for tag in self._tagged()}).get(prefix):
            return whole
        return next((tag for tag in reversed(self._tagged()) if str(tag.sha).startswith(prefix)), None)

    def release_before(self, sha: str) -> Release | None:
        """The highest release tagged at or before this commit."""
        return self._once(("before", sha), lambda: self.release_at(sha) or self._highest_merged(sha))

    def _highest_merged(self, sha: str) -> Release | None:
        commit = self.commit(sha) if self._tagged() else None
        if commit is None:
            return None
        return next((tag for tag in reversed(self._tagged()) if tag.tag in self.names_before(commit)), None)

    def is_ancestor(self, older: str, newer: str) -> bool:
        """Whether `newer` descends from `older`. False where either is not upstream."""
        first, second = self.commit(older), self.commit(newer)
        return bool(first and second and self.upstream.repository([first, second]).is_ancestor(first, second))

    def is_on_branch(self, sha: str, branch: str) -> bool:
        return self.is_ancestor(sha, self.upstream.refs()[_HEADS + branch])

    def date(self, release: Release) -> datetime | None:
        """When the tag was made, if it is annotated; else when its commit was."""
        repository = self.upstream.repository()
        if release.tag is None or not self.has_tag(release.tag):
            return repository.commit(str(release.sha)).committed
        seconds = repository.git("for-each-ref", "--format=%(creatordate:unix)", _TAGS + release.tag).text
        return datetime.fromtimestamp(int(seconds), UTC) if seconds.isdecimal() else None

    def compare(self, old: str, new: str) -> Comparison:
        """What changes between two upstream commits."""
        first, second = self.commit(old), self.commit(new)
        if first is None or second is None:
            raise Refused(f"{code(new if first else old)} is on no branch or tag of {code(self.name)}.")
        repository = self.upstream.repository([first, second])
        commits = repository.log(f"{first}..{second}") or repository.log(f"{second}..{first}")
        return Comparison(self.upstream.diffstat(repository, first, second), commits)

    @property
    def web_url(self) -> str | None:
        return self.name.rstrip("/").removesuffix(".git") if self.name.startswith("http") else None

    def link(self, release: Release) -> str | None:
        tag = release.tag if release.tag and not self.has_branch(release.tag) else None
        page = f"releases/tag/{quote(tag)}" if tag else f"commit/{release.sha}"
        return self.web_url and f"{self.web_url}/{page}"

    def compare_link(self, old: str, new: str) -> str | None:
        return self.web_url and f"{self.web_url}/compare/{quote(old)}...{quote(new)}"
