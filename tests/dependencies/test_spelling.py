"""The text that a bump writes exists upstream, and `status --strict` checks the same text."""

import pytest

from tests.dependencies.support import bumped, release
from tests.sources.registry import ImageRegistry


@pytest.fixture
def action(clone, terminal, upstream):
    def pin(text, *values, **source):
        clone.commit({"pin": text})
        pins = [{"action": "pin", "name": "acme/tool", "value": value} for value in values]
        terminal.configure(
            dependencies={"lib": {"source": {"git": str(upstream.path), **source}, "pins": pins}}
        )

    return pin


@pytest.mark.parametrize(
    ("value", "old", "newest", "new"),
    [
        ("v{major}", "v3", ["v4.0.0"], "v4.0.0"),
        ("v{major}", "v3", ["v4.0.0", "v4"], "v4"),
        ("v{major}", "v3", ["v4"], "v4"),
        ("v{major}.{minor}", "v3.1", ["v4.0.0", "v4"], "v4.0.0"),
        ("v{major}", "v3.1.0", ["v4.0.0", "v4"], "v4.0.0"),
        ("{tag}", "v3.1.0", ["v4.0.0", "v4"], "v4.0.0"),
        ("{tag}", "v3.1.0", ["v4"], None),
        ("{tag}", "v3.1.0", ["20190331160914"], None),
        ("v{version}", "v3.1.0", ["4.0.0"], None),
    ],
)
def test_an_action_gets_a_tag_that_exists(clone, terminal, upstream, action, value, old, newest, new):
    release(upstream, "v3.1.0", "v3.1", "v3")
    release(upstream, *newest)
    action(f"uses: acme/tool@{old}\n", value)

    assert bumped(clone, terminal)[0] == (new and f"uses: acme/tool@{new}\n")


def test_a_tag_and_a_commit_in_one_file_move_together(clone, terminal, upstream, action):
    old, new = release(upstream, "v1.0.0"), release(upstream, "v2.0.0")
    text = "- uses: acme/tool@{0}\n- uses: acme/tool@{1} # {0}\n"
    action(text.format("v1.0.0", old), "{tag}", "{sha} # {tag}")

    assert bumped(clone, terminal)[0] == text.format("v2.0.0", new)


def test_naming_a_floating_tag_keeps_an_exact_pin_exact(clone, terminal, upstream, action):
    release(upstream, "v3.1.0")
    release(upstream, "v4.2.0", "v4")
    action("uses: acme/tool@v3.1.0", "{tag}")

    assert bumped(clone, terminal, "v4")[0] == "uses: acme/tool@v4.2.0"


@pytest.mark.parametrize(("ref", "status"), [("v4", "refused"), ("v4.0.0", "done"), ("v3", "done")])
def test_strict_checks_the_text(terminal, upstream, action, ref, status):
    release(upstream, "v3.1.0", "v3")
    release(upstream, "v4.0.0")
    action(f"uses: acme/tool@{ref}", "v{major}")

    assert terminal("status", "--strict")["status"] == status


@pytest.mark.parametrize(
    ("comment", "moved"),
    [
        ('" # v1.0.0', '" # v2.0.0'),
        ('"  #1.0.0 (stable)', '"  #2.0.0 (stable)'),
        ('" # tag=v1.0.0', '" # tag=v2.0.0'),
        ('" # ratchet:acme/tool@v1.0.0', '" # ratchet:acme/tool@v2.0.0'),
        ('" # pin@v1', '" # pin@v2.0.0'),
        ('" # Tool version 1.0.0.', '" # Tool version 2.0.0.'),
        ('" # needs node 18.2', '" # needs node 18.2'),
    ],
)
def test_a_comment_that_names_the_release_moves(clone, terminal, upstream, action, comment, moved):
    old, new = release(upstream, "v1.0.0", "v1"), release(upstream, "v2.0.0")
    action(f'uses: "acme/tool@{old}{comment}\r\n', "{sha}")

    assert bumped(clone, terminal)[0] == f'uses: "acme/tool@{new}{moved}\r\n'


@pytest.mark.parametrize("value", ["{sha}", "{sha} # {tag}", "{sha} # v{version}"])
def test_a_comment_that_names_another_release_is_a_fault(terminal, upstream, action, value):
    old = release(upstream, "v1.0.0")
    release(upstream, "v2.0.0")
    action(f"uses: acme/tool@{old} # v2.0.0", value)

    answer = terminal("status", "--strict")

    assert answer["status"] == "refused"
    assert "which is `v1.0.0`" in answer["message"]


