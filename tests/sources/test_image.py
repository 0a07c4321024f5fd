import json
from datetime import UTC, datetime

import pytest

from bot.core.errors import Failed, Invalid, Outage
from bot.sources.image import ImageSource, same_shape
from bot.sources.registry import DOCKER_HUB, locate
from tests.loopback import LoopbackServer, Reply, basic
from tests.sources.registry import ImageRegistry

LOGIN = ("robot", "registry-password")


@pytest.fixture
def registry():
    with ImageRegistry("Bearer") as registry:
        yield registry


def source_of(registry, template=None):
    return ImageSource(registry.name, template, allow_loopback=True)


@pytest.mark.parametrize(
    ("name", "place"),
    [
        ("python", (DOCKER_HUB, "library/python")),
        ("docker.io/python", (DOCKER_HUB, "library/python")),
        ("nvidia/cuda", (DOCKER_HUB, "nvidia/cuda")),
        ("ghcr.io/acme/deep/base", ("ghcr.io", "acme/deep/base")),
        ("localhost:5000/base", ("localhost:5000", "base")),
    ],
)
def test_names_follow_dockers_rules(name, place):
    assert locate(name) == place


@pytest.mark.parametrize(
    "name", ["python:3", "Acme/Base", "https://a.test/b", "a.test/../b", "u:secret@a.test/b"]
)
def test_a_bad_name_is_invalid(name):
    with pytest.raises(Invalid, match="not an image name") as caught:
        locate(name)
    assert "secret" not in str(caught.value)


@pytest.mark.parametrize(
    ("pinned", "fitting", "others"),
    [
        ("3.1.0", "3.2.0 10.0.0", "3.1.0-386 3.2.0-rc1 3.2.0a1 3.2 20240101 2024.01.01"),
        ("9", "10", "20240101 1234567 10.1"),
        ("3.11-dev", "3.12-dev", "3.12"),
        ("20230101", "20240101", "12"),
        ("3.11-slim", "3.12-slim", "3.12 3.12-alpine 3.13-rc-slim 3.12.1-slim"),
        ("3.2.0rc1-slim", "3.2.0rc2-slim 3.2.0-slim", "3.2.0"),
        ("11.8.0-devel-ubuntu22.04", "12.1.0-devel-ubuntu22.04", "12.1.0-devel-ubuntu24.04"),
    ],
)
def test_shapes(pinned, fitting, others):
    assert [tag for tag in f"{fitting} {others}".split() if same_shape(pinned, tag)] == fitting.split()


def test_candidates_come_from_every_page_with_one_token(registry):
    registry.add("3.1.0", "3.1.0-386", "3.10.0", "3.2", "3.2.0", "3.2.0-rc1", "20240101", "latest")
    source = source_of(registry)
    assert [release.tag for release in source.candidates("3.1.0")] == ["3.1.0", "3.2.0", "3.10.0"]
    assert source.find("3.2.0-rc1").prerelease
    assert sum(path.startswith("/token") for path in registry.requests) == 1


def test_a_template_picks_the_version_out_of_the_tag(registry):
    registry.add("cuda-11.8-gpu", "cuda-12.1-gpu", "cuda-12.4-cpu")
    releases = source_of(registry, "cuda-{version}-gpu").releases()
    assert [(r.version, r.tag) for r in releases] == [("11.8", "cuda-11.8-gpu"), ("12.1", "cuda-12.1-gpu")]


@pytest.mark.parametrize("stated", [True, False])
def test_the_digest_is_the_multi_platform_one(registry, stated):
    registry.states_digests = stated
    registry.add("1.0", "gpu-1a2b3c4")
    source = source_of(registry)
    assert source.digest(source.find("1.0")) == registry.tags["1.0"]
    assert source.digest_of("gpu-1a2b3c4") == registry.tags["gpu-1a2b3c4"]
    assert source.digest_of("2.0") is None
    assert source.digest_of("../manifests/1.0") is None


def test_dates_are_build_times_unless_those_are_placeholders(registry):
    registry.add("1.0")
    registry.add("1.1", created="1970-01-01T00:00:00Z")
    source = source_of(registry)
    built = datetime(2024, 5, 1, 12, 0, 0, 123456, tzinfo=UTC)
    assert [source.date(release) for release in source.releases()] == [built, None]


def test_an_expired_token_is_renewed(registry):
    registry.add("1.0")
    source = source_of(registry)
    source.releases()
    registry.token = "second-token"
    assert source.digest_of("1.0") == registry.tags["1.0"]


@pytest.mark.parametrize("scheme", ["Basic", "Bearer"])
@pytest.mark.parametrize("kept_in", ["environment", "netrc", "docker"])
def test_a_private_registry(scheme, kept_in, monkeypatch, tmp_path):
    with ImageRegistry(scheme, LOGIN) as registry:
        registry.add("1.0")
        with pytest.raises(Failed, match="needs a valid login"):
            source_of(registry).digest_of("1.0")
        if kept_in == "environment":
            monkeypatch.setenv("RELBOT_CREDENTIALS", f"http://{':'.join(LOGIN)}@{registry.host}")
        elif kept_in == "netrc":
            (tmp_path / "netrc").write_text("machine 127.0.0.1 login {} password {}".format(*LOGIN))
        else:
            auths = {registry.host: {"auth": basic(LOGIN).split()[1]}}
            (tmp_path / "config.json").write_text(json.dumps({"auths": auths}))
        assert source_of(registry).find("1.0")


def test_the_token_does_not_follow_a_link_to_another_host(registry):
    with LoopbackServer() as other:
        link = other.serve_file("more", b'{"tags": ["2.0"]}')
        registry.add("1.0")
        source = source_of(registry)
        source.digest_of("1.0")
        registry.replies["/v2/acme/base/tags/list?n=1000"] = Reply(
            200, b"{}", {"Link": f"<{link}>; rel=next"}
        )
        assert source.find("2.0")
        assert other.authorizations == [None]


def test_plain_http_needs_permission(registry):
    with pytest.raises(Outage, match=f"https://{registry.host}"):
        ImageSource(registry.name, None).releases()
    assert registry.requests == []


def test_an_unknown_image_is_named(registry):
    registry.scheme = None
    with pytest.raises(Failed, match="has no image `acme/bass`"):
        ImageSource(f"{registry.host}/acme/bass", None, allow_loopback=True).releases()


@pytest.mark.parametrize(
    "header", ['{}, Basic realm="Forgejo, Bearer"', 'Basic realm="a",{}', "Negotiate, {}"]
)
def test_the_bearer_challenge_is_found_among_others(registry, header):
    registry.add("1.0")
    registry.challenge = header
    assert source_of(registry).find("1.0")


def test_a_next_page_link_may_lack_the_repositorys_prefix(registry):
    registry.add(*"1234567")
    registry.linked_path = "base"
    assert len(source_of(registry).releases()) == 7
