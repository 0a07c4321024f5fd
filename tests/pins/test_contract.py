"""What holds for every kind of pin."""

import codecs

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from bot.core.errors import Refused
from bot.pins import MAX_FILE_BYTES, find, parse_pin, rewrite, why_no_match
from bot.pins.formats import KINDS
from tests.pins.support import NEW_SHA, SHA, bump, matches

# § marks the value, and ¶ a place where any comment may stand.
SAMPLES = [
    ({"submodule": "third_party/gizmo"}, "§"),
    ({"file": "gizmo.txt"}, "\n  §\t\n"),
    ({"requirement": "r.txt", "package": "gizmo"}, "# ¶\nother==1.0\nGizmo[gpu] == § ; os_name=='nt'  # ¶\n"),
    ({"range": "r.txt", "package": "gizmo"}, "# ¶\nother>=1.0\nGizmo[gpu] <9999, >= §  # ¶\n"),
    ({"poetry": "pyproject.toml", "package": "gizmo"}, '# ¶\n[tool.poetry.dependencies]\ngizmo = "^§"\n'),
    ({"conda": "env.yml", "package": "gizmo"}, "# ¶\ndependencies:\n- other=1.0\n- gizmo=§  # ¶\n"),
    ({"pixi": "pixi.toml", "package": "gizmo"}, '# ¶\n[dependencies]\ngizmo = "==§"\n'),
    ({"npm": "package.json", "package": "gizmo"}, '{"name": "¶",\n"dependencies": {"gizmo": "^§"}}\n'),
    ({"go": "go.mod", "package": "gizmo"}, "// ¶\nrequire (\n\tgizmo v§ // ¶\n)\n"),
    ({"cargo": "Cargo.toml", "package": "gizmo"}, '# ¶\n[dependencies]\ngizmo = "§"\n'),
    ({"lock": "requirements.txt", "package": "gizmo"}, "# ¶\nother==1.0\ngizmo==§\n    # via other\n"),
    ({"variable": "Dockerfile", "name": "GIZMO"}, '# ¶\nARG NOT_GIZMO=1.0\nARG GIZMO="§" \n'),
    ({"key": "a.yaml", "at": "b.1.c"}, "# ¶\nc: 1.0\nb:\n- 1.0\n- c: '§'  # ¶\n"),
    ({"key": "a.json", "at": "b.1.c"}, '{"c": "¶",\n\t"b": [1.0, {"c": "§"}]}\n'),
    ({"key": "a.toml", "at": "b.1.c"}, '# ¶\nc = 1.0\nb = [1.0, {c = "§"}]  # ¶\n'),
    ({"image": "Dockerfile", "name": "gizmo"}, "# ¶\nFROM acme/gizmo:1.0\nFROM gizmo:§ AS build\n"),
    ({"action": "ci.yml", "name": "acme/gizmo", "value": "v{version}"}, "# ¶\n- uses: acme/gizmo/up@v§\n"),
    ({"regex": "a.cmake", "pattern": r"gizmo\n  TAG (?P<value>\S+)$"}, "# ¶\nTAG 1.0 gizmo\n  TAG §\n"),
]
SAVED_AS = {
    "clean": lambda text: text.encode(),
    "crlf": lambda text: text.replace("\n", "\r\n").encode(),
    "mixed line ends": lambda text: text.replace("\n", "\r\n", 1).encode(),
    "cr": lambda text: text.replace("\n", "\r").encode(),
    "no final newline": lambda text: text.rstrip("\n").encode(),
    "bom": lambda text: text.encode("utf-8-sig"),
    "latin-1": lambda text: text.encode("latin-1", "replace"),
    "utf-16 from notepad": lambda text: codecs.BOM_UTF16_LE + text.replace("\n", "\r\n").encode("utf-16-le"),
    "utf-16 be": lambda text: codecs.BOM_UTF16_BE + text.encode("utf-16-be"),
    "utf-16 unmarked": lambda text: text.encode("utf-16-le"),
    "utf-32": lambda text: text.encode("utf-32"),
}

every_kind = pytest.mark.parametrize(
    ("config", "sample"), SAMPLES, ids=["-".join(next(iter(config.items()))) for config, _ in SAMPLES]
)
versions = st.builds(
    lambda numbers, suffix: ".".join(map(str, numbers)) + suffix,
    st.lists(st.integers(0, 3000), min_size=1, max_size=4),
    st.sampled_from(["", "", "rc1", ".post0", ".dev20240101", "-1"]),
)
shas = st.binary(min_size=20, max_size=20).map(bytes.hex)
comments = st.text("ab 1.=:@#é漢🙂\u00a0\u2028", max_size=12)


