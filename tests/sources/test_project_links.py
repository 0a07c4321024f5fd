"""Each registry leads from a package to its repository."""

import json

import pytest

from bot.bumping.notes.rules.repositories import repository_among
from bot.config import SourceConfig
from bot.sources.catalogue import Catalogue
from tests.registries.cargo import CargoRegistry
from tests.registries.go import GoProxy
from tests.registries.npm import NpmRegistry

HOME = "https://github.com/acme/lib"


def repository_of(folder, **keys):
    source = Catalogue(folder).get(SourceConfig(**keys))
    return repository_among(source.project_links(source.releases()[-1]))


@pytest.mark.parametrize(
    ("written", "found"),
    [({"url": f"git+{HOME}.git"}, HOME), ("github:acme/lib", HOME), ("acme/lib", HOME), ([7], None)],
)
def test_npm(written, found, tmp_path):
    with NpmRegistry() as registry:
        registry.publish("lib", "1.0.0", repository=written)

        assert repository_of(tmp_path, npm="lib", registry=registry.url) == found


def test_go(tmp_path):
    with GoProxy() as proxy:
        proxy.publish("github.com/acme/lib/v2", "v2.0.0")

        assert repository_of(tmp_path, go="github.com/acme/lib/v2", proxy=proxy.url) == HOME


def test_cargo_needs_the_registrys_api(tmp_path):
    with CargoRegistry() as registry:
        registry.publish("lib", "1.0.0")
        keys = {"cargo": "lib", "index": registry.url.removeprefix("sparse+")}
        assert repository_of(tmp_path, **keys) is None

        registry.serve_file("/index/config.json", json.dumps({"api": registry.root}).encode())
        registry.serve_file("/api/v1/crates/lib", json.dumps({"crate": {"repository": HOME}}).encode())

        assert repository_of(tmp_path, **keys) == HOME
