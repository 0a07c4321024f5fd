"""Nothing goes down unannounced, and nothing passes for up to date that is not."""

import pytest

from tests.dependencies.support import bumped, release
from tests.harness import Terminal
from tests.standin import Gitlink


def test_an_ancestor_of_the_pin_is_no_upgrade(clone, terminal, upstream):
    release(upstream, "v5.0.0")
    release(upstream, "20190331160914")
    release(upstream, "v4.0.0")
    clone.commit({"pin": "v4.0.0"})
    lib = {"source": {"git": str(upstream.path)}, "pins": {"file": "pin", "value": "{tag}"}}
    terminal.configure(dependencies={"lib": lib})

    assert "1 up to date" in terminal("check")["message"]


@pytest.mark.parametrize(
    ("words", "files", "title"),
    [
        (["1.1"], ("1.1", "1.2"), "Bump lib from 1.0 to 1.1"),
        (["1.1", "--all"], ("1.1", "1.1"), "Bump lib to 1.1 (a downgrade)"),
        (["1.0"], ("1.0", "1.0"), "Downgrade lib to 1.0"),
    ],
)
def test_a_higher_place_stays_unless_asked(clone, terminal, index, words, files, title):
    index.add("lib", "1.0", "1.1", "1.2")
    clone.commit({"low": "1.0", "high": "1.2"})
    terminal.configure(dependencies={"lib": {"source": {"pypi": "lib"}, "pins": {"file": ["low", "high"]}}})

    answer = terminal("bump", "lib", *words)

    assert tuple(clone.read(path, "relbot/bump-lib") for path in ("low", "high")) == files
    assert answer["changes"][0]["title"] == title
    assert ("`high` stays at `1.2`" in answer["message"]) == ("1.2" in files)


@pytest.fixture
def submodule(clone, terminal, upstream):
    def pin(sha, line="", **source):
        gitmodules = f'[submodule "the.lib"]\n\tpath = lib\n\t{line}\n[submodule "other"]\n\tbranch = v1.0\n'
        clone.commit({"lib": Gitlink(sha), ".gitmodules": gitmodules})
        lib = {"source": {"git": str(upstream.path), **source}, "pins": {"submodule": "lib"}}
        terminal.configure(dependencies={"lib": lib})

    return pin


def chosen(clone, terminal):
    return clone.gitlink("lib", "relbot/bump-lib") if terminal("bump", "lib")["changes"] else None


def test_going_back_to_the_tag_is_a_downgrade(terminal, upstream, submodule):
    release(upstream, "v1.0")
    submodule(upstream.commit({"fix": ""}))

    assert terminal("bump", "lib", "1.0")["changes"][0]["title"].startswith("Downgrade lib")


@pytest.mark.parametrize("line", ["branch = 1.x", 'Branch="1.x" ; LTS', "branch = refs/heads/1.x"])
@pytest.mark.parametrize("source", [{}, {"branch": "main"}])
def test_a_submodule_keeps_to_its_declared_branch(clone, terminal, upstream, submodule, line, source):
    pinned = release(upstream, "v1.0")
    patch = release(upstream, "v1.1", branch="1.x")
    release(upstream, "v2.0")
    submodule(pinned, line, **source)

    assert chosen(clone, terminal) == patch


def test_a_dot_is_the_superprojects_branch(clone, terminal, upstream, submodule):
    submodule(upstream.commit({"a": ""}), "branch = .")
    tip = upstream.commit({"b": ""})

    assert chosen(clone, terminal) == tip


@pytest.mark.parametrize("line", ["branch = v1.0", 'branch = "refs/tags/v1.0" # stable'])
@pytest.mark.parametrize("source", [{}, {"branch": "v1.0"}])
def test_a_declared_tag_moves_too(clone, terminal, upstream, submodule, line, source):
    submodule(release(upstream, "v1.0"), line, **source)
    newest = release(upstream, "v1.1")

    assert chosen(clone, terminal) == newest
    assert clone.read(".gitmodules", "relbot/bump-lib") == clone.read(".gitmodules").replace(
        "v1.0", "v1.1", 1
    )


@pytest.mark.parametrize("cause", ["hold", "roll-back"])
def test_a_bad_commit_keeps_out_what_contains_it(clone, terminal, upstream, submodule, cause):
    pinned, good, bad, tip = (upstream.commit({name: ""}) for name in "abcd")
    submodule(pinned, branch="main")
    if cause == "hold":
        terminal("hold", "lib", bad[:9], "-m", "crashes")
        assert terminal("bump", "lib", "--ref", tip)["status"] == "refused"
    else:
        submodule(bad, branch="main")
        submodule(pinned, branch="main")
    assert chosen(clone, terminal) == good

    mended = upstream.commit({"e": ""}, f"Revert\n\nThis reverts commit {bad}.")
    assert chosen(clone, terminal) == mended

    upstream.commit({"f": ""}, f"Reland\n\nThis reverts commit {mended}.")
    assert chosen(clone, terminal) == good


def test_a_yanked_pin_is_not_current(clone, terminal, index):
    index.add("lib", "1.0")
    index.add("lib", "1.1", "1.2", yanked="broken")
    clone.commit({"pin": "1.2"})
    terminal.configure(dependencies={"lib": {"source": {"pypi": "lib"}, "pins": {"file": "pin"}}})

    for command in (["check"], ["status"], ["bump", "lib"]):
        message = terminal(*command)["message"]
        assert "up to date" not in message
        assert "`bump lib 1.0`" in message


@pytest.mark.parametrize("source", ["cu12", "cu13"])
@pytest.mark.parametrize("kind", ["requirement", "file"])
def test_the_reply_names_the_variant_that_holds_the_others_back(clone, terminal, index, source, kind):
    index.add("lib-cu12", "1.0", "1.1")
    index.add("lib-cu13", "1.0")
    variants = {}
    for name in ("cu12", "cu13"):
        clone.commit({name: f"lib-{name}==1.0" if kind == "requirement" else "1.0"})
        variants[name] = {
            "pins": {kind: name} | ({"package": f"lib-{name}"} if kind == "requirement" else {})
        }
        variants[name] |= {} if name == source else {"requires": {"pypi": f"lib-{name}"}}
    terminal.configure(dependencies={"lib": {"source": {"pypi": f"lib-{source}"}, "variants": variants}})

    text, answer = bumped(clone, terminal)

    assert text is None
    assert "`1.1` is held back by `lib (cu13)`: `lib-cu13` has no `1.1`" in answer["message"]


def test_a_default_range_may_be_in_another_schemes_notation(clone, terminal, upstream):
    for tag in ("v1.0.0", "v1.2.0", "v2.0.0"):
        release(upstream, tag)
    clone.commit({"pin": "1.0.0"})
    lib = {"source": {"git": str(upstream.path)}, "pins": {"file": "pin"}}
    terminal.configure(defaults=[{"allowed": "^1"}], dependencies={"lib": lib})

    assert bumped(clone, terminal)[0] == "1.2.0"


def test_a_bump_that_contains_a_commit_held_since_does_not_merge(bot, small, upstream):
    pinned, bad, _ = (upstream.commit({name: ""}) for name in "abc")
    small.commit({"pin": pinned})
    lib = {"source": {"git": str(upstream.path), "branch": "main"}, "pins": {"file": "pin", "value": "{sha}"}}
    bot.configure(shipped=False, dependencies={"lib": lib})
    bot.ask(small.thread(1), "@bot bump lib")
    Terminal(small.path, bot.config_path)("hold", "lib", bad, "-m", "crashes")

    assert "to a version that is held" in bot.ask(small.pulls[0], "@bot merge")
