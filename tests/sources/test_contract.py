"""What every row of the table of sources must do. A new row needs an entry in PUBLISHERS."""

import re
from contextlib import contextmanager
from pathlib import Path

import pytest

import bot
from bot.config import SourceConfig, load_repo_config
from bot.config.sources import KINDS
from bot.core.errors import Failed, Invalid
from bot.sources.catalogue import Catalogue
from bot.versions.schemes import SEMVER
from tests.index import PackageIndex
from tests.registries.cargo import CargoRegistry
from tests.registries.conda import CondaChannel
from tests.registries.go import GoProxy
from tests.registries.npm import NpmRegistry
from tests.sources.registry import ImageRegistry

VERSIONS = ["1.9.0", "2.0.0-rc1", "1.10.0"]


@contextmanager
def git(clone):
    """Publishes VERSIONS. Yields the source's keys, and those of something that does not exist."""
    for version in VERSIONS:
        clone.commit({"version": version})
        clone.git("tag", f"v{version}")
    yield {"git": str(clone.path)}, {"git": str(clone.path / "absent")}


@contextmanager
def pypi(_):
    with PackageIndex() as index:
        index.add("lib", *(version.replace("-", "") for version in VERSIONS))
        yield {"pypi": "lib", "index": index.url}, {"pypi": "absent", "index": index.url}


@contextmanager
def image(_):
    with ImageRegistry() as registry:
        registry.add(*VERSIONS)
        yield {"image": registry.name}, {"image": f"{registry.name}-absent"}


def packages(kind, option, server, name="lib", spelt=str):
    @contextmanager
    def publisher(_):
        with server() as registry:
            for version in sorted(VERSIONS, key=SEMVER.order):
                registry.publish(name, spelt(version))
            url = registry.url.removeprefix("sparse+")
            yield {kind: name, option: url}, {kind: f"{name}-absent", option: url}

    return publisher


PUBLISHERS = {
    "git": git,
    "pypi": pypi,
    "image": image,
    "npm": packages("npm", "registry", NpmRegistry, "@acme/lib"),
    "go": packages("go", "proxy", GoProxy, "code.test/Acme/lib", "v{}".format),
    "cargo": packages("cargo", "index", CargoRegistry),
    "conda": packages("conda", "channel", CondaChannel, spelt=lambda version: version.replace("-", "")),
}
NO_ADDRESSES = {"tag", "branch", "pypi", "npm", "go", "cargo", "conda"}


@pytest.mark.parametrize("kind", KINDS)
def test_a_source_lists_and_finds_its_releases(kind, clone, tmp_path):
    catalogue = Catalogue(tmp_path / "data")
    with PUBLISHERS[kind](clone) as (keys, absent):
        config = SourceConfig(**keys)
        source = catalogue.get(config)
        low, high, candidate = source.releases()

        assert (low.version, high.version) == ("1.9.0", "1.10.0")
        assert (high.prerelease, candidate.prerelease, high.yanked) == (False, True, None)
        assert source.find("1.10.0") == source.find("v1.10.0") == high
        assert source.find("1.11.0") is None
        assert high in source.candidates("1.9.0")
        assert source.date(high).tzinfo
        assert source.scheme is KINDS[kind].scheme
        assert catalogue.get(SourceConfig(**keys)) is source
        assert catalogue.get(config.with_scheme(SEMVER)).scheme is SEMVER
        assert (catalogue.git(config) is source) == KINDS[kind].has_commits
        with pytest.raises(Failed):
            catalogue.get(SourceConfig(**absent)).releases()


@pytest.mark.parametrize(
    ("kind", "key"),
    [(kind, key) for kind, row in KINDS.items() for key in (kind, *row.options) if key not in NO_ADDRESSES],
)
@pytest.mark.parametrize("place", ["source", "requires"])
def test_only_the_operator_may_give_a_key_an_address_without_tls(kind, key, place):
    address = "localhost:5000/a" if key == "image" else "http://packages.invalid/a"
    keys = {kind: "https://git.invalid/a" if KINDS[kind].has_commits else "a", key: address}
    text = f"dependencies: {{a: {{pins: {{file: a}}, {place}: {keys}}}}}".encode()

    load_repo_config(text, trusted=True)
    with pytest.raises(Invalid, match="only the operator's"):
        load_repo_config(text)


def test_no_code_outside_the_sources_asks_for_a_sources_class():
    root = Path(bot.__file__).parent
    asking = re.compile(r"isinstance\([^)]*\b(?:" + "|".join(KINDS) + r")Source\b", re.IGNORECASE)
    outside = (path for path in root.rglob("*.py") if path.parent != root / "sources")
    assert [path for path in outside if asking.search(path.read_text())] == []
