"""A bump with no configuration takes the line that is meant, and leaves a file that still works."""

import pytest

SUM = "c3" * 32
POETRY = """[tool.poetry.dependencies]
quartz = [
  {{version = "^1.10.2", python = "<3.10"}},
  {{version = "^{}", python = ">=3.10"}},
]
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