@pytest.mark.parametrize("value", ["{sha}", "{sha} # {tag}"])
def test_a_moved_tag_is_a_warning_and_no_bump(terminal, upstream, action, value):
    pinned = upstream.commit({"a": ""})
    release(upstream, "v1.1.0")
    action(f"uses: acme/tool@{pinned} # v1.1.0", value)

    answer = terminal("check")

    assert not answer["changes"]
    assert "The tag has moved" in answer["message"]


@pytest.mark.parametrize("source", [{}, {"tag": "load/v{version}"}])
def test_each_pin_keeps_its_tag_prefix(clone, terminal, upstream, action, source):
    for tag in ("save/v1.0.0", "load/v1.5.0", "save/v1.1.0", "load/v2.0.0"):
        release(upstream, tag)
    text = "- uses: acme/tool/save@save/v{}\n- uses: acme/tool/load@load/v{}\n"
    action(text.format("1.0.0", "1.5.0"), "{tag}", **source)

    assert terminal("status", "--strict")["status"] == "done"
    assert bumped(clone, terminal, "save/v1.1.0")[0] == text.format("1.1.0", "1.5.0")
    assert bumped(clone, terminal)[0] == text.format("1.1.0", "2.0.0")


@pytest.mark.parametrize("source", [{}, {"tag": "release/{version}"}, {"branch": "release/{version}"}])
@pytest.mark.parametrize("value", ["{tag}", "release/{version}"])
def test_a_source_follows_versioned_branches(clone, terminal, upstream, source, value):
    for branch in ("main", "release/2.9", "release/2.13", "release/2.14"):
        upstream.commit({"name": branch}, branch=branch)
    clone.commit({"pin": "release/2.13"})
    lib = {"source": {"git": str(upstream.path), **source}, "pins": {"file": "pin", "value": value}}
    terminal.configure(dependencies={"lib": lib})

    assert bumped(clone, terminal)[0] == "release/2.14"


def test_a_tags_revision_moves_with_its_version(clone, terminal, upstream):
    release(upstream, "v2.17.1-1")
    release(upstream, "v2.18.1-2")
    clone.commit({"pin": "v2.17.1-1"})
    lib = {"source": {"git": str(upstream.path)}, "pins": {"file": "pin", "value": "v{version}-1"}}
    terminal.configure(dependencies={"lib": lib})

    assert bumped(clone, terminal)[0] == "v2.18.1-2"


@pytest.mark.parametrize(
    ("words", "new"), [([], "2.2.0"), (["2.2.0+cpu"], "2.2.0"), (["2.3.0"], None), (["2.3.0+cu121"], None)]
)
@pytest.mark.parametrize(
    "pin", [{"requirement": "pin", "package": "torch"}, {"variable": "pin", "name": "V"}]
)
def test_a_local_label_must_exist(clone, terminal, index, pin, words, new):
    index.add("torch", "2.1.0+cpu", "2.2.0+cpu", "2.3.0+cu121")
    lead = "V=" if "variable" in pin else "torch=="
    clone.commit({"pin": f"{lead}2.1.0+cpu"})
    lib = {"source": {"pypi": "torch"}, "pins": pin | {"value": "{version}+cpu"}}
    terminal.configure(dependencies={"lib": lib})

    assert bumped(clone, terminal, *words)[0] == (new and f"{lead}{new}+cpu")


@pytest.mark.parametrize(
    ("value", "typed", "new"),
    [
        ("dev{version}", "dev20230927", "dev20230927"),
        ("dev{version}", "20230927", "dev20230927"),
        ("dev{version}", "2.11.0.dev20260215", None),
        ("dev{date}", "2.11.0.dev20260215", "dev20260215"),
    ],
)
def test_a_nightlys_date(clone, terminal, value, typed, new):
    clone.commit({"pin": "dev20230920"})
    terminal.configure(dependencies={"lib": {"pins": {"file": "pin", "value": value}}})

    text, answer = bumped(clone, terminal, typed)

    assert text == new
    assert new or "dev{date}" in answer["message"]


@pytest.mark.parametrize(("old", "new"), [("dev20260101", "dev20260215"), ("dev20260215", None)])
def test_a_date_alone_follows_the_nightlies(clone, terminal, index, old, new):
    index.add("torch", "2.11.0.dev20260101", "2.11.0.dev20260215", "2.11.0")
    clone.commit({"pin": old})
    lib = {"source": {"pypi": "torch"}, "pins": {"file": "pin", "value": "dev{date}"}}
    terminal.configure(dependencies={"lib": lib})

    assert bumped(clone, terminal)[0] == new


@pytest.fixture
def registry():
    with ImageRegistry() as server:
        yield server


