"""Templates, and what travels with a version."""

import pytest

from bot.core.errors import Refused
from bot.pins import Template, render
from tests.pins.support import NEW_SHA, NEW_SUM, OTHER_SUM, SHA, SUM, bump, bumped, found, matches

FOO = {"requirement": "r.txt", "package": "foo"}
BASE = {"image": "Dockerfile", "name": "base"}


@pytest.mark.parametrize(
    ("template", "text", "fields"),
    [
        ("v{version}-{*}", "v2.17.1-1", {"version": "2.17.1"}),
        ("v{version}-{*}", "gizmo4py-v0.3.1", None),
        ("{version}-{*}", "1.0-rc1-slim", {"version": "1.0-rc1"}),
        ("{version}{*}", "3.11-alpine3.19", {"version": "3.11"}),
        ("{version}{*}", "3.11-bookworm", {"version": "3.11"}),
        ("{*}{version}", "gpu-12.10", {"version": "12.10"}),
        ("{*}-{version}", "cuda-11.1-gpu-0.19", {"version": "0.19"}),
        ("{*}-{short_sha}", "cuda-11.1-gpu-1a2b3c4", {"short_sha": "1a2b3c4"}),
        ("cu{major}{minor}", "cu121", {"major": "12", "minor": "1"}),
        ("v{version}/a-{version}.zip", "v1.0/a-1.0.zip", {"version": "1.0"}),
        ("v{version}/a-{version}.zip", "v1.0/a-1.1.zip", None),
        ("{x}({version})", "{x}(1)", {"version": "1"}),
        ("{version}", "1:2.3-4+deb12~1", {"version": "1:2.3-4+deb12~1"}),
        ("{version}", "ami-0abc", None),
        ("{tag}", "latest", None),
    ],
)
def test_fitting(template, text, fields):
    assert Template(template).fit(text) == fields


def test_render_derives_parts_and_names_what_is_missing():
    assert (
        render("{major}.{minor}.{patch}-{short_sha}{x}", {"version": "2.9", "sha": SHA}) == "2.9.0-1a2b3c4{x}"
    )
    with pytest.raises(Refused, match=r"needs `\{tag\}`"):
        render("https://x.test/{tag}.zip", {"version": "1"})


def test_opaque_values_fit_only_without_a_source():
    config = {"key": "a.yml", "at": "east"}
    assert found(config, "east: ami-0abc") == []
    assert bumped(config, "east: ami-0abc", "ami-0def", opaque=True) == "east: ami-0def"


def test_the_wildcard_keeps_each_match_its_own_text():
    text = "base:cpu-{0} base:cuda-11.1-gpu-{0}"
    config = BASE | {"value": "{*}-{short_sha}"}
    assert bumped(config, text.format(SHA[:7]), sha=NEW_SHA) == text.format(NEW_SHA[:7])


@pytest.mark.parametrize(("given", "written"), [("2.3.4", "2.3.*"), ("2.1.9", "2.1.*"), ("3.*", "3.*")])
def test_a_wildcard_requirement_keeps_its_shape(given, written):
    assert bumped(FOO, "foo==2.1.*", given) == f"foo=={written}"


@pytest.mark.parametrize(
    ("before", "after"),
    [
        (
            "foo==1 \\\r\n  --hash={old} \\\r\n  --hash={old}\r\n  # via x\r\nb==1 --hash={old}\r\n",
            "foo==2 \\\r\n  --hash={one} \\\r\n  --hash={two}\r\n  # via x\r\nb==1 --hash={old}\r\n",
        ),
        (
            "foo==1 ; os_name == 'nt' \\\n\t--hash={old}",
            "foo==2 ; os_name == 'nt' \\\n\t--hash={one} \\\n\t--hash={two}",
        ),
        ("foo==1 --hash {old}  # why", "foo==2 --hash {one} --hash {two}  # why"),
        ("foo==2 --hash={old}", "foo==2 --hash={old}"),
        ("foo==1\nb==1 --hash={old}", "foo==2\nb==1 --hash={old}"),
    ],
)
def test_hashes_move_with_the_version_in_the_files_layout(before, after):
    sums = {"old": f"sha256:{SUM}", "one": f"sha256:{NEW_SUM}", "two": f"sha256:{OTHER_SUM}"}
    assert bumped(FOO, before.format(**sums), "2", hashes=[sums["two"], sums["one"]]) == after.format(**sums)


