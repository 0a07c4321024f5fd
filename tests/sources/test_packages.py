"""The sources for npm, Go, Cargo and conda, and the settings that choose their registries."""

import json
import os
import sys

import pytest

from bot.config import SourceConfig
from bot.core.errors import Failed, Outage
from bot.sources.catalogue import Catalogue
from bot.versions.schemes import CONDA
from tests.index import LONG_AGO
from tests.loopback import Reply, basic
from tests.registries.archives import json_reply
from tests.registries.cargo import CargoRegistry
from tests.registries.conda import CondaChannel
from tests.registries.go import GoProxy
from tests.registries.npm import NpmRegistry

MODULE, PSEUDO = "code.test/Acme/lib", "0.0.0-20200101000000-abcdef123456"
SETTINGS = ("NPM_", "CARGO_", "GO", "CONDA", "RATTLER_", "XDG_CONFIG_HOME")


@pytest.fixture(autouse=True)
def home(tmp_path, monkeypatch):
    """A user with no settings."""
    for name in [name for name in os.environ if name.upper().startswith(SETTINGS)]:
        monkeypatch.delenv(name)
    (folder := tmp_path / "home").mkdir()
    for name in ("HOME", "CARGO_HOME", "PREFIX"):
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
        ("pnpm-workspace.yaml", "registry: {url}\n"),
        ("pnpm-workspace.yaml", "registries:\n  default: {url}\n"),
        ("pnpm-workspace.yaml", "registries:\n  {url}:\n    scopes: ['@']\n"),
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


@pytest.mark.parametrize("variable", [None, "NPM_CONFIG_GLOBALCONFIG"])
def test_npms_global_file_counts_under_the_users(source, home, monkeypatch, variable):
    with NpmRegistry(token="s3cret-token") as registry, NpmRegistry() as general:
        registry.publish("@acme/lib", "1.0.0")
        (path := home / ("other/rc" if variable else "etc/npmrc")).parent.mkdir()
        path.write_text(f"@acme:registry={registry.url}\n//{registry.host}/:_authToken=outdated\n")
        (home / ".npmrc").write_text(f"registry={general.url}\n//{registry.host}/:_authToken=s3cret-token")
        if variable:
            monkeypatch.setenv(variable, str(path))

        assert [each.version for each in source(npm="@acme/lib").releases()] == ["1.0.0"]
        assert not general.requests


def test_npm_takes_dates_and_links_from_the_full_document_only_when_they_are_needed(source):
    with NpmRegistry() as registry:
        registry.publish("lib", "1.0.0", repository="acme/lib")
        package = source(npm="lib", registry=registry.url)
        (release,) = package.releases()
        assert len(registry.requests) == 1

        assert package.date(release) == LONG_AGO
        assert package.project_links(release) == {"repository": "https://github.com/acme/lib"}
        assert len(registry.requests) == 2


def test_a_dist_tag_names_its_version(bump):
    with NpmRegistry() as registry:
        registry.publish("lib", "1.0.0")
        registry.publish("lib", "2.0.0-rc.1", tag="next")
        files = {"package.json": manifest("lib", "^1.0.0"), ".npmrc": f"registry={registry.url}"}

        assert bump(files, "lib", "next") == manifest("lib", "^2.0.0-rc.1")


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


def test_a_proxy_that_is_down_is_an_outage_although_the_next_lacks_the_module(source, monkeypatch, home):
    monkeypatch.setenv("PATH", str(home))
    with GoProxy() as down, GoProxy() as empty:
        down.down = True
        monkeypatch.setenv("GOPROXY", f"{down.url}|{empty.url}")
        with pytest.raises(Outage):
            source(go=MODULE).releases()


@pytest.mark.parametrize(
    ("settings", "advice"),
    [
        ({"GOPRIVATE": "code.test", "GONOPROXY": ""}, "from any proxy"),
        ({"GONOPROXY": "[^x]ode.test"}, "from any proxy"),
        ({"GOPROXY": "off,{}"}, "names no proxy"),
        ({"GOPROXY": "direct|{}"}, "names no proxy"),
    ],
)
def test_go_asks_no_proxy_that_the_settings_rule_out(source, monkeypatch, home, settings, advice):
    with GoProxy() as proxy:
        for name, text in ({"PATH": str(home), "GOPROXY": "{}"} | settings).items():
            monkeypatch.setenv(name, text.format(proxy.url))
        with pytest.raises(Failed, match=advice):
            source(go=MODULE).releases()
        assert not proxy.requests


def test_a_pseudo_version_can_be_retracted_and_a_block_gives_its_reason(source):
    with GoProxy() as proxy:
        proxy.publish(MODULE, f"v{PSEUDO}")
        proxy.publish(MODULE, "v1.0.0", extra="// Too early.\nretract (\n [v0.0.0-0, v0.9.0]\n)\n")

        assert source(go=MODULE, proxy=proxy.url).find(PSEUDO).yanked == "Too early."


def test_go_takes_no_version_that_go_mod_excludes(bump, monkeypatch):
    with GoProxy() as proxy:
        monkeypatch.setenv("GOPROXY", proxy.url)
        for version in ("v1.0.0", "v1.1.0", "v1.2.0"):
            proxy.publish(MODULE, version)
        text = f"require {MODULE} v{{}}\nexclude (\n {MODULE} v1.2.0\n other.test/lib v1.1.0\n)"
        files = {"go.mod": text.format("1.0.0")}

        assert bump(files, MODULE) == text.format("1.1.0")
        assert "excluded by `go.mod`" in bump(files | {"a": ""}, MODULE, "1.2.0")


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
    ("crate", "path"), [("a", "1/a"), ("Ab", "2/ab"), ("Abc", "3/a/abc"), ("A_b-c", "a_/b-/a_b-c")]
)
def test_cargo_passes_over_the_entries_that_cargo_cannot_read(source, crate, path):
    with CargoRegistry() as registry:
        lines = b'{"vers": "1.0.0", "v": 2}\n{"vers": "2.0.0", "v": 3}\n{"version": 3}\n{\n'
        registry.serve_file(f"/index/{path}", lines)

        assert [each.version for each in source(cargo=crate, index=f"{registry.root}/index").releases()] == [
            "1.0.0"
        ]


