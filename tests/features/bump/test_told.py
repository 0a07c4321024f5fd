"""What naming the old version with `--from` settles."""

import pytest

UNPACK = "wget https://example.com/quartz/v{0}.tar.gz\n\n\n\n\ntar xf v{0}.tar.gz\n"
CLONE = "git clone -b {} https://example.com/acme/quartz.git\n"
RUST = '[toolchain]\nchannel = "{}"\ncomponents = ["clippy"]\n'
RANGE = 'deps = [\n    "quartz"\n    + select(\n        default="{}"),\n]\n'


@pytest.mark.parametrize(
    ("line", "path", "before", "after"),
    [
        ("python 3.10 --from 3.8", "Dockerfile", "FROM python:3.8.16-slim\n", "FROM python:3.10-slim\n"),
        ("python 3.10 --from 3.8", "ci.yml", "python-version: '3.8.16'\n", "python-version: '3.10'\n"),
        ("quartz 2.6.1 --from 2.5", "get.sh", "get quartz-2.5.3.7z\n", "get quartz-2.6.1.7z\n"),
        ("quartz 5.4.0 --from 5.3.1", "ci.yml", "QUARTZ: 5.3.1 4.9.2\n", "QUARTZ: 5.4.0 4.9.2\n"),
        ("quartz 2.6 --from 2.5", "setup.py", RANGE.format(">=2.5,<2.6"), RANGE.format(">=2.6,<2.7")),
        ("python 3.9 --from 3.8", "ci.yml", "python: [3.8, 3.11]\n", "python: [3.9, 3.11]\n"),
        ("python 3.6 --from 3.5", "ci.yml", "python:\n- '2.7'\n- '3.5'\n", "python:\n- '2.7'\n- '3.6'\n"),
        ("quartz 1.2.0 --from 1.1.0", "get.sh", CLONE.format("maint/v1.1"), CLONE.format("maint/v1.2")),
        ("quartz 1.2.0 --from 1.1", "get.sh", CLONE.format("release/1.1"), CLONE.format("release/1.2")),
        ("rust 1.69.0 --from 1.67", "rust-toolchain.toml", RUST.format("1.67.0"), RUST.format("1.69.0")),
        ("quartz af2b0d0 --from 2.5.3", "env.sh", "QUARTZ_COMMIT=v2.5.3\n", "QUARTZ_COMMIT=af2b0d0\n"),
        ("quartz 7_9_P1 --from 7_6_P1", "a.sh", "QUARTZ_ROOT=V_7_6_P1\n", "QUARTZ_ROOT=V_7_9_P1\n"),
        ("quartz 2.6 --from 2.5", "README.md", UNPACK.format("2.5"), UNPACK.format("2.6")),
        ("ubuntu 22.04 --from 20.04", "ci.yml", "machine: ubuntu-2004\n", "machine: ubuntu-2204\n"),
        ("gcc 11 --from 9", "build.yaml", "gcc_version:\n  - 9\n", "gcc_version:\n  - 11\n"),
        ("quartz 0.1.7 --from 0.1.3", "a/about.py", '"quartz<0.2,>=0.1.3",\n', '"quartz<0.2,>=0.1.7",\n'),
    ],
)
def test_the_place_moves(bump, line, path, before, after):
    assert bump({path: before}, line)["files"] == {path: after}


@pytest.mark.parametrize(
    "text",
    [
        "get quartz-2.5.3.7z",
        "docker pull acme/quartz:2.5.3-devel",
        "QUARTZ_VERSION=2.5.3",
        "apt install quartz=2.5.3-1",
    ],
)
def test_a_series_is_not_written_where_only_a_release_exists(bump, text):
    answer = bump({"env.sh": "QUARTZ_VERSION=2.5\n", "get.sh": text}, "quartz 2.6 --from 2.5")

    assert list(answer["files"]) == ["env.sh"]
    assert "`get.sh:1` (a release of the old series)" in answer["changes"][0]["body"]


