"""The sources for npm, Go, Cargo and conda, and the settings that choose their registries."""

import os
import sys

import pytest

from bot.config import SourceConfig
from bot.core.errors import Failed
from bot.sources.catalogue import Catalogue
from bot.versions.schemes import CONDA
from tests.loopback import Reply
from tests.registries.archives import json_reply
from tests.registries.cargo import CargoRegistry
from tests.registries.conda import CondaChannel
from tests.registries.go import GoProxy
from tests.registries.npm import NpmRegistry

MODULE, PSEUDO = "code.test/Acme/lib", "0.0.0-20200101000000-abcdef123456"


@pytest.fixture(autouse=True)
def home(tmp_path, monkeypatch):
    """A user with no settings."""
    for name in [name for name in os.environ if name.upper().startswith(("NPM_", "CARGO_", "GO", "CONDA"))]:
        monkeypatch.delenv(name)
    (folder := tmp_path / "home").mkdir()
    for name in ("HOME", "CARGO_HOME"):
        monkeypatch.setenv(name, str(folder))
    return folder


@pytest.fixture
def source(tmp_path):
    return lambda **keys: Catalogue(tmp_path / "data").get(SourceConfig(**keys))


@pytest.fixture
def bump(clone, terminal):
    """Commits the files, and gives the first of them after a bump, or else the reply."""
    terminal.configure(discover=True)

    def run(files, *words):
        clone.commit(files)
        answer = terminal("bump", *words, "--dry-run")
        commits = [change["commit"] for change in answer["changes"]]
        return (
            clone.git("show", f"{commits[0]}:{next(iter(files))}").strip() if commits else answer["message"]
        )

    return run


def manifest(name, version):
    return f'{{"dependencies": {{"{name}": "{version}"}}}}'


def test_npm_skips_what_is_deprecated_or_beyond_latest_and_logs_in_as_the_user(bump, home, monkeypatch):
    with NpmRegistry(token="s3cret-token") as registry:
        registry.publish("@acme/lib", "1.0.0")
        registry.publish("@acme/lib", "2.0.0")
        registry.publish("@acme/lib", "2.1.0", deprecated="it leaks")
        registry.publish("@acme/lib", "3.0.0", tag="next")
        monkeypatch.setenv("TOKEN", "s3cret-token")
        (home / ".npmrc").write_text(f"//{registry.host}/:_authToken=${{TOKEN}}\r\n")
        files = {
            "web/package.json": manifest("@acme/lib", "^1.0.0"),
            ".npmrc": f'@acme:registry = "{registry.url}"',
        }

        assert bump(files, "@acme/lib") == manifest("@acme/lib", "^2.0.0")
        assert "was deprecated: it leaks" in bump(files | {"a": ""}, "lib", "2.1.0")
        assert registry.requests[0] == "/@acme%2Flib"


@pytest.mark.parametrize(
    ("path", "text"),
    [
        (".npmrc", "registry={url}\n//{host}/:_authToken=${{TOKEN}}\n"),
        (".yarnrc", 'registry "{url}"\n'),
        (".yarnrc.yml", 'npmRegistryServer: "{url}"\nnpmAuthToken: "${{TOKEN}}"\n'),
    ],
)
def test_a_repository_chooses_its_npm_registry_and_no_login(bump, home, monkeypatch, path, text):
    monkeypatch.setenv("TOKEN", "s3cret-token")
    (home / ".npmrc").write_text("_authToken=s3cret-token\n//127.0.0.1/:_authToken=s3cret-token\n")
    with NpmRegistry() as registry:
        registry.publish("lib", "2.0.0")
        files = {
            "package.json": manifest("lib", "1.0.0"),
            path: text.format(url=registry.url, host=registry.host),
        }

        assert bump(files, "lib") == manifest("lib", "2.0.0")
        assert set(registry.authorizations) == {None}


def test_a_variable_in_a_repositorys_registry_is_refused(bump):
    with NpmRegistry() as registry:
        files = {"package.json": manifest("lib", "1.0.0"), ".npmrc": f"registry={registry.url}${{HOME}}"}

        assert "has a variable in it" in bump(files, "lib")
        assert not registry.requests


def test_a_repositorys_registry_of_another_scheme_is_refused(bump):
    with NpmRegistry() as registry:
        files = {"package.json": manifest("lib", "1.0.0"), ".npmrc": f"registry=ftp://{registry.host}"}

        assert "is not `https://`" in bump(files, "lib")
        assert not registry.requests


def test_the_service_asks_no_registry_that_a_repository_names_without_tls(bot, github):
    with NpmRegistry() as registry:
        files = {"package.json": manifest("lib", "1.0.0"), ".npmrc": f"registry={registry.url}"}
        github.create_repo("acme/torchlet", files)
        bot.configure(shipped=False, discover=True, dashboard=False)

        assert "is not `https://`" in bot.tick("schedule").message
        assert not registry.requests


@pytest.mark.parametrize("keys", [{"npm": "lib"}, {"go": MODULE}, {"cargo": "lib"}, {"conda": "lib"}])
def test_a_missing_tool_is_named(source, monkeypatch, home, keys):
    monkeypatch.setenv("PATH", str(home))
    monkeypatch.setitem(sys.modules, "rattler", None)
    with pytest.raises(Failed, match=r"`(npm|go|cargo)`, which|relbot\[conda\]"):
        source(**keys).releases()


