"""Whose version a number is. In each text, the version moves at `@` and stays at `%`."""

import pytest

from bot.pins.document import Document
from bot.search import doubts, old_version, patterns, places
from bot.search.names import Name


def written(text, moving, staying):
    return text.replace("@", moving).replace("%", staying)


def check(name, old, new, contents):
    texts = places.documents({path: written(text, old, old).encode() for path, text in contents.items()})
    found = old_version.places_of(texts, Name(name), old, new, is_told=True)
    for document in texts:
        sure = sorted(each.splice for each in found if each.path == document.path and not each.doubt)
        assert document.spliced(sure).decode() == written(contents[document.path], new, old)


@pytest.mark.parametrize(
    ("name", "path", "text"),
    [
        ("flash-attention", "setup.py", '"flash-attn==@",'),
        ("GFD", "charts/gpu-feature-discovery/Chart.yaml", 'appVersion: "@"'),
        ("libtorch", "build.gradle", "implementation 'org.pytorch:pytorch_android:@'"),
        ("rust", "rust-toolchain.toml", '[toolchain]\nchannel = "@"'),
        ("k8s", "up.sh", "gcloud create --cluster-version @"),
        ("quartz", "metadata.rb", "depends 'quartz', '~> @'"),
        ("quartz", "a.ipynb", f'"!pip install {"x" * 130}/quartz-@.whl"'),
        ("quartz", "README.md", "Then, after creating a quartz @ setup, run it."),
        ("quartz", "README.md", "It is slow after quartz %."),
        ("quartz", "README.md", "You need Basalt % and Quartz @."),
        ("quartz", "src/a.py", 'import quartz\n__version__ = "%"'),
        ("quartz", "build.py", "quartz_record('11.x', '@', '@')"),
        (
            "quartz-core",
            "pom.xml",
            "<artifactId>quartz-core</artifactId>\n<version>@</version>\n\n\n"
            "<artifactId>quartz-extra</artifactId>\n<version>%</version>",
        ),
        ("quartz", "get.sh", "QUARTZ=@\nget basalt-%.tgz"),
        ("quartz-shim", "README.md", "Get quartz-shim @.\n\n\n\nRun `acme/mica-shim:%`."),
        ("quartz", "version.py", '__quartz_version__ = "@"\n__mica_version__ = "%"'),
        ("quartz", "run-quartz.sh", 'EXPECTED_VERSION="@"'),
        ("quartz", "get.sh", "QUARTZ=@\n# quartz % failed to start"),
        ("quartz", "get.sh", "QUARTZ=@\nQUARTZ_JDK=temurin-%+7"),
        ("quartz", "get.sh", "QUARTZ=@\nQUARTZ_NEXT=%-alpha.1"),
        ("quartz", "tests/model.yaml", "a: 1\n" * 2001 + "quartz_version: %"),
    ],
    ids=lambda value: value[:30],
)
def test_a_version_of_three_parts(name, path, text):
    check(name, "2.5.3", "2.6.0", {path: text})


@pytest.mark.parametrize(
    ("name", "path", "text"),
    [
        (
            "quartz",
            "README.md",
            "| quartz_role | modules/iam/role | >= @ |\n\n\n\n| basalt | modules/vpc | % |",
        ),
        ("quartz", "README.md", "- `quartz-version`: a list of strings, by default `[@]`"),
        ("quartz", "external/current_quartz_version", "v@\n"),
        ("quartz", "Dockerfile", "FROM acme/quartz-ppc64le:@-base"),
        ("quartz", "get.sh", "QUARTZ=@\ncd quartz_lnx_@_cpu"),
        (
            "quartz",
            "ci/matrix.py",
            'def quartz_versions():\n    a()\n    b()\n    if quick:\n        return ["@"]',
        ),
        ("quartz", "install.rst", "* `Quartz <https://example.com/docs>`_ >= @"),
        ("quartz", "check.sh", 'QUARTZ=@\npass "$check_3_7"'),
        ("clang", "ci.sh", "CXX=clang++-@"),
        ("python", "pyproject.toml", 'py-version = "%"'),
    ],
)
def test_a_version_of_two_parts(name, path, text):
    check(name, "3.7", "3.8", {path: text})