def test_within_one_series_only_the_named_release_moves(bump):
    files = {"a.sh": "QUARTZ_VERSION=2.5\n", "b.sh": "QUARTZ_VERSION=2.5.9\n"}
    assert list(bump(files, "quartz 2.5.4 --from 2.5")["files"]) == ["a.sh"]


@pytest.mark.parametrize(
    "matrix", ["quartz:\n  - {}\n  - 2.4.1\n  - 2.3.0\n", "quartz: [2.3.0, 2.4.1, {}]", "quartz: [{}, 2.6.0]"]
)
def test_a_list_gets_no_gap_and_no_double_whatever_history_says(bump, clone, matrix):
    files = {"get.sh": "QUARTZ_VERSION={}\n", "ci.yml": matrix}
    clone.commit({path: text.format("2.5.2") for path, text in files.items()})
    clone.commit({path: text.format("2.5.3") for path, text in files.items()}, "Bump quartz to 2.5.3")

    assert list(bump({"README": ""}, "quartz 2.6.0 --from 2.5.3")["files"]) == ["get.sh"]


def test_a_variable_belongs_to_what_uses_it(bump):
    text = (
        "ARG BASE_TAG={}\nARG TOOL_TAG=5.2\n\n\n\n\nFROM acme/quartz:${{BASE_TAG}}\nRUN get mica-$TOOL_TAG\n"
    )
    answer = bump({"image.j2": text.format("5.2")}, "quartz 5.3 --from 5.2")
    assert answer["files"] == {"image.j2": text.format("5.3")}


@pytest.mark.parametrize(
    ("path", "text"),
    [
        ("a.spec", "BuildRequires: quartz = {0}\n\n%changelog\n- Build with quartz 2.5.3\n"),
        ("README.rst", "Title\n===\n\nChangelog\n---\nUse quartz 2.5.3\n\nSetup\n===\nquartz {0}\n"),
        ("README.md", "## Changelog\n```sh\n# run\n```\n- Use quartz 2.5.3\n\nSetup\n---\nGet quartz {0}.\n"),
        ("README.md", "```sh\n# changelog\n```\n## Setup\nGet quartz {0}.\n"),
        ("README.md", "## Changelog\n### 1.0\n- Use quartz 2.5.3\n\n## Setup\nGet quartz {0}.\n"),
        (
            "README.rst",
            "Changelog\r\n===\r\n\r\n1.0\r\n---\r\nUse quartz 2.5.3\r\n\r\nSetup\r\n===\r\nquartz {0}\r\n",
        ),
    ],
)
def test_a_changelog_within_a_file_stays(bump, path, text):
    answer = bump({path: text.format("2.5.3")}, "quartz 2.6.0 --from 2.5.3")
    assert answer["files"] == {path: text.format("2.6.0")}


def test_a_bindings_own_version_stays_though_an_earlier_bump_moved_it(bump, clone):
    files = {"get.sh": "QUARTZ_VERSION={}\n", "setup.py": "setup(\n    version='{}',\n)\n"}
    clone.commit({path: text.format("2.5.2") for path, text in files.items()})
    clone.commit({path: text.format("2.5.3") for path, text in files.items()}, "Bump quartz to 2.5.3")

    assert list(bump({"README": ""}, "quartz 2.6.0 --from 2.5.3")["files"]) == ["get.sh"]


@pytest.mark.parametrize(
    ("path", "text"),
    [
        ("Dockerfile", "ARG QUARTZ_VERSION=v{version}@{sha}\n"),
        (".github/workflows/a.yml", "- uses: acme/quartz@{sha} # v3\n"),
    ],
)
def test_a_commit_moves_with_the_version_that_it_stands_for(bump, path, text):
    files = {path: text.format(version="3.6.0", sha="a1" * 20)}
    answer = bump(files, f"quartz 3.7.0 --from 3.6.0 --ref {'b2' * 20}")
    assert answer["files"] == {path: text.format(version="3.7.0", sha="b2" * 20)}