def fill(sample, value, comment="café"):
    return sample.replace("§", value).replace("¶", comment)


def field_of(config):
    return "sha" if "submodule" in config else "version"


def test_every_kind_has_a_sample():
    assert {parse_pin(config).kind for config, _ in SAMPLES} == set(KINDS)


@every_kind
def test_a_file_gives_the_same_result_however_it_was_saved(config, sample):
    field = field_of(config)
    old, new = (SHA, NEW_SHA) if field == "sha" else ("1.0", "2.10.1")
    for name, save in SAVED_AS.items():
        [match] = matches(config, save(fill(sample, old)))
        assert match.fields == {field: old}, name
        assert match.line == sample[: sample.index("§")].count("\n") + 1, name
        assert old in match.line_text, name
        assert bump(config, save(fill(sample, old)), **{field: new}).data == save(fill(sample, new)), name


@every_kind
@settings(derandomize=True, database=None, deadline=None, max_examples=20)
@given(data=st.data(), comment=comments, saved_as=st.sampled_from(list(SAVED_AS)))
def test_only_the_value_changes_and_bumping_back_restores_the_bytes(config, sample, data, comment, saved_as):
    field, save = field_of(config), SAVED_AS[saved_as]
    old, new = (data.draw(shas if field == "sha" else versions) for _ in range(2))
    original = save(fill(sample, old, comment))
    edited = bump(config, original, **{field: new}).data
    assert edited == save(fill(sample, new, comment))
    assert bump(config, edited, **{field: old}).data == original


@every_kind
@settings(derandomize=True, database=None, deadline=None, max_examples=20)
@given(
    cut=st.integers(0, 80),
    junk=st.binary(max_size=6) | st.text("\"'[]{}:,#\\\n&*|", max_size=4).map(str.encode),
)
def test_a_damaged_file_is_read_or_refused(config, sample, cut, junk):
    pin, whole = parse_pin(config), fill(sample, "1.0").encode()
    data = whole[:cut] + junk + whole[cut + 2 :]
    hint = why_no_match(pin, pin.paths[0], data)
    try:
        seen = find(pin, pin.paths[0], data, opaque=True)
    except Refused as refusal:
        seen = str(refusal)
    assert seen == hint if isinstance(seen, str) else all(match.text in match.line_text for match in seen)


@every_kind
@pytest.mark.parametrize("value", ["latest", "${GIZMO}"])
def test_latest_and_variables_never_fit(config, sample, value):
    assert matches(config, fill(sample.replace("v§", "§"), value), opaque=True) == []


@every_kind
def test_a_value_that_would_not_read_back_is_refused(config, sample):
    field = field_of(config)
    with pytest.raises(Refused, match=r"read back|break the file"):
        bump(config, fill(sample, SHA if field == "sha" else "1.0"), **{field: "2' \"\nRUN x"}, opaque=True)


@every_kind
def test_a_placeholder_with_no_value_is_refused(config, sample):
    with pytest.raises(Refused, match=f"{{{field_of(config)}}}"):
        bump(config, fill(sample, SHA if "submodule" in config else "1.0"), tag="v2")


@every_kind
def test_a_file_over_the_limit_is_refused(config, sample):
    with pytest.raises(Refused, match="over 20 MB"):
        matches(config, bytes(MAX_FILE_BYTES + 1))


def test_only_the_given_matches_change():
    config, data = {"variable": "a.bat", "name": "V"}, b"set V=1.0\r\nif x (set V=2.0)\r\n"
    second = matches(config, data)[1:]
    edit = rewrite(parse_pin(config), "a.bat", data, second, {"version": "2.1"}, opaque=False)
    assert edit.data == b"set V=1.0\r\nif x (set V=2.1)\r\n"


def test_matches_from_other_bytes_are_rejected():
    config = {"file": "v.txt"}
    with pytest.raises(ValueError, match="not found in these bytes"):
        rewrite(parse_pin(config), "v.txt", b" 1.0", matches(config, "1.0"), {"version": "2"}, opaque=False)


def test_broken_utf16_names_the_cause():
    with pytest.raises(Refused, match="UTF-16"):
        matches({"file": "v.txt"}, "1.0".encode("utf-16") + b"\n")