@pytest.mark.parametrize("is_users", [True, False])
def test_cargo_replaces_a_registry_that_a_source_names_by_its_address(bump, home, is_users):
    with CargoRegistry() as original, CargoRegistry() as mirror:
        mirror.publish("lib", "2.0.0")
        replacing = (
            f'source.any = {{registry = "{original.url}", replace-with = "mirror"}}\n'
            f'source.mirror = {{registry = "{mirror.url}", replace-with = "copy"}}\n'
            'source.copy.local-registry = "copy"\n'
        )
        (home / "config.toml").write_text(replacing * is_users)
        text = 'dependencies.lib = {{version = "{}", registry = "own"}}'
        config = f'registries.own.index = "{original.url}"\n' + replacing * (not is_users)

        assert bump({"Cargo.toml": text.format("1.0.0"), ".cargo/config.toml": config}, "lib") == text.format(
            "2.0.0"
        )
        assert not original.requests


def test_cargo_says_why_it_sent_no_token(source):
    with CargoRegistry() as registry:
        registry.answer = lambda *_: Reply(401)
        with pytest.raises(Failed, match=r"denied access.*`CARGO_REGISTRIES_NAME_INDEX`"):
            source(cargo="lib", index=registry.root).releases()


@pytest.mark.parametrize(
    ("channel", "path", "settings"),
    [
        (None, ".condarc", "channels: [{empty}, {full}]"),
        ("defaults", ".config/conda/.condarc", "default_channels: [{empty}, {full}]"),
        ("team", ".conda/condarc.d/team.yml", "custom_multichannels:\n  team: [{empty}, {full}]"),
        ("channel/linux-64", ".conda/condarc", "custom_channels:\n  channel: ${{MIRROR}}"),
    ],
)
def test_conda_finds_a_channel_as_the_users_files_say(source, home, monkeypatch, channel, path, settings):
    with CondaChannel() as empty, CondaChannel() as full:
        full.publish("lib", "1.0")
        (home / path).parent.mkdir(parents=True, exist_ok=True)
        (home / path).write_text(settings.format(empty=empty.url, full=full.url))
        (home / "more").write_text(f"channel_alias: {empty.root}")
        monkeypatch.setenv("CONDARC", str(home / "more"))
        monkeypatch.setenv("MIRROR", full.root)
        package = source(conda="lib", **({"channel": channel} if channel else {}))

        assert [each.version for each in package.releases()] == ["1.0"]


def test_a_label_is_a_channel_of_its_own(source, home):
    with CondaChannel() as server:
        server.publish("lib", "1.0")
        record = server.packages["noarch"]["lib-1.0-0.tar.bz2"] | {"version": "2.0rc1"}
        listing = {"packages": {"lib-2.0rc1-0.tar.bz2": record}}
        server.replies["/channel/label/win-rc/noarch/repodata.json"] = json_reply(listing)
        (home / ".condarc").write_text(
            f"custom_channels:\n  channel/label: {server.root}\nchannel_alias: {server.root}/no"
        )

        assert [each.version for each in source(conda="lib", channel="channel/label/win-rc").releases()] == [
            "2.0rc1"
        ]


@pytest.mark.parametrize(
    ("host", "login", "header", "prefix"),
    [
        ("127.0.0.1", {"BearerToken": "s3cret-token"}, "Bearer s3cret-token", ""),
        ("*.0.0.1", {"BasicHTTP": {"username": "me", "password": "s3cret"}}, basic(("me", "s3cret")), ""),
        ("127.0.0.1", {"CondaToken": "s3cret-token"}, None, "/t/s3cret-token"),
        ("*", {"BearerToken": "s3cret-token"}, None, ""),
    ],
)
def test_conda_logs_in_as_rattlers_file_says(source, home, host, login, header, prefix):
    (home / ".rattler").mkdir()
    (home / ".rattler/credentials.json").write_text(json.dumps({host: login}))
    with CondaChannel() as channel:
        channel.answer = lambda *_: Reply(401)
        with pytest.raises(Failed, match=f"`{channel.url}` denied access"):
            source(conda="lib", channel=channel.url).releases()

        assert set(channel.authorizations) == {header}
        assert all(each.startswith(f"{prefix}/channel/") for each in channel.requests)


def test_a_token_in_a_channels_address_is_not_shown(source):
    with CondaChannel() as channel, pytest.raises(Failed, match=f"`{channel.url}` is not a conda channel"):
        source(conda="lib", channel=f"{channel.root}/t/s3cret-token/channel").releases()


@pytest.mark.parametrize(
    "text", ["channels: 5", "custom_channels: [a]", "- a", "custom_multichannels: {a: 1}"]
)
def test_a_malformed_condarc_is_named(source, home, monkeypatch, text):
    with CondaChannel() as channel:
        monkeypatch.setenv("CONDA_CHANNEL_ALIAS", channel.root)
        (home / ".condarc").write_text(text)
        with pytest.raises(Failed, match=r"`\.condarc` is malformed"):
            source(conda="lib").releases()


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