@pytest.mark.parametrize("ref", ["b2" * 20, "b2b2b2b"])
@pytest.mark.parametrize("text", ["quartz:\n  version: {}\n  sha: {}\n", "QUARTZ_TAG={}\nQUARTZ_COMMIT={}\n"])
def test_a_short_commit_below_the_version_moves_with_it(bump, text, ref):
    answer = bump({"deps.conf": text.format("2.2.4", "2f138f9")}, f"quartz 2.2.5 --from 2.2.4 --ref {ref}")
    assert answer["files"] == {"deps.conf": text.format("2.2.5", "b2b2b2b")}
    assert "written nowhere" not in answer["message"]


@pytest.mark.parametrize("line", ["MICA_COMMIT=2f138f9", f"QUARTZ_COMMIT={'a1' * 20}"])
def test_a_short_commit_replaces_neither_anothers_nor_a_full_one(bump, line):
    answer = bump({"a.sh": f"QUARTZ_TAG=2.2.4\n{line}\n"}, "quartz 2.2.5 --from 2.2.4 --ref b2b2b2b")
    assert answer["files"] == {"a.sh": f"QUARTZ_TAG=2.2.5\n{line}\n"}
    assert "`b2b2b2b` is written nowhere" in answer["message"]


def test_a_new_oldest_rust_needs_no_new_lock(bump):
    manifest = '[package]\nname = "a"\nversion = "0.1.0"\nrust-version = "{}"\n'
    lock = 'version = 3\n\n[[package]]\nname = "a"\nversion = "0.1.0"\n'
    answer = bump({"Cargo.toml": manifest.format("1.74.0"), "Cargo.lock": lock}, "msrv 1.85.0 --from 1.74.0")
    assert answer["files"] == {"Cargo.toml": manifest.format("1.85.0")}


def test_a_passwords_hash_is_no_checksum(bump):
    text = "ui:\n  name: quartz\n  tag: {}\n  password: 'sha1:0123abcd:" + "89abcdef" * 5 + "'\n"
    answer = bump({"values.yaml": text.format("2.5.3")}, "quartz 2.6.0 --from 2.5.3")
    assert answer["files"] == {"values.yaml": text.format("2.6.0")}


def test_a_generated_file_follows_its_input_past_an_upper_bound(bump):
    head = "# This file is generated by make-envs. To change it, edit needs.yaml.\n"
    files = {"needs.yaml": "- quartz>=0.5,<0.61\n", "ci/all.yaml": f"{head}- quartz>=0.5,<0.61\n"}

    answer = bump(files, "quartz 0.62 --from 0.61")

    assert answer["files"] == {path: text.replace("0.61", "0.62") for path, text in files.items()}
    assert "another version" not in answer["changes"][0]["body"]


@pytest.mark.parametrize(
    "text",
    [
        f"QUARTZ_VERSION=2.5.3 MICA_COMMIT={'a1' * 20}\n",
        "MICA_VERSION=2.5.3\n\n\n\n\ninstall --with quartz --version $MICA_VERSION\n",
        "quartz: [2.5.3, 2.10.0, 2.5.9]\n",
    ],
)
def test_what_is_anothers_or_one_of_a_row_stays(bump, text):
    files = {"env.sh": "QUARTZ_VERSION=2.5.3\n", "other.sh": text}
    assert list(bump(files, f"quartz 2.6.0 --from 2.5.3 --ref {'b2' * 20}")["files"]) == ["env.sh"]


def test_a_dependencys_version_in_setup_py_is_not_the_projects(bump):
    text = "Dep(\n    name='quartz',\n    version='{}',\n)\n"
    answer = bump({"setup.py": text.format("2.5.3")}, "quartz 2.6.0 --from 2.5.3")
    assert answer["files"] == {"setup.py": text.format("2.6.0")}
