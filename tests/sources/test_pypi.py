from concurrent.futures import ThreadPoolExecutor
from datetime import UTC, datetime

import pytest

from bot.core.errors import Failed, Outage
from bot.sources.pypi import PypiSource
from tests.index import JSON, PackageIndex
from tests.loopback import Reply


@pytest.fixture(params=["json", "html"])
def index(request):
    with PackageIndex(html=request.param == "html") as index:
        yield index


def listed(releases):
    return [release.version for release in releases]


def test_releases_come_in_numeric_order_with_dates_and_hashes(index):
    day = datetime(2024, 5, 1, tzinfo=UTC)
    index.add("My.Gizmo", "1.10", "1.9", "2.0rc1", uploaded=day)
    releases = PypiSource("my_gizmo", index.url.rstrip("/")).releases()
    assert [(r.version, r.prerelease) for r in releases] == [
        ("1.9", False),
        ("1.10", False),
        ("2.0rc1", True),
    ]
    assert releases[0].date == day
    assert list(releases[0].hashes) == index.hashes("my-gizmo", "1.9")
    assert len(releases[0].hashes) == 2


def test_a_release_is_yanked_only_when_all_its_files_are(index):
    index.add("gizmo", "1.0", "1.1", yanked='breaks "import" <badly>')
    index.add("gizmo", "1.2", yanked="")
    index.files["gizmo"]["gizmo-1.0.tar.gz"].yanked = None
    releases = PypiSource("gizmo", index.url).releases()
    assert [release.yanked for release in releases] == [None, 'breaks "import" <badly>', ""]


@pytest.mark.parametrize("digest", [None, "not-hex", "g" * 64])
def test_hashes_cover_every_file_or_are_absent(index, digest):
    index.add("gizmo", "1.0")
    index.files["gizmo"]["gizmo-1.0.tar.gz"].sha256 = digest
    assert PypiSource("gizmo", index.url).releases()[0].hashes == ()


def test_a_hash_in_upper_case_is_given_in_lower_case(index):
    index.add("gizmo", "1.0")
    index.files["gizmo"]["gizmo-1.0.tar.gz"].sha256 = "AB" * 32
    assert f"sha256:{'ab' * 32}" in PypiSource("gizmo", index.url).releases()[0].hashes


def test_spellings_of_a_version_are_one_release_and_legacy_ones_are_ignored(index):
    index.add("gizmo", "1.0", "1.0.0", "2004d")
    (release,) = PypiSource("gizmo", index.url).releases()
    assert (release.version, len(release.hashes)) == ("1.0", 4)


def test_a_pin_keeps_its_local_label(index):
    index.add("torch", "2.1.0+cu118", "2.2.0+cu118", "2.3.0+cpu")
    source = PypiSource("torch", index.url)
    assert listed(source.candidates("2.1.0+cu118")) == ["2.1.0+cu118", "2.2.0+cu118"]
    assert listed(source.candidates("2.1.0")) == ["2.1.0", "2.2.0", "2.3.0"]


def test_the_default_index_is_pips(index, monkeypatch):
    index.add("gizmo", "1.0")
    monkeypatch.setenv("PIP_INDEX_URL", index.url)
    source = PypiSource("gizmo", None)
    assert source.link(source.find("1.0")) is None
    assert index.requests == ["/simple/gizmo/"]


def test_the_index_is_asked_once_by_any_number_of_threads(index):
    index.add("gizmo", "1.0")
    source = PypiSource("gizmo", index.url)
    with ThreadPoolExecutor(8) as pool:
        assert all(pool.map(source.find, ["1.0"] * 16))
    assert len(index.requests) == 1


@pytest.mark.parametrize(
    ("reply", "message"),
    [
        (Reply(404), "has no package `gizmo`"),
        (Reply(403), "RELBOT_CREDENTIALS"),
        (Reply(body=b'<a href="/login">Sign in</a>'), "lists no files of `gizmo`"),
        (Reply(body=b'{"files": 3}', headers={"Content-Type": JSON}), "not valid"),
        (Reply(body=b"{", headers={"Content-Type": JSON}), "JSON object"),
    ],
)
def test_a_bad_answer_fails_for_good(reply, message):
    with PackageIndex() as index:
        index.replies["/simple/gizmo/"] = reply
        with pytest.raises(Failed, match=message) as caught:
            PypiSource("gizmo", index.url).releases()
    assert not isinstance(caught.value, Outage)


def test_an_index_that_is_down_is_an_outage(index):
    index.down = True
    with pytest.raises(Outage, match="HTTP 503"):
        PypiSource("gizmo", index.url).releases()
