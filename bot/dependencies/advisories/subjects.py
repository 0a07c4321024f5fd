"""Names a holding as advisories do: by ecosystem and version, or by repository and tag or commit."""

import re
from collections.abc import Callable, Iterator
from contextlib import nullcontext, suppress
from urllib.parse import urlsplit

from bot.config import SourceConfig
from bot.context import Project
from bot.core.errors import Failed
from bot.core.markdown import code
from bot.dependencies.advisories.holdings import Holding
from bot.osv.matching import Subject
from bot.osv.records import ACTIONS, ECOSYSTEMS, GIT, PYPI, Package
from bot.sources.credentials import origin, without_login
from bot.versions.values import Value

_FULL_SHA = 40


class NotCovered(Exception):
    """No advisory could name a holding. The message says why, in Markdown."""


def subjects_of(project: Project, holding: Holding, matters: Callable[[Package], bool]) -> list[Subject]:
    """Lists a holding's subjects. An upstream is asked only about a package that `matters`."""
    if holding.problem:
        raise NotCovered(holding.problem)
    packages = [(source, package) for source in holding.sources for package in _packages(source, holding)]
    if not packages:
        kinds = {"image": "container images", "conda": "conda packages"}
        kind = holding.sources[0].kind_name if holding.sources else None
        raise NotCovered(f"OSV does not cover {kinds.get(kind, kind)}." if kind else "It has no `source`.")
    subjects, faults = [], []
    for source, package in packages:
        try:
            if matters(package):
                is_git = package.ecosystem == GIT
                subjects.append(
                    _commit(project, source, package, holding.value) if is_git else _version(package, holding)
                )
        except NotCovered as fault:
            faults.append(fault)
    if faults and not subjects:
        raise faults[0]
    return subjects


def _packages(source: SourceConfig, holding: Holding) -> Iterator[Package]:
    if ecosystem := ECOSYSTEMS.get(source.kind_name):
        yield Package(ecosystem, source.kind.canonical(source.subject))
    elif source.kind.has_commits:
        address = re.sub(r"^(?:ssh://git@|git://|git@)([^/:]+)[/:]", r"https://\1/", source.subject)
        address = without_login(address).rstrip("/")
        places = holding.pinned.places_of(holding.variant) if holding.pinned else []
        if origin(address) and any(place.pin.kind == "action" for place in places):
            yield Package(ACTIONS, urlsplit(address).path.strip("/").removesuffix(".git"))
        else:
            yield Package(GIT, address)


def _version(package: Package, holding: Holding) -> Subject:
    value = holding.pinned.identified(holding.value) if holding.pinned else holding.value
    version = (value.version or "").partition("+")[0] if package.ecosystem == PYPI else value.version
    floats = package.ecosystem == ACTIONS and not value.sha and str(version).count(".") < 2
    subject = Subject(package, version, series=value.series or floats)
    if subject.scheme.parse(subject.compared) is None:
        raise NotCovered(f"{code(holding.value)} is not a version that an advisory could name.")
    return subject


def _commit(project: Project, source: SourceConfig, package: Package, value: Value) -> Subject:
    upstream = project.sources.git(source)
    version = None if value.past_tag or value.series else value.version
    tag, commit = value.tag, value.sha if len(value.sha or "") >= _FULL_SHA else None
    if upstream and not commit:
        # A tag can be looked up by its name, so it does not depend on its upstream.
        with suppress(Failed) if tag and origin(package.name) else nullcontext():
            if value.sha:
                commit = upstream.commit(value.sha)
            elif release := upstream.named(tag) if tag else upstream.find(str(value.version)):
                tag, commit = release.tag, release.sha
    if not (commit or (tag and origin(package.name))):
        raise NotCovered(f"I found no tag or commit upstream for {code(value)}.")
    return Subject(package, version, tag, commit, upstream=upstream)
