"""A bump with no configuration takes the line that is meant, and leaves a file that still works."""

import pytest

SUM = "c3" * 32
POETRY = """[tool.poetry.dependencies]
quartz = [
  {{version = "^1.10.2", python = "<3.10"}},
  {{version = "^{}", python = ">=3.10"}},
]
"""
SERVICE = "services:\n- name: acme/quartz:{}\n  command: [a, 'quartz:80']\n  args:\n  - quartz:9000\n"
HOOK = """repos:
- repo: https://example.com/acme/mirrors-eslint
  rev: v{0}
  hooks:
  - {{id: eslint, additional_dependencies: [eslint@{0}]}}
"""
MARKED = 'quartz=={}; python_version<"3.12"\nquartz==2.0.0; python_version>="3.12"\n'


@pytest.mark.parametrize(
    ("line", "path", "text", "before", "after"),
    [
        ("quartz 2.4.1", "pyproject.toml", POETRY, "2.4.0", "2.4.1"),
        ("quartz 1.26.5", "requirements.txt", MARKED, "1.26.4", "1.26.5"),
        ("ruby 3.0", "ci.yml", "- uses: ./a\n  with:\n    ruby-version: {}\n", "2.7", '"3.0"'),
        ("ruby 3.0", "ci.yml", "ruby: [{}]\n", "2.7", '"3.0"'),
        ("quartz 8.1.0", "requirements.txt", "quartz{}\n", ">7.0", ">=8.1.0"),
        ("quartz 8.1.0", "setup.py", 'deps = ["quartz {}"]\n', "> 7.0", ">= 8.1.0"),
        ("quartz 8.1.0", "environment.yml", "dependencies:\n- quartz{}\n", ">7.0", ">=8.1.0"),
        ("quartz 8.1.0", "pyproject.toml", '[tool.poetry.dependencies]\nquartz = "{}"\n', ">7.0", ">=8.1.0"),
        ("gcc 15", "build.yaml", "- gcc_linux-64={}.*\n", "14", "15"),
        ("windows 2022", "ci.yml", "os: windows-{}\nrun: build --subdir win-64\n", "2019", "2022"),
        ("go 1.26 --from 1.25", "go.mod", "toolchain go{}\n", "1.25.8", "1.26.0"),
        ("quartz 8", "Dockerfile", "# quartz:7 reached its end of life\nFROM quartz:{}\n", "7", "8"),
        ("quartz 8", "Dockerfile", "# FROM quartz:{0}\nFROM quartz:{0}\n", "7", "8"),
        ("quartz 2.1", ".gitlab-ci.yml", SERVICE, "2.0", "2.1"),
        ("eslint 8.57.0", ".pre-commit-config.yaml", HOOK, "8.56.0", "8.57.0"),
        ("java 21.0.12_7 --from 21.0.9", "a.sh", "JAVA_VERSION={}\n", "21.0.9_10", "21.0.12_7"),
        ("quartz 3.24", "Dockerfile", 'ARG TAG={}\nFROM quartz:"${{TAG}}"\n', "3.23", "3.24"),
        ("quartz 8.1.0", "pom.xml", "<quartz.version>{}</quartz.version>\n", "7.0", "8.1.0"),
    ],
)
def test_the_edit(bump, line, path, text, before, after):
    assert bump({path: text.format(before)}, line)["files"] == {path: text.format(after)}


@pytest.mark.parametrize(
    ("line", "files", "said"),
    [
        ("quartz 2.6.0", {"pyproject.toml": POETRY.format("2.4.0")}, "Which version of `quartz`"),
        (
            "quartz 1.5.2",
            {"Dockerfile": f"ARG QUARTZ_VERSION=v1.5.1@{'a1' * 20}\n", "a.md": "It needs quartz >= 1.1.\n"},
            "`Dockerfile:1` (beside a commit)",
        ),
        (
            "quartz 1.24.0 --from 1.23.1",
            {
                "PKGBUILD": "pkgname=quartz\npkgver=1.23.1\n"
                f"source=(https://example.com/${{pkgver}}.tar.gz)\nsha256sums=('{SUM}')\n"
            },
            "checksum",
        ),
        ("quartz 8.1 --from 7.0", {"meta.yaml": "run:\n  - quartz >7.0\n"}, "a strict bound"),
        (
            "quartz 2.1 --from 2.0",
            {
                "a.cmake": 'set(quartz_tar "https://a.test/quartz/v2.0.zip"\n  CACHE)\n'
                f'set(quartz_tar_hash "SHA256={SUM}")\n'
            },
            "checksum",
        ),
        (
            "quartz 2.1",
            {
                "a.cmake": f'set( ext.Quartz_VERSION "2.0" )\n\nset( ext.HASH "{SUM}" )\n\n'
                "Add(q\n  URL https://a.test/${ext.Quartz_VERSION}.zip\n  URL_HASH SHA256=${ext.HASH}\n)\n"
            },
            "checksum",
        ),
        ("quartz 2.7.0", {"a.sh": f'QUARTZ_SHA256=(\n  ["2.6.1"]={SUM}\n)\nQUARTZ=2.6.1\n'}, "checksum"),
        ("quartz 2.7.0", {"a.sh": f"QUARTZ_ROOT=quartz-2.6.1\nQUARTZ_HASH={SUM}\n"}, "checksum"),
        ("quartz 4.2.0", {"a.sh": 'rm "$QUARTZ_HOME/jars/derby-10.16.1.jar"\n'}, "Which version"),
        ("pnpm 9.0.0", {"package.json": f'{{"packageManager": "pnpm@8.6.0+sha256.{SUM}"}}'}, "checksum"),
        ("quartz 1.10", {"deps.json": '{"deps": [{"name": "quartz", "version": 1.9}]}'}, "Quote the value"),
        (
            "python 3.13",
            {"ci.yml": "- uses: ./a\n  with:\n    python-version: 3.x\n"},
            "pinned to the series `3`, which already admits `3.13`",
        ),
    ],
)
def test_nothing_changes_and_the_reply_says_why(bump, line, files, said):
    answer = bump(files, line)
    assert answer["files"] == {}
    assert said in answer["message"]


