"""Bumps on a clone: no token, no GitHub."""

import re
from hashlib import sha256

import pytest

from tests.sources.registry import ImageRegistry
from tests.standin import Executable, Gitlink, GitRepo, Symlink

NCCL_PINS = [{"submodule": "third_party/nccl"}, {"file": "nccl.txt"}]


@pytest.fixture(scope="module")
def upstream(tmp_path_factory):
    repo = GitRepo(tmp_path_factory.mktemp("upstream") / "nccl.git")
    for tag in ["v2.5.6-1", "v2.5.6-2", "v2.9.9-1", "v2.10.3-1", "v2.17.1-1", "v2.18.0-rc1", "nccl4py-v9.0"]:
        repo.tag(tag, repo.commit({"version": tag}, f"Release {tag}"), annotated=tag != "v2.10.3-1")
        if tag == "v2.17.1-1":
            repo.fix = repo.commit({"socket.c": "shutdown\n"}, "Fix a hang")
    repo.forked = repo.commit({"evil.c": "x\n"}, "From a fork", branch="fork", parents=[repo.fix])
    repo.git("update-ref", "refs/pull/1/head", repo.forked)
    repo.delete_branch("fork")
    return repo


@pytest.fixture
def nccl(clone, terminal, upstream):
    """Pins 2.9.9, and returns a function that configures it."""
    clone.commit({"third_party/nccl": Gitlink(upstream.sha("v2.9.9-1")), "nccl.txt": "2.9.9\n"}, "Start")

    def configure(tag="v{version}-{*}", **keys):
        source = {"git": str(upstream.path), "tag": tag}
        terminal.configure(dependencies={"nccl": {"source": source, "pins": NCCL_PINS} | keys})

    configure()
    return configure


@pytest.fixture
def pinning(clone, terminal):
    def configure(files, **dependencies):
        clone.commit(files, "Start")
        terminal.configure(dependencies=dependencies)

    return configure


def change_of(answer):
    assert answer["status"] == "done", answer["message"]
    (change,) = answer["changes"]
    return change


@pytest.mark.parametrize(
    ("template", "typed", "tag", "title"),
    [
        ("v{version}-{*}", ["v2.17.1"], "v2.17.1-1", "Bump nccl submodule from 2.9.9 to 2.17.1"),
        ("v{version}-{*}", ["v2.17.1-1"], "v2.17.1-1", "Bump nccl submodule from 2.9.9 to 2.17.1"),
        (None, ["2.10.3"], "v2.10.3-1", "Bump nccl submodule from 2.9.9 to 2.10.3"),
        ("v{version}-{*}", [], "v2.17.1-1", "Bump nccl submodule from 2.9.9 to 2.17.1"),
        ("v{version}-{*}", ["2.5.6"], "v2.5.6-2", "Downgrade nccl submodule from 2.9.9 to 2.5.6"),
        ("v{version}-{*}", ["v2.5.6-1"], "v2.5.6-1", "Downgrade nccl submodule from 2.9.9 to 2.5.6"),
    ],
)
def test_a_version_finds_its_tags_commit(terminal, clone, upstream, nccl, template, typed, tag, title):
    nccl(template)
    change = change_of(terminal("bump", "nccl", *typed))

    assert change["title"] == title
    assert clone.gitlink("third_party/nccl", "relbot/bump-nccl") == upstream.sha(tag)


def test_the_branch_stands_for_the_open_pull(terminal, clone, nccl):
    main = clone.sha("main")
    assert terminal("bump", "nccl", "2.9.9")["status"] == "unchanged"
    assert terminal("bump", "nccl", "2.10.3", "--dry-run")["status"] == "planned"
    assert clone.branches() == {"main": main}

    change_of(terminal("bump", "nccl", "2.10.3"))
    assert terminal("bump", "nccl", "2.10.3")["status"] == "unchanged"
    replaced = change_of(terminal("bump", "nccl", "2.17.1"))
    assert clone.branches() == {"main": main, "relbot/bump-nccl": replaced["commit"]}

    theirs = clone.commit({"more": "work\n"}, "Adapt", branch="relbot/bump-nccl")
    assert terminal("bump", "nccl", "2.10.3")["status"] == "refused"
    assert "left it alone" in terminal("bump", "nccl", "2.17.1")["message"]
    assert clone.sha("relbot/bump-nccl") == theirs