@pytest.fixture
def image(clone, terminal, registry):
    def pin(tag, value):
        name = registry.name
        clone.commit({"pin": f"FROM {name}:{tag}"})
        source = {"image": name} | ({"tag": value} if value != "{version}" else {})
        pins = {"image": "pin", "name": name, "value": value}
        terminal.configure(dependencies={"lib": {"source": source, "pins": pins}})

    return pin


def test_a_rebuilt_tag_gets_its_new_digest(clone, terminal, registry, image):
    registry.add("1.2")
    image(f"1.2@{registry.tags['1.2']}", "{version}")
    assert terminal("check")["status"] == "unchanged"

    registry.add("1.2", created="2024-06-01T12:00:00Z")

    assert "1 behind" in terminal("check")["message"]
    assert clone.read("pin", "relbot/bump-lib").endswith(f":1.2@{registry.tags['1.2']}")


@pytest.mark.parametrize("tags", [["1.2"] * 3, ["1.2-r1", "1.2-r2", "1.2-r3"]], ids=["digest", "revision"])
def test_a_build_that_was_taken_back_is_skipped(clone, terminal, registry, image, tags):
    def build(number):
        registry.add(tags[number], created=f"2024-06-0{number + 1}T12:00:00Z")
        return f"1.2@{registry.tags['1.2']}" if tags[number] == "1.2" else tags[number]

    good, bad = build(0), build(1)
    for text in (good, bad, good):
        image(text, "{version}")
    written, answer = bumped(clone, terminal)
    assert written is None
    assert "rolled back by" in answer["message"]

    mended = build(2)
    assert bumped(clone, terminal)[0].endswith(mended)


@pytest.mark.parametrize(
    ("value", "tags", "new"),
    [
        ("{version}-debian-12-r5", ["1.2-debian-12-r5", "1.2-debian-12-r10"], "1.2-debian-12-r10"),
        ("{version}-r5", ["1.2-r5", "1.2-r6", "1.3-r0", "1.3-r1"], "1.3-r1"),
        ("{version}-r5", ["1.3-r0", "1.3-r1"], "1.3-r1"),
        ("{version}", ["1.2-r5", "1.2-r6"], "1.2-r6"),
        ("{version}-1", ["1.2-1", "1.2-2", "1.3-alpine"], "1.2-2"),
        ("{version}-debian-12", ["1.2-debian-12", "1.2-debian-13"], None),
    ],
)
def test_a_build_revision_counts(clone, terminal, registry, image, value, tags, new):
    registry.add(*tags)
    image(tags[0], value)

    text = bumped(clone, terminal)[0]

    assert (text and text.rpartition(":")[2]) == new


@pytest.mark.parametrize(
    ("held", "floating", "new"), [("4.1.0", "v4.1.0", "v4.0.0"), ("4.0.0", "v4.0.0", "v4.1.0")]
)
def test_a_floating_tag_does_not_bring_in_a_held_release(
    clone, terminal, upstream, action, held, floating, new
):
    for tag in ("v3", "v4.0.0", "v4.1.0"):
        release(upstream, tag)
    upstream.tag("v4", floating)
    action("uses: acme/tool@v3", "v{major}")
    terminal("hold", "lib", held, "-m", "crashes")

    assert f"`{held}` is held" in terminal("bump", "lib", "v4")["message"]
    assert bumped(clone, terminal)[0] == f"uses: acme/tool@{new}"


@pytest.mark.parametrize("values", [["{tag}"], ["v{major}"], ["v{major}", "{tag}"]])
@pytest.mark.parametrize(
    ("words", "new"), [(["4.1.0"], ("v4", "v4.1.0")), ([], ("v5", "v5.0.0"))], ids=["minor", "major"]
)
def test_a_floating_and_an_exact_tag_agree(clone, terminal, upstream, action, values, words, new):
    for tags in (["v4.0.0"], ["v4.1.0", "v4"], ["v5.0.0", "v5"]):
        release(upstream, *tags)
    text = "- uses: acme/tool@{}\n- uses: acme/tool@{}\n"
    action(text.format("v4", "v4.0.0"), *values)

    assert terminal("status", "--strict")["status"] == "done"
    assert bumped(clone, terminal, *words)[0] == text.format(*new)


def test_a_refusal_offers_only_what_the_pin_can_hold(clone, terminal, index):
    index.add("lib", "2.1.0+cpu", "2.2.0+cpu", "2.3.0", "2.3.0+cu121")
    clone.commit({"pin": "lib==2.1.0+cpu"})
    pin = {"requirement": "pin", "package": "lib", "value": "{version}+cpu"}
    terminal.configure(dependencies={"lib": {"source": {"pypi": "lib"}, "pins": pin}})

    message = terminal("bump", "lib", "2.3.0")["message"]

    assert [line for line in message.splitlines() if "relbot bump" in line] == ["relbot bump lib 2.2.0+cpu"]