@pytest.mark.parametrize(
    ("line", "pin", "path", "text"),
    [
        ("quartz 3.9.0", "3.8.0", "README.md", "Requires Python 3.8+ and quartz.\n"),
        (
            "quartz 1.1.0",
            "1.0.0",
            ".github/dependabot.yml",
            "- dependency-name: quartz\n  versions: [1.0.0]\n",
        ),
        ("quartz 1.26.4", "2.1.0", "old.sh", "QUARTZ_VERSION=1.26.0\n"),
        ("quartz 1.24.1", "1.23", "ci.yml", "- quartz: '1.23'\n  os: a\n- quartz: '1.24'\n  os: b\n"),
    ],
)
def test_only_the_pin_moves(bump, line, pin, path, text):
    assert list(bump({"requirements.txt": f"quartz=={pin}\n", path: text}, line)["files"]) == [
        "requirements.txt"
    ]


def test_a_code_name_moves_in_a_plain_tag_and_is_listed_elsewhere(bump):
    files = {
        "ci.yml": "os: ubuntu-22.04\n",
        "a.sh": "run ubuntu:jammy\n",
        "b.sh": "run ubuntu:jammy-20250730\n",
    }
    answer = bump(files, "ubuntu 24.04")
    assert answer["files"] == {"ci.yml": "os: ubuntu-24.04\n", "a.sh": "run ubuntu:noble\n"}
    assert "`b.sh:1`" in answer["message"]


def test_a_file_that_is_named_for_the_old_version_is_pointed_out(bump):
    answer = bump({"get.sh": "QUARTZ_VERSION=7.3.2\n", "sums/quartz-v7.3.2": "x\n"}, "quartz 7.4.1")
    assert "named for `7.3.2`: `sums/quartz-v7.3.2`" in answer["changes"][0]["body"]


def test_a_module_that_ends_in_the_name_does_not_hide_a_variable(bump):
    files = {"go.mod": "require example.com/exporters/quartz v0.20.0\n", "a.sh": "QUARTZ_VERSION=41.7.4\n"}
    assert bump(files, "quartz 41.8.0 --from 41.7.4")["files"] == {"a.sh": "QUARTZ_VERSION=41.8.0\n"}


def test_a_copy_of_a_floating_tag_keeps_its_form(bump):
    files = dict.fromkeys(["ci.yml", "README.md"], "- uses: acme/quartz@v3\n")
    assert "acme/quartz@v4\n" in bump(files, "acme/quartz 4.0.0")["files"]["README.md"]


def test_another_packages_pin_is_no_leftover(bump):
    answer = bump({"requirements.txt": "basalt==0.12.3\nquartz==0.12.3\n"}, "quartz 0.13.0")
    assert answer["files"] == {"requirements.txt": "basalt==0.12.3\nquartz==0.13.0\n"}
    assert "requirements.txt:1" not in answer["changes"][0]["body"]


def test_a_package_with_a_version_of_its_own_is_listed(bump):
    text = "FROM nvidia/cuda:{}-base\nRUN apt install cuda-nvcc-{} libcublas-12-8=12.8.4.1-1\n"
    answer = bump({"Dockerfile": text.format("12.8.1", "12-8")}, "cuda 12.9.0")
    assert answer["files"] == {"Dockerfile": text.format("12.9.0", "12-9")}
    assert "`Dockerfile:2` (the number after it would have to change too)" in answer["changes"][0]["body"]


@pytest.mark.parametrize(("locked", "is_named"), [("quartz", True), ("basalt", False)])
def test_a_lock_that_is_not_refreshed_is_named(bump, locked, is_named):
    chart = "dependencies:\n- name: {}\n  version: 12.1.0\n"
    answer = bump(
        {"a/Chart.yaml": chart.format("quartz"), "a/Chart.lock": chart.format(locked)}, "quartz 13.0.0"
    )
    assert ("`a/Chart.lock`. Run `helm dependency update`" in answer["changes"][0]["body"]) is is_named


def test_a_repository_without_pins_is_not_sent_back_to_init(clone, terminal):
    clone.commit({"README": ""})
    terminal.configure(discover=True)
    assert "I found no pins." in terminal("status", "--offline")["message"]