def test_ref_pins_a_patched_commit_that_upstream_holds(terminal, clone, upstream, nccl):
    change = change_of(terminal("bump", "nccl", "2.17.1", "--ref", upstream.fix[:8]))
    assert clone.gitlink("third_party/nccl", change["commit"]) == upstream.fix
    assert clone.read("nccl.txt", change["commit"]) == "2.17.1\n"
    assert change["title"].endswith(f"to 2.17.1+{upstream.fix[:7]}")

    older = terminal("bump", "nccl", "2.17.1", "--ref", "v2.10.3-1", "--dry-run")
    assert "does not descend from the tag `v2.17.1-1`" in older["message"]
    assert "does not descend" not in change["body"]
    assert (
        "relbot bump nccl --ref main\nrelbot bump nccl 2.17.1\n"
        in terminal("bump", "nccl", "main")["message"]
    )
    assert "on no branch or tag" in terminal("bump", "nccl", "--ref", upstream.forked)["message"]
    assert terminal("bump", "nccl", "--ref=--upload-pack=x")["status"] == "invalid"

    clone.commit({"tag.txt": "v2.9.9-1\n"}, "Pin the tag")
    nccl(pins=[*NCCL_PINS, {"file": "tag.txt", "value": "{tag}"}])
    refusal = terminal("bump", "nccl", "2.17.1", "--ref", upstream.fix)
    assert (refusal["status"], "`tag.txt` pins a tag" in refusal["message"]) == ("refused", True)


def test_a_branch_source_follows_its_tip(terminal, clone, upstream, nccl):
    nccl(source={"git": str(upstream.path), "branch": "main"}, pins=NCCL_PINS[:1])
    change = change_of(terminal("bump", "nccl"))

    assert clone.gitlink("third_party/nccl", change["commit"]) == upstream.sha("main")
    assert change_of(terminal("bump", "nccl", "main"))["title"] == change["title"]


def test_variants_move_alone_together_or_not_at_all(terminal, clone, index, pinning):
    def variant(cuda, **keys):
        package = f"nccl-{cuda}"
        return {
            "requires": [{"pypi": package}],
            "pins": [{"requirement": "r.txt", "package": package}],
        } | keys

    index.add("nccl", "2.27.3", "2.27.5", "2.27.7", "2.28.3", "2.29.1")
    index.add("nccl-cu12", "2.27.3", "2.27.5", "2.27.7", "2.29.1")
    index.add("nccl-cu13", "2.27.7", "2.28.3")
    index.add("nccl-cu13", "2.29.1", yanked="breaks H100")
    variants = {"cu11": variant("cu11", frozen="too old"), "cu12": variant("cu12"), "cu13": variant("cu13")}
    pinning(
        {"r.txt": "nccl-cu11==2.21.5\nnccl-cu12==2.27.3\nnccl-cu13==2.27.7\n"},
        nccl={"source": {"pypi": "nccl"}, "variants": variants},
    )

    missing = terminal("bump", "nccl", "2.27.5")["message"]
    assert "`cu13`: `nccl-cu13` has no `2.27.5`. The nearest is `2.27.7`." in missing
    assert "relbot bump nccl 2.27.7\nrelbot bump nccl 2.27.5 --variant cu12\n" in missing
    assert "was yanked: breaks H100" in terminal("bump", "nccl", "2.29.1")["message"]
    assert "frozen: too old" in terminal("bump", "nccl", "2.27.5", "--variant", "cu11")["message"]
    assert "Did you mean `cu12`?" in terminal("bump", "nccl", "2.27.5", "--variant", "cuda12")["message"]
    assert list(clone.branches()) == ["main"]

    change_of(terminal("bump", "nccl", "2.27.5", "--variant", "cu12"))
    both = change_of(terminal("bump", "nccl", "2.28.3", "--variant", "CU13"))
    assert clone.read("r.txt", both["commit"]) == "nccl-cu11==2.21.5\nnccl-cu12==2.27.5\nnccl-cu13==2.28.3\n"
    assert terminal("bump", "nccl", "2.27.5", "--variant", "cu12")["status"] == "unchanged"

    newest = change_of(terminal("bump", "nccl"))
    assert (
        clone.read("r.txt", newest["commit"]) == "nccl-cu11==2.21.5\nnccl-cu12==2.27.7\nnccl-cu13==2.27.7\n"
    )


