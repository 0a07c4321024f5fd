"""A repeated look-up asks the index only whether its page has changed."""

import json

import pytest

from bot.config import SourceConfig
from bot.core.errors import Failed, Outage
from bot.sources import pypi_pages
from bot.sources.catalogue import Catalogue
from tests.index import JSON, PackageIndex
from tests.loopback import Reply

EARLY, LATE = "Mon, 01 Jan 2024 00:00:00 GMT", "Fri, 01 Jan 2100 00:00:00 GMT"


@pytest.fixture
def index():
    with PackageIndex() as server:
        server.add("lib", "1.0", "2.0rc1", requires_python=">=3.9")
        server.add("lib", "1.1", yanked="")
        yield server


@pytest.fixture
def ask(index, tmp_path):
    config = SourceConfig.model_validate({"pypi": "lib", "index": index.url})
    return lambda: Catalogue(tmp_path).get(config).releases()


@pytest.mark.parametrize("html", [False, True])
def test_an_unchanged_page_is_not_sent_again_and_a_changed_one_is(index, ask, html):
    index.html = html
    assert ask() == ask()
    assert len(index.unchanged) == 1

    index.add("lib", "3.0")
    assert ask()[-1].version == "3.0"


@pytest.mark.parametrize("reason", ["zerbrochen 💥", "half an emoji \ud83d"])
def test_any_text_in_a_page_is_read_the_same_each_time(index, ask, reason):
    index.add("lib", "3.0", yanked=reason)

    assert [ask()[-1].yanked, ask()[-1].yanked] == [reason, reason]


def test_one_logins_answer_is_not_offered_to_another(index, ask, monkeypatch):
    for login in ("a:one@", "a:two@", "", "a:one@"):
        assert not index.unchanged
        monkeypatch.setenv("RELBOT_CREDENTIALS", f"http://{login}{index.host}")
        ask()
    assert index.unchanged


def test_a_kept_page_does_not_hide_a_refusal_or_an_outage(index, ask):
    ask()
    index.auth = ("a", "b")
    with pytest.raises(Failed, match="denied access"):
        ask()
    index.down = True
    with pytest.raises(Outage):
        ask()


@pytest.mark.parametrize("damage", ["", "[1, 2, 3]", '{"a": 1}'])
def test_a_damaged_file_counts_as_absent(ask, tmp_path, damage):
    first = ask()
    (kept,) = (tmp_path / "indexes").iterdir()
    kept.write_text(damage)

    assert ask() == first


def test_a_file_of_format_2_opens(index, ask, tmp_path):
    ask()
    (kept,) = (tmp_path / "indexes").iterdir()
    rows = [["7.0", False, "why", "2020-01-01T00:00:00+00:00", ["sha256:ab"], [">=3"], None]]
    kept.write_text(json.dumps([*json.loads(kept.read_text())[:2], rows]))

    (release,) = ask()
    assert (release.version, release.yanked, release.hashes) == ("7.0", "why", ("sha256:ab",))


def test_a_304_from_another_place_is_not_believed(index, ask):
    ask()
    with PackageIndex() as other:
        other.files = index.files
        index.replies["/simple/lib/"] = Reply(302, headers={"Location": f"{other.url}lib/"})
        ask()
        assert (len(other.unchanged), len(other.requests)) == (1, 2)


@pytest.mark.parametrize(
    ("headers", "is_kept"),
    [
        ({"Last-Modified": EARLY}, True),
        ({"Last-Modified": LATE}, False),
        ({"ETag": '"1"', "Cache-Control": "no-store"}, False),
        ({}, False),
    ],
)
def test_which_pages_are_kept(index, ask, tmp_path, headers, is_kept):
    page = json.dumps({"meta": {"api-version": "1.0"}, "files": []}).encode()
    index.replies["/simple/lib/"] = Reply(body=page, headers={"Content-Type": JSON, **headers})
    ask()

    assert any(tmp_path.glob("indexes/*")) is is_kept


@pytest.mark.parametrize(
    ("filename", "versions"),
    [
        ("my_lib-1.0-1-py3-none-any.whl", ["1.0"]),
        ("My.Lib-1.0.post1.tar.gz", ["1.0.post1"]),
        ("my-lib-1.0-1.tar.gz", ["1.0.post1"]),
        ("my-lib-1.0.win32.zip", ["1.0"]),
        ("my_lib-1.0-py2.7.egg", ["1.0"]),
        ("my_lib-1.0.whl", []),
        ("README", []),
    ],
)
def test_the_version_in_a_files_name(filename, versions):
    page = {"meta": {"api-version": "1.0"}, "files": [{"filename": filename, "hashes": {}}]}

    assert [release.version for release in pypi_pages.from_json(page, "my-lib")] == versions