def test_a_new_version_never_keeps_old_hashes():
    assert matches(FOO, f"foo==1 --hash=sha256:{SUM}")[0].hashed
    with pytest.raises(Refused, match="`--hash` options"):
        bump(FOO, f"foo==1 --hash=sha256:{SUM}", "2")


@pytest.mark.parametrize("value", ["{version}", "{version}@{digest}", "{version}@sha256:{digest}"])
def test_a_digest_moves_with_the_tag_or_the_bump_is_refused(value):
    config, text = BASE | {"value": value}, f"FROM base:1.0@sha256:{SUM} AS a"
    assert matches(config, text)[0].fields["digest"].endswith(SUM)
    assert bumped(config, text, "2.0", digest=f"sha256:{NEW_SUM}") == f"FROM base:2.0@sha256:{NEW_SUM} AS a"
    with pytest.raises(Refused, match="`image` source"):
        bump(config, text, "2.0")


def test_an_image_pinned_by_digest_alone():
    result = bumped(BASE | {"value": "{digest}"}, f"FROM base@sha256:{SUM}", digest=f"sha256:{NEW_SUM}")
    assert result == f"FROM base@sha256:{NEW_SUM}"


def test_one_digest_is_not_written_for_two_tags():
    text = f"base:1-slim@sha256:{SUM} base:1-full@sha256:{OTHER_SUM}"
    with pytest.raises(Refused, match="several tags"):
        bump(BASE | {"value": "{version}-{*}"}, text, "2", digest=f"sha256:{NEW_SUM}")


def test_one_pattern_can_cover_an_archive_and_its_checksum():
    config = {
        "regex": "a.cmake",
        "pattern": r"gizmo-(?P<value>\S+\s+URL_HASH \S+)",
        "value": "{version}.zip{*}SHA256={sha256}",
        "of": "https://x.test/gizmo-{version}.zip",
    }
    text = "URL gizmo-{}.zip\r\n  URL_HASH SHA256={}\r\n"
    assert bumped(config, text.format("1.0", SUM), "2.0", sha256=NEW_SUM) == text.format("2.0", NEW_SUM)


@pytest.mark.parametrize(
    "selector",
    [
        {"key": "a.yml", "at": "tag"},
        {"variable": "a.yml", "name": "tag"},
        {"regex": "a.yml", "pattern": r"(?P<value>3\.\d+)"},
    ],
)
def test_yaml_reading_a_version_as_a_number_gets_a_warning(selector):
    edit = bump(selector, "tag: 3.9   # why", "3.10")
    assert edit.data == b"tag: 3.10   # why"
    assert edit.warnings == ("`a.yml:1`: YAML reads `3.10` as 3.1 unless it is quoted.",)
    assert bump(selector, "tag: '3.9'", "3.10").warnings == ()
    assert bump(selector, "tag: 3.9", "3.11").warnings == ()


@pytest.mark.parametrize(
    ("config", "text"),
    [
        ({"key": "a.json", "at": "v"}, '{"v": 3.9}'),
        ({"key": "a.toml", "at": "v"}, "v = 3.9"),
        ({"variable": "a.py", "name": "v"}, "v = 3.9"),
    ],
)
def test_a_bare_number_cannot_become_a_longer_version(config, text):
    with pytest.raises(Refused, match=r"3\.9\.1"):
        bump(config, text, "3.9.1")


def test_losing_a_suffix_gets_a_warning():
    [warning] = bump(BASE, "FROM base:3.8-slim", "3.9").warnings
    assert 'value: "{version}-slim"' in warning
    assert bump(BASE, "FROM base:3.9-rc1", "3.9").warnings == ()
    [warning] = bump({"file": "V", "value": "{tag}"}, "v1.0", tag="1.1").warnings
    assert "`v1.0` became `1.1`" in warning


def test_a_generated_file_with_many_matches():
    text = '{"pad": "%s", "needs": "foo==1.0"},' % ("x" * 500) * 2000
    assert bumped(FOO, text, "1.10") == text.replace("1.0", "1.10")