def test_drift_is_mended_and_what_no_pin_covers_is_pointed_out(terminal, clone, pinning):
    script = Executable("# keep foo at 1.0 on ARM\npip install foo==1.0 bar==1.0 foo-x==11.0\n")
    pinning(
        {"a/run.sh": script, "b.txt": "foo==1.1\n"},
        foo={"pins": [{"requirement": ["**/*", "typo.txt"], "package": "foo"}]},
    )
    change = change_of(terminal("bump", "foo", "2.0"))

    assert "`a/run.sh` had `1.0` and `b.txt` had `1.1`" in change["body"]
    assert "`a/run.sh:1` still says `1.0`" in change["body"]
    assert "lists `typo.txt`, and matches nothing there" in change["body"]
    assert "not verified" in change["body"]
    assert clone.git("ls-tree", change["commit"], "a/run.sh").startswith("100755")


def test_different_versions_in_one_file_need_settling(terminal, clone, pinning):
    pinning({"r.txt": "foo==1.0\nfoo==1.5\n"}, foo={"pins": [{"requirement": "r.txt", "package": "foo"}]})

    refusal = terminal("bump", "foo", "2.0")["message"]
    assert "- `r.txt:1`: `foo==1.0`\n- `r.txt:2`: `foo==1.5`" in refusal
    assert "They hold `1.0` and `1.5`" in terminal("bump", "foo", "2.0", "--from", "1.2")["message"]
    for options, expected in [
        (["--from", "1.5"], "foo==1.0\nfoo==2.0\n"),
        (["--all"], "foo==2.0\nfoo==2.0\n"),
    ]:
        assert clone.read("r.txt", change_of(terminal("bump", "foo", "2.0", *options))["commit"]) == expected


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (None, "There is no such file"),
        ("foo>=1.0\n", "regex"),
        (Symlink("good.txt"), "is a symlink"),
        (b"foo==1.0\n" + b" " * 21 * 2**20, "over 20 MB"),
        ("foo==1.0 --hash=sha256:" + "a" * 64 + "\n", "hashes are not known"),
    ],
    ids=["missing", "range", "symlink", "huge", "hashed"],
)
def test_one_bad_pin_stops_them_all(terminal, clone, pinning, content, cause):
    pins = [{"requirement": path, "package": "foo"} for path in ("good.txt", "bad.txt")]
    pinning({"good.txt": "foo==1.0\n", "bad.txt": content}, foo={"pins": pins})
    answer = terminal("bump", "foo", "1.1")

    assert (answer["status"], list(clone.branches())) == ("refused", ["main"])
    assert cause in answer["message"]


def test_a_frozen_variant_is_not_dragged_along_by_an_overlapping_pin(terminal, pinning):
    pins = [{"file": "V"}]
    pinning({"V": "1.0"}, foo={"variants": {"old": {"frozen": True, "pins": pins}, "new": {"pins": pins}}})

    assert "would also move `foo (old)`" in terminal("bump", "foo", "2.0")["message"]


