import pytest
from hypothesis import given
from hypothesis import strategies as st

from bot.config import load_repo_config
from bot.core.errors import Invalid
from bot.versions.schemes import LOOSE, PEP440, SCHEMES, SEMVER
from bot.versions.tags import read_tag
from tests.seeded import seeded

ASCENDING = {
    "conda": "0.5a1 0.5 1.1dev1 1.1a1 1.1.0rc1 1.1 1.1.post1 1.10 2024a 2024b 1!0.4",
    "pep440": "1.0.dev1 1.0a 1.0b2 1.0rc1 1.0 1.0+cpu 1.0.post1 1.0.1 1.9 1.10 1!0.1",
    "semver": "1.0.0-1 1.0.0-a 1.0.0-alpha.2 1.0.0-alpha.11 1.0.0-alpha.beta 1.0.0-next 1.0.0 v1.9 1.10.0",
    "loose": "3.5a1 3.5-rc1 3.5 3.5a 3.5c 3.5z 3.5za 3.5.1 3.10-slim 2023-09-01 2023-11-01 2024a 2024b",
}
NUMBERS = st.lists(st.integers(0, 11), min_size=3, max_size=3)
ENDINGS = st.sampled_from(["", "a", "c", "a1", "rc2", "-rc.1", "-1", ".post1", "+cpu", "-slim", ".0"])
VERSIONS = st.builds(lambda numbers, ending: dotted(numbers) + ending, NUMBERS, ENDINGS) | st.text(max_size=5)
every_scheme = pytest.mark.parametrize("scheme", SCHEMES.values(), ids=SCHEMES)


def dotted(numbers):
    return ".".join(map(str, numbers))


@every_scheme
def test_known_order(scheme):
    versions = ASCENDING[scheme.name].split()
    assert sorted(set(versions), key=scheme.order) == versions
    assert all(map(scheme.is_lower, versions, versions[1:]))


@every_scheme
@seeded(60)
@given(st.lists(VERSIONS, min_size=2, max_size=6))
def test_the_order_is_total_and_is_lower_agrees_with_it(scheme, versions):
    ordered = sorted(versions, key=scheme.order)
    for at, low in enumerate(ordered):
        for high in ordered[at:]:
            assert not scheme.is_lower(high, low)
            if scheme.parse(low) is not None:
                assert scheme.is_lower(low, high) != scheme.same(low, high)


@every_scheme
@seeded(40)
@given(NUMBERS, NUMBERS)
def test_plain_versions_and_their_ranges_go_by_their_numbers(scheme, one, other):
    assert scheme.is_lower(dotted(one), dotted(other)) == (one < other)
    for sign, expected in {
        "<": one < other,
        ">=": one >= other,
        "!=": one != other,
        "": one == other,
    }.items():
        assert scheme.satisfies(dotted(one), sign + dotted(other)) == expected


@pytest.mark.parametrize(
    ("scheme", "wanted", "inside", "outside"),
    [
        (LOOSE, ">3.5", "3.5a 3.6", "3.5 3.5a1"),
        (LOOSE, ">=3.5a,<3.5c", "3.5a 3.5b", "3.5 3.5c"),
        (LOOSE, "3.5.*", "3.5 3.5a 3.5.1-slim", "3.6"),
        (LOOSE, "3.5a", "3.5a", "3.5 3.5a0"),
        (LOOSE, "<2024-02-01", "2024-01-15", "2024-02-01 2024-11-01"),
        (PEP440, ">=3.5", "3.5", "3.5a"),
        (SEMVER, "^1.2", "1.2.0 1.9.9", "1.1.9 2.0.0-rc.1 2.0.0"),
        (SEMVER, "^0.2.3", "0.2.4", "0.3.0"),
        (SEMVER, "~1.2.3", "1.2.9", "1.3.0"),
        (SEMVER, "~=1.2", "1.9.0", "2.0.0"),
        (SEMVER, ">= 1.0.0 <2.0.0", "1.0.0", "1.0.0-1 2.0.0-next.1"),
        (SEMVER, "1.x || >=3, <=3.1", "1.4.0 3.1.9", "2.0.0 3.2.0"),
        (SEMVER, "1.2.3 - 1.4", "1.2.3 1.4.7", "1.5.0"),
        (SEMVER, "*", "0.0.1", "main"),
    ],
)
def test_ranges(scheme, wanted, inside, outside):
    assert [
        each for each in f"{inside} {outside}".split() if scheme.satisfies(each, wanted)
    ] == inside.split()


@every_scheme
@pytest.mark.parametrize("text", ["latest", "<", ">=1 oops", "1.0 ||"])
def test_what_is_no_range(scheme, text):
    assert not scheme.is_range(text)


@pytest.mark.parametrize(
    ("scheme", "tag", "version", "prerelease"),
    [
        (LOOSE, "3.5a", "3.5a", False),
        (LOOSE, "3.1c", "3.1c", False),
        (LOOSE, "v3.5a1", "3.5a1", True),
        (PEP440, "3.5a", "3.5a", True),
        (SEMVER, "v1.0.0-1", "1.0.0-1", True),
        (SEMVER, "v1.0.0-next.3", "1.0.0-next.3", True),
    ],
)
def test_tags_are_read_by_the_scheme(scheme, tag, version, prerelease):
    read = read_tag(tag, None, scheme)
    assert (read.version, read.prerelease) == (version, prerelease)


def dependency(keys):
    return load_repo_config(f"dependencies: {{a: {{pins: {{file: a}}, {keys}}}}}".encode()).dependencies["a"]


def test_a_dependency_has_its_sources_scheme_unless_it_names_one():
    assert dependency("").scheme is LOOSE
    assert dependency("source: {pypi: a}").scheme is PEP440
    assert dependency("source: {image: a}, scheme: semver, allowed: ^1").source.scheme is SEMVER


@pytest.mark.parametrize(
    ("keys", "said"), [("scheme: calver", "`pep440`, `semver` or `loose`"), ("allowed: ^1", "specifier")]
)
def test_mistakes(keys, said):
    with pytest.raises(Invalid, match=said):
        dependency(keys)


@pytest.mark.parametrize(
    ("keys", "pinned", "chosen"),
    [
        ({}, "3.5a", None),
        ({}, "3.5", "3.5a"),
        ({"allowed": "<3.5a"}, "3.4", "3.5"),
        ({"scheme": "pep440"}, "3.4", "3.5"),
    ],
)
def test_a_bump_follows_the_scheme(clone, terminal, keys, pinned, chosen):
    for tag in ("3.4", "3.5", "3.5a"):
        clone.tag(tag, clone.commit({"pin": pinned, "release": tag}))
    terminal.configure(
        dependencies={"a": {"source": {"git": str(clone.path)}, "pins": {"file": "pin"}, **keys}}
    )

    changes = terminal("bump", "a")["changes"]

    assert (clone.read("pin", "relbot/bump-a") if changes else None) == chosen