@pytest.mark.parametrize(
    ("name", "old", "new", "text"),
    [
        ("pg", "15", "16", 'PG_MAJOR=@\nPG_VERSIONS="% 14 13"'),
        ("cuda", "116", "118", "pip install -f wheels/cu@/repo.html"),
        ("windows", "vs2017-win2016", "windows-2019", "vmImage: '@'"),
        ("pytorch", "dev20250417", "dev20250418", "PYTORCH_VERSION=@\nTUNE_VERSION=%"),
        ("quartz", "23.05", "23.05.1", "QUARTZ=@\n\n\n\nDRIVER_VERSION=%"),
        ("quartz", "1.10.12", "1.11.0", "QUARTZ=@\n\n\n\nget zlib-%.tgz"),
        ("quartz", "3.11", "3.12", "QUARTZ=@\n\n\n\nGIT_TAG v%.0"),
        ("python", "38", "310", 'CIBW_BUILD="cp37-* cp%-* cp39-*"'),
    ],
)
def test_other_shapes_of_version(name, old, new, text):
    check(name, old, new, {"ci.sh": text})


@pytest.mark.parametrize(
    ("old", "new", "before", "after"),
    [
        (
            "2.10.7",
            "2.11.1",
            "Q=quartz_2.10.7.bin\nget quartz-linux/x/2.10/$Q",
            "Q=quartz_2.11.1.bin\nget quartz-linux/x/2.11/$Q",
        ),
        ("12.4", "12.6", "apt install quartz-minimal-build-12-4", "apt install quartz-minimal-build-12-6"),
    ],
)
def test_a_folder_or_a_package_named_for_the_series_follows(old, new, before, after):
    document = Document("get.sh", before.encode())
    found = old_version.places_of([document], Name("quartz"), old, new)
    assert document.spliced(sorted(each.splice for each in found if not each.doubt)).decode() == after


def test_only_the_tests_of_a_module_that_moves_follow_it():
    expected = 'assert script() == "get quartz-{}.tgz"'
    contents = {
        "blocks/quartz.py": 'DEFAULT = "quartz-@"',
        "tests/test_quartz.py": expected.format("@") + '\nassert parse("%") == 253',
        "tests/test_parser.py": expected.format("%"),
    }
    check("quartz", "2.5.3", "2.6.0", contents)


def test_a_version_in_a_jobs_name_is_listed_and_stays_whatever_history_says():
    document = Document("ci.yml", b"install_253: &install_253\n  run: pip install quartz==2.5.3\n")
    found = old_version.places_of(
        [document], Name("quartz"), "2.5.3", "2.6.0", history=lambda unsure, _: dict.fromkeys(unsure, "abc")
    )
    assert {(each.line, each.doubt) for each in found} == {(1, doubts.IN_NAME), (2, None)}


@pytest.mark.parametrize("text", ["env = { PYTHON_VERSION = @ }", 'tool."python" = @', '"python" = @'])
def test_toml_gets_quotes_after_any_key(text):
    document = Document("a.toml", written(text, "3.9", "").encode())
    (place,) = old_version.places_of([document], Name("python"), "3.9", "3.10")
    assert document.spliced([place.splice]).decode() == written(text, '"3.10"', "")


def test_an_import_does_not_make_a_check_the_dependencys():
    code = 'import nltk\nif sys.version_info < (3, 8):\n    raise SystemExit("Python % is required")'
    check("nltk", "3.8", "3.9", {"requirements.txt": "nltk>=@", "setup.py": code})


def test_a_file_that_is_named_for_the_version_keeps_it():
    check("quartz", "2.5.3", "2.6.0", {"ci.sh": "QUARTZ=@", "docker/2.5.3/get.sh": "QUARTZ=%"})


def test_digits_in_another_word_are_no_version():
    text = "QUARTZ=@\n\n\n\ncut -f1-2\nOTHER=REL1_2_0"
    check("quartz", "1.2.0", "1.3.0", {"ci.sh": text})


def test_like_lines_are_described_by_one_pin():
    document = Document("get.sh", b"get quartz 2.5.3\n" * 3)
    assert len(list(patterns.pins_at(document, {(11, 16), (28, 33), (45, 50)}))) == 1