def test_a_commit_and_an_opaque_value_move_in_one_pull(terminal, clone, pinning):
    sha = "5e6f7a8" + "0" * 33
    pinning(
        {
            "a.go": 'img = "acme/envs:cuda-11.1-gpu-1a2b3c4"\n',
            "b.yaml": "cpu: acme/envs:cpu-1a2b3c4\nami: ami-0old\n",
        },
        envs={"pins": [{"image": "*", "name": "acme/envs", "value": "{*}-{short_sha}"}]},
        ami={"pins": [{"key": "b.yaml", "at": "ami"}]},
    )
    change = change_of(terminal("bump", f"envs={sha}", "ami=ami-0abc"))

    assert change["branch"] == "relbot/bump-ami-envs"
    assert clone.read("a.go", change["commit"]) == 'img = "acme/envs:cuda-11.1-gpu-5e6f7a8"\n'
    assert clone.read("b.yaml", change["commit"]) == "cpu: acme/envs:cpu-5e6f7a8\nami: ami-0abc\n"
    assert (
        "already being changed in the branch `relbot/bump-ami-envs`"
        in terminal("bump", "ami", "x")["message"]
    )


def test_an_archives_checksum_is_refreshed_or_the_bump_refused(terminal, clone, index, pinning):
    url = index.serve_file("/zlib-1.3.tar.gz", b"new").replace("1.3", "{version}")
    workspace = (
        'http_archive(\n    name = "zlib",\n    sha256 = "{}",\n    url = "https://x/zlib-{}.tar.gz",\n)\n'
    )
    version = {"regex": "WORKSPACE", "pattern": r"zlib-(?P<value>[\d.]+)\.tar"}
    checksum = {"regex": "WORKSPACE", "pattern": r'sha256 = "(?P<value>\w+)', "value": "{sha256}", "of": url}
    pinning({"WORKSPACE": workspace.format("a" * 64, "1.2")}, zlib={"pins": [version]})
    assert "The checksum at `WORKSPACE:3`" in terminal("bump", "zlib", "1.3")["message"]

    terminal.configure(dependencies={"zlib": {"pins": [version, checksum]}})
    change = change_of(terminal("bump", "zlib", "1.3"))
    assert clone.read("WORKSPACE", change["commit"]) == workspace.format(sha256(b"new").hexdigest(), "1.3")


def test_hashes_and_digests_travel_with_their_version(terminal, clone, index, pinning):
    index.add("foo", "1.0", "1.1")
    with ImageRegistry() as registry:
        registry.add("3.1", "3.1-slim", "3.2", "3.2-slim", "3.3")
        image = {"image": "Dockerfile", "name": registry.name, "value": "{version}-slim"}
        pinning(
            {
                "r.txt": f"foo==1.0 \\\n    --hash=sha256:{'a' * 64}\n",
                "Dockerfile": f"FROM {registry.name}:3.1-slim@{registry.tags['3.1-slim']}\n",
            },
            foo={"source": {"pypi": "foo"}, "pins": [{"requirement": "r.txt", "package": "foo"}]},
            base={"source": {"image": registry.name}, "pins": [image]},
        )
        assert "has no `3.3-slim`" in terminal("bump", "base", "3.3")["message"]
        commit = change_of(terminal("bump", "foo", "base"))["commit"]

    assert clone.read("Dockerfile", commit) == f"FROM {registry.name}:3.2-slim@{registry.tags['3.2-slim']}\n"
    assert sorted(re.findall(r"--hash=(\S+)", clone.read("r.txt", commit))) == sorted(
        index.hashes("foo", "1.1")
    )


