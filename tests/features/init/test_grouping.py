import pytest
import yaml

from bot.features.init.draft import draft
from bot.git import Clone
from bot.pins.shapes import git_url, shape_of
from tests.loopback import LoopbackServer
from tests.standin.gitrepo import Gitlink, GitRepo


def dependencies(drafted):
    return yaml.safe_load(drafted.text)["dependencies"]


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

    def variant(name):
        package = f"nvidia-nccl-{name}"
        pins = [{"file": f".ci/pins/nccl-{name}.txt", "value": "{tag}"}]
        return {
            "requires": [{"pypi": package}],
            "pins": [*pins, {"requirement": "matrix.py", "package": package}],
        }

    assert dependencies(scan(files)) == {
        "nccl": {
            "source": {"git": str(upstream.path), "tag": "v{version}-{*}"},
            "pins": [{"submodule": "third_party/nccl"}],
            "variants": {"cu12": variant("cu12"), "cu13": variant("cu13")},
        }
    }


def test_with_no_origin_a_relative_submodule_lies_beside_the_clone(scan, upstream):
    drafted = scan(submodule("nccl", "../nccl.git", upstream.commit({"a": "1"})))
    assert dependencies(drafted)["nccl"]["source"] == {"git": str(upstream.path), "branch": "main"}


def test_repeats_join_only_at_a_pinned_version(scan):
    drafted = scan(
        {
            "requirements.txt": "gizmo==1.0\n",
            "a.sh": "pip install Gizmo==1.1\n",
            "matrix.py": 'PACKAGES = ["gizmo==1.0"]\n',
            "old.py": 'LAST_WITH_PYTHON2 = "gizmo==0.1"\n',
            "Dockerfile": "ARG GIZMO_VERSION=1.0\n",
        }
    )
    assert dependencies(drafted)["gizmo"]["pins"] == [
        {"requirement": ["a.sh", "matrix.py", "requirements.txt"], "package": "gizmo"},
        {"variable": "Dockerfile", "name": "GIZMO_VERSION"},
    ]
    assert "Pinned at 1.0 and 1.1" in drafted.text
    assert drafted.unplaced == []


def test_namesakes_stay_apart_and_image_flavours_are_variants(scan):
    found = dependencies(
        scan({"requirements.txt": "redis==5.0\n", "Dockerfile": "FROM redis:7-a\nFROM redis:7-b\n"})
    )
    assert found["redis"]["source"] == {"pypi": "redis"}
    assert found["redis-image"]["source"] == {"image": "redis", "tag": "{version}-{*}"}
    assert found["redis-image"]["variants"]["b"] == {
        "requires": [{"image": "redis", "tag": "{version}-b"}],
        "pins": [{"image": "Dockerfile", "name": "redis", "value": "{version}-b"}],
    }


def test_a_pin_files_source_is_guessed_from_the_script_that_clones_it(scan):
    drafted = scan(
        {"ci_commit_pins/vision.txt": "a1" * 20, "ci.sh": "git clone https://github.com/acme/vision.git\n"}
    )
    assert dependencies(drafted)["vision"]["source"] == {"git": "https://github.com/acme/vision"}
    assert "is a guess" in drafted.text
    assert "was not asked" in drafted.text


@pytest.mark.parametrize(
    ("tags", "extra", "followed"),
    [
        (["release-1.0", "release-1.1", "nightly"], "", {"tag": "release-{version}"}),
        (["release-1.0", "v1.1"], "", {}),
        (["v1.0"], "\tbranch = main\n", {"branch": "main"}),
        ([], "", {"branch": "main"}),
    ],
)
def test_a_submodule_past_its_tags(scan, upstream, tags, extra, followed):
    upstream.commit({"a": "1"})
    for tag in tags:
        upstream.tag(tag)
    files = submodule("nccl", "../nccl.git", upstream.commit({"a": "2"}), extra)
    drafted = scan(files, origin=str(upstream.path.with_name("origin.git")))
    assert dependencies(drafted)["nccl"]["source"] == {"git": str(upstream.path), **followed}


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


def test_an_upstream_that_is_down_leaves_a_comment_or_the_checkouts_own_tags(tmp_path):
    project = GitRepo(tmp_path / "project", bare=False)
    checkout = GitRepo(tmp_path / "checkout", bare=False)
    commit = checkout.commit({"a": "1"})
    checkout.tag("boost-1.84.0")
    with LoopbackServer() as server:
        server.down = True
        project.commit(submodule("boost", f"{server.root}/boost.git", commit))
        assert "was not asked" in draft(Clone(project.path), offline=True).text
        assert server.requests == []
        assert "could not be reached" in draft(Clone(project.path), offline=False).text
        checkout.path.replace(project.path / "boost")
        source = dependencies(draft(Clone(project.path), offline=False))["boost"]["source"]
        assert source == {"git": f"{server.root}/boost.git", "tag": "boost-{version}"}
