"""Which mentions are one dependency, and how a declared dependency joins a found one."""

import pytest

from bot.discovery import scanning
from bot.pins import describe
from bot.pins.shapes import git_url, shape_of
from tests.standin.gitrepo import Gitlink, GitRepo


def places(dependency):
    return {name: list(map(describe, each.pins)) for name, each in dependency.all_variants.items()}


def said(source):
    return source.model_dump()


def submodule(path, url, commit, extra=""):
    return {".gitmodules": f'[submodule "x"]\n\tpath = {path}\n\turl = {url}\n{extra}', path: Gitlink(commit)}


@pytest.fixture
def upstream(tmp_path):
    return GitRepo(tmp_path / "nccl.git")


def test_a_submodule_pin_files_and_wheels_become_one_dependency_with_variants(scan, upstream):
    commit = upstream.commit({"a": "1"})
    upstream.tag("v2.27.7-1", annotated=True)
    files = {
        **submodule("third_party/nccl", upstream.path, commit),
        ".ci/pins/nccl-cu12.txt": "v2.27.5-1\n",
        ".ci/pins/nccl-cu13.txt": "v2.27.7-1\n",
        "matrix.py": 'A = "nvidia-nccl-cu12==2.27.5"\nB = "nvidia-nccl-cu13==2.27.7"\n',
    }
    [(name, nccl)] = scan(files).dependencies.items()

    def variant(name):
        return [
            f'{{file: .ci/pins/nccl-{name}.txt, value: "{{tag}}"}}',
            f"{{requirement: matrix.py, package: nvidia-nccl-{name}}}",
        ]

    assert (name, said(nccl.source)) == ("nccl", {"git": str(upstream.path), "tag": "v{version}-{*}"})
    assert places(nccl) == {
        "default": ["{submodule: third_party/nccl}"],
        "cu12": variant("cu12"),
        "cu13": variant("cu13"),
    }
    assert list(map(said, nccl.variants["cu12"].requires)) == [{"pypi": "nvidia-nccl-cu12"}]


def test_with_no_origin_a_relative_submodule_lies_beside_the_clone(scan, upstream):
    inventory = scan(submodule("nccl", "../nccl.git", upstream.commit({"a": "1"})))
    assert said(inventory.dependencies["nccl"].source) == {"git": str(upstream.path)}


def test_the_service_takes_no_source_but_https_from_a_repositorys_files(scan, upstream):
    files = submodule("nccl", upstream.path, upstream.commit({"a": "1"}))
    inventory = scan({**files, "Dockerfile": "FROM localhost:5000/a:1.0\n"}, trusted=False)
    assert inventory.dependencies == {}
    assert [each.why for each in inventory.unplaced] == ["its source is not `https://`"] * 2


def test_repeats_join_only_at_a_pinned_version(scan):
    inventory = scan(
        {
            "requirements.txt": "gizmo==1.0\n",
            "a.sh": "pip install Gizmo==1.1\n",
            "matrix.py": 'PACKAGES = ["gizmo==1.0"]\n',
            "old.py": 'LAST_WITH_PYTHON2 = "gizmo==0.1"\n',
            "Dockerfile": "ARG GIZMO_VERSION=1.0\n",
        }
    )
    assert places(inventory.dependencies["gizmo"])["default"] == [
        "{requirement: [a.sh, matrix.py, requirements.txt], package: gizmo}",
        "{variable: Dockerfile, name: GIZMO_VERSION}",
    ]
    assert [str(each.location) for each in inventory.unplaced] == ["old.py:1"]


def test_namesakes_stay_apart_and_image_flavours_are_variants(scan):
    files = {"requirements.txt": "redis==5.0\n", "Dockerfile": "FROM redis:7-a\nFROM redis:7-b\n"}
    found = scan(files).dependencies
    assert said(found["redis"].source) == {"pypi": "redis"}
    assert said(found["redis-image"].source) == {"image": "redis", "tag": "{version}-{*}"}
    assert said(found["redis-image"].variants["b"].requires[0]) == {"image": "redis", "tag": "{version}-b"}
    assert places(found["redis-image"])["b"] == ['{image: Dockerfile, name: redis, value: "{version}-b"}']


def test_a_pin_files_source_is_guessed_from_the_script_that_clones_it(scan):
    files = {
        "ci_commit_pins/vision.txt": "a1" * 20,
        "ci.sh": "git clone https://github.com/acme/vision.git\n",
    }
    assert said(scan(files).dependencies["vision"].source) == {"git": "https://github.com/acme/vision"}


def test_a_declared_dependency_extends_and_overrides_the_found_one(scan):
    files = {"requirements.txt": "Py_Gizmo==1.0\n", "ci.yml": "- uses: acme/cache@v1\n", "g.ini": "g = 1.0\n"}
    config = """dependencies:
      py_gizmo: {allowed: "<2", source: {pypi: other}, pins: {variable: g.ini, name: g}}
      saver: {pins: {action: "*.yml", name: acme/cache, value: "v{major}"}}
    """
    found = scan(files, config=config).dependencies
    assert list(found) == ["py_gizmo", "saver"]
    assert (found["py_gizmo"].allowed, said(found["py_gizmo"].source)) == ("<2", {"pypi": "other"})
    assert [pin.paths for pin in found["py_gizmo"].pins] == [("g.ini",), ("requirements.txt",)]
    assert [pin.paths for pin in found["saver"].pins] == [("*.yml",)]
    assert said(found["saver"].source) == {"git": "https://github.com/acme/cache"}


def test_a_second_scan_reads_only_what_changed_and_a_damaged_cache_is_ignored(scan, monkeypatch, tmp_path):
    scan({"requirements.txt": "a==1.0\n", "ci.sh": "pip install b==1.0\n"})
    read, scan_file = [], scanning.scan_file
    monkeypatch.setattr(
        scanning, "scan_file", lambda path, *rest: read.append(path) or scan_file(path, *rest)
    )
    assert list(scan({"ci.sh": "pip install c==1.0\n"}).dependencies) == ["a", "c"]
    assert read == ["ci.sh"]
    next((tmp_path / "data/scans").iterdir()).write_text('{"seen": 3')
    assert list(scan({"x.c": ""}).dependencies) == ["a", "c"]


@pytest.mark.parametrize(
    ("written", "url"),
    [
        ("git@github.com:acme/a.git", "https://github.com/acme/a"),
        ("ssh://git@forge.test:2222/acme/a.git", "https://forge.test/acme/a.git"),
        ("https://me:token@forge.test:8443/a/", "https://forge.test:8443/a"),
        ("/srv/a.git", "/srv/a.git"),
    ],
)
def test_urls_become_https_without_a_login(written, url):
    assert git_url(written) == url


@pytest.mark.parametrize(
    ("tag", "shape"),
    [
        ("v2.17.1-1", ("v{version}-{*}", "2.17.1")),
        ("boost-1.84.0", ("boost-{version}", "1.84.0")),
        ("n4.4", ("n{version}", "4.4")),
        ("1.0rc1", ("{version}", "1.0rc1")),
        ("main", None),
        ("abc1234", None),
    ],
)
def test_tag_shapes(tag, shape):
    assert shape_of(tag) == shape