def test_a_source_that_is_down_is_a_failure_and_a_limit_is_a_refusal(terminal, index, pinning):
    index.add("foo", "1.0", "2.0")
    pinning({"V": "1.0\n"}, foo={"source": {"pypi": "foo"}, "allowed": "<2", "pins": [{"file": "V"}]})
    assert terminal("bump", "foo", "2.0")["status"] == "refused"
    assert "`2.0` is outside `allowed`" in terminal("bump", "foo")["message"]

    index.down = True
    assert terminal("bump", "foo")["status"] == "failed"


@pytest.mark.parametrize("typed", ["foo@1.1", "foo = 1.1", "foo to 1.1.", "foo latest"])
def test_a_version_may_be_typed_as_in_other_tools(terminal, index, pinning, typed):
    index.add("foo", "1.1")
    pinning({"V": "1.0\n"}, foo={"source": {"pypi": "foo"}, "pins": [{"file": "V"}]})

    assert terminal("bump", *typed.split(), "--dry-run")["changes"][0]["title"] == "Bump foo from 1.0 to 1.1"


def test_what_an_index_spells_otherwise_or_lacks(terminal, index, pinning):
    index.add("foo", "1.0", "2.0")
    foo = {"source": {"pypi": "foo"}, "allowed": "<2", "pins": [{"file": "V"}]}
    pinning({"V": "1.0.0\n"}, foo=foo, typo=foo | {"source": {"pypi": "fooo"}})

    assert terminal("bump", "foo", "1.0.0")["status"] == "unchanged"
    assert terminal("bump", "typo", "1.1")["status"] == "refused"
    assert "relbot bump" not in terminal("bump", "foo", "1.5")["message"]  # one is pinned, one not allowed


def test_shared_pins_are_offered_only_along_with_a_variant(terminal, index, pinning):
    index.add("foo", "1.0", "1.1", "1.2")
    index.add("foo-a", "1.0", "1.1")
    index.add("foo-b", "1.0")
    variants = {name: {"requires": {"pypi": f"foo-{name}"}, "pins": {"file": name}} for name in "ab"}
    foo = {"source": {"pypi": "foo"}, "pins": {"file": "V"}, "variants": variants}
    pinning(dict.fromkeys("Vab", "1.0"), foo=foo)

    assert (
        "text\nrelbot bump foo 1.1 --variant a --variant default\n`"
        in terminal("bump", "foo", "1.1")["message"]
    )
    assert "relbot bump" not in terminal("bump", "foo", "1.2")["message"]


def test_a_bump_says_what_it_could_not_see_or_write(terminal, clone, index, pinning):
    index.add("foo", "1.1")
    pinning({"V": "1.0"}, foo={"source": {"pypi": "foo"}, "pins": [{"file": "V"}]})
    (clone.path / "shallow").write_text(clone.sha("main") + "\n")

    assert "This clone is shallow" in terminal("bump", "foo", "--dry-run")["message"]
    named = terminal("bump", "foo", "1.1", "--ref", "a" * 40, "--dry-run")["message"]
    assert "is written nowhere" in named
    assert "shallow" not in named


@pytest.mark.parametrize(("pins", "version"), [(NCCL_PINS, ["2.17.1"]), (NCCL_PINS[:1], [])])
@pytest.mark.parametrize("was_patched", [False, True])
def test_a_re_land_by_ref_links_its_revert(terminal, clone, upstream, nccl, pins, version, was_patched):
    nccl(pins=pins)
    bad = upstream.fix if was_patched else upstream.sha("v2.17.1-1")
    clone.commit({"third_party/nccl": Gitlink(bad), "nccl.txt": "2.17.1\n"}, "Bump (#2)")
    back = {"third_party/nccl": Gitlink(upstream.sha("v2.9.9-1")), "nccl.txt": "2.9.9\n"}
    clone.commit(back, 'Revert "Bump (#2)" (#3)')

    change = change_of(terminal("bump", "nccl", *version, "--ref", upstream.fix))

    assert change["title"].startswith("Reland: ")
    assert "rolled back by #3" in change["body"]