def test_go_reads_retractions_pseudo_versions_and_incompatible_majors(source):
    with GoProxy() as proxy:
        for version in (PSEUDO, "1.0.0", "1.1.0", "1.2.0", "1.3.0-rc.1", "2.0.0+incompatible"):
            proxy.publish(MODULE, f"v{version}")
        proxy.publish(
            MODULE,
            "v1.2.1",
            extra="// It leaks.\nretract [v1.1.0, v1.2.0]\nretract (\n v1.2.1 // Empty.\n)\n",
        )
        module = source(go=MODULE, proxy=proxy.url)

        assert [(each.version, each.yanked) for each in module.candidates(PSEUDO)] == [
            ("1.0.0", None),
            ("1.1.0", "It leaks."),
            ("1.2.0", "It leaks."),
            ("1.2.1", "Empty."),
        ]
        assert [module.find(each).version for each in (f"v{PSEUDO}", "v2.0.0")] == [
            PSEUDO,
            "2.0.0+incompatible",
        ]


def test_go_follows_the_users_proxies_and_keeps_private_modules_from_them(source, monkeypatch, home):
    monkeypatch.setenv("PATH", str(home))
    with GoProxy() as down, GoProxy() as empty, GoProxy() as proxy:
        down.down = True
        proxy.publish(MODULE, f"v{PSEUDO}")
        monkeypatch.setenv("GOPROXY", f"{down.url}|{empty.url},{proxy.url},direct")
        assert [each.version for each in source(go=MODULE).releases()] == [PSEUDO]

        monkeypatch.setenv("GOPRIVATE", "other.test,*.test/Acme")
        with pytest.raises(Failed, match="from any proxy"):
            source(go=MODULE).releases()


def test_a_go_module_keeps_to_the_major_version_of_its_path(bump):
    files = {"go.mod": f"require {MODULE}/v2 v2.0.0"}

    assert bump(files, "lib", "v2.1.0", "--offline") == f"require {MODULE}/v2 v2.1.0"
    assert f"`{MODULE}/v3`, another module" in bump(files | {"a": ""}, "lib", "3.0.0", "--offline")


@pytest.mark.parametrize("is_users", [True, False])
def test_a_cargo_token_goes_only_to_the_index_that_the_user_gave_its_name(bump, home, is_users):
    with CargoRegistry() as registry:
        for version, yanked in (("1.0.0", False), ("2.0.0+build.1", False), ("2.1.0", True)):
            registry.publish("Lib", version, yanked=yanked)
        own = registry.url if is_users else f"{registry.url}other/"
        (home / "config.toml").write_text(f'registries.own.index = "{own}"')
        (home / "credentials.toml").write_text('registries.own.token = "s3cret-token"')
        files = {"a/Cargo.toml": 'dependencies.Lib = "1"', ".cargo/config.toml": registry.config}

        assert bump(files, "lib") == 'dependencies.Lib = "2.0.0"'
        assert set(registry.authorizations) == {"s3cret-token" if is_users else None}


@pytest.mark.parametrize(
    ("path", "text"),
    [
        ("environment.yml", "channels: [channel, nodefaults]\ndependencies:\n- lib={}=*cuda*"),
        (
            "pixi.toml",
            'workspace.channels = ["channel"]\ndependencies.lib = {{version = "=={}", build = "*cuda*"}}',
        ),
    ],
)
def test_conda_takes_the_newest_version_that_has_the_build(bump, monkeypatch, path, text):
    with CondaChannel() as channel:
        monkeypatch.setenv("CONDA_CHANNEL_ALIAS", channel.root)
        for version, build in (("1.9.0", "cuda_0"), ("1.10.0", "cuda_0"), ("2.0.0", "cpu_0")):
            channel.publish("lib", version, build=build, subdir="linux-64")

        assert bump({path: text.format("1.9.0")}, "lib") == text.format("1.10.0")


def test_conda_says_what_was_removed_and_when_it_is_denied(source):
    with CondaChannel() as channel, CondaChannel() as private:
        listing = {"packages": {}, "removed": ["lib-1.0-0.tar.bz2"]}
        channel.replies["/channel/noarch/repodata.json"] = json_reply(listing)
        private.answer = lambda *_: Reply(401)

        assert [(r.version, r.yanked) for r in source(conda="lib", channel=channel.url).releases()] == [
            ("1.0", "")
        ]
        with pytest.raises(Failed, match="denied access"):
            source(conda="lib", channel=private.url).releases()


def test_condas_order_and_ranges_agree_with_its_library():
    from rattler import Version, VersionSpec

    versions = [
        "0.4",
        "0.4.1.rc",
        "0.5a1",
        "0.5b3",
        "0.5",
        "1.1dev1",
        "1.1a1",
        "1.1.0rc1",
        "1.1",
        "1.1.post1",
        "1.1.1w",
        "1.10",
        "9e",
        "2024a",
        "1!0.4",
    ]
    assert sorted(versions, key=CONDA.order) == sorted(versions, key=Version)
    for wanted in (">=0.5,<1.1", "1.1.*", "0.4|>9", "!=1.1", "~=1.1"):
        matching = [each for each in versions if VersionSpec(wanted).matches(Version(each))]
        assert [each for each in versions if CONDA.satisfies(each, wanted)] == matching
