"""What each kind finds, and what it leaves. § marks each value that a bump must change."""

import pytest

from bot.core.errors import Refused
from bot.pins import parse_pin, why_no_match
from tests.pins.support import NEW_SHA, SHA, bumped, found


def check(config, sample):
    assert bumped(config, sample.replace("§", "1.0"), "2.5", opaque=True) == sample.replace("§", "2.5")


@pytest.mark.parametrize(
    "sample",
    [
        "my-pkg==§\r\nbeta==1.0\r\n",
        "My_Pkg==§\nmy-pkg-extras==1.0\nnot-my-pkg==1.0\nmy.pkg===§\n",
        'my-pkg[gpu, a] == § ; os_name=="posix"  # why',
        "pip install a==1.0 my-pkg==§\\\n  'my-pkg==§' b==1.0",
        'install_requires=["my-pkg==§,<9", "my-pkg (==§)"]',
        'PIP="${PIP:-my-pkg==§}"; text = "a==1.0\\nmy-pkg==§\\n"',
        "Install my-pkg==§. Not my-pkg==1.${MINOR}, nor my-pkg==$V",
        "my-pkg==§+${BUILD}\nif my_pkg == other or $my_pkg == 1.0",
        "# keep my-pkg==§ in step\nmy-pkg==§  # my-pkg==0.9 crashed\n",
    ],
)
def test_requirement(sample):
    check({"requirement": "any", "package": "my-pkg"}, sample)


@pytest.mark.parametrize(
    ("path", "sample"),
    [
        ("Dockerfile", 'ARG V\nARG V=§\nENV V §\nENV A=1.0 V="§" \\\n  V=§\nENV V=${V}\nARG V_2=1.0'),
        ("a.sh", "export V='§'\nlocal V=§; MY_V=1.0\n: ${V:=§}\n# V=1.0\necho ${V:-1.0} $V=1.0"),
        ("a.sh", 'V=§ make --build-arg V=§\ncmake -DV=§ -DV:STRING=§ -DMY_V=1.0\necho "V=§" >> $ENV'),
        ("a.sh", 'V=§\n[ "$V" = 1.0 ] && [ $V = 1.0 ] && echo "V: not set"\nV= make\necho "V=" "x"'),
        ("a.bat", 'set V=§\r\nSET "V=§"\r\nif %V%==1.0 (set V=§)\r\nREM set V=1.0\r\nset V=%X%'),
        ("a.ps1", '$V = "§"\n$env:V = \'§\'\nif ($V -eq "1.0") {}'),
        ("Makefile", "V := §\nV ?= §  # why\nV=§\nexport V ::= §\nV += 1.0\nifeq ($(V),1.0)"),
        ("a.cmake", 'set(V §)\nSET( V "§" CACHE STRING "1.0")\nset(V\n  §)\nset(W V 1.0)'),
        ("a.py", "V = '§'\nV: str = \"§\"\nV = (\n  '§'\n)\nf(V='§')\nd = {'V': '§'}\nV == '1.0'"),
        ("a.py", "V = '§'\nV = other\nV = other()\nV: str\nf(V=other)\nx.V = '1.0'"),
        ("WORKSPACE", 'V = "§"\nV = W'),
        ("a.yml", "env:\n  V: §  # why\n  'V': \"§\"\n  V: &v §\n  V: *v\n  V: ${{ x }}\nx: {V: §}\n- V=§"),
        ("a.yml", "- name: V\n  value: '§'\n- name: W\n  value: '1.0'"),
    ],
)
def test_variable(path, sample):
    check({"variable": path, "name": "V"}, sample)


@pytest.mark.parametrize(
    ("value", "sample"),
    [
        ("${V:-{version}}", 'V=${V:-§}\nV="${V:-§}"\nV=1.0'),
        ("{version}-1+cuda10.1", "ARG V=§-1+cuda10.1\nARG V=1.0-1+cuda9.0"),
        ("gizmo=={version} {*}", "V := gizmo==§ other==1.0  # why"),
    ],
)
def test_variable_with_a_template(value, sample):
    check({"variable": "any", "name": "V", "value": value}, sample)


@pytest.mark.parametrize(
    ("path", "at", "sample"),
    [
        ("a.yml", "r[at=https://x.test/a].v", "r:\n- {at: b, v: 1.0}\n- at: https://x.test/a\n  v: §"),
        ("a.yml", "on.3.10", "on:\n  3.10: §\n  3.1: 1.0"),
        ("a.yml", 'a."b.c"[1]', "a: {b.c: [1.0, '§']}"),
        ("a.yml", "a", "a: §\n---\nb: 1.0\n---\na: !!str §\n"),
        ("a.yml", "job.v", "base: &base\n  v: &v §\njob:\n  <<: *base\n"),
        ("a.yml", "b", "a: &v '§'\nb: *v\nc: !Ref x"),
        ("a.yml", "clé", "é: 🙂\nclé: >-  # why\n  §\nb: 1.0"),
        ("a.json", "a.b", '// why\n{"x": "a//b\\"", /* 1.0 */ "a": {"b": §,},}'),
        (".toolrc", "0.v", '[{"v": "§"}, {"v": "1.0"}]'),
        ("a.toml", "deps.a.version", '[deps]\nb = "1.0"\na = { features = ["x"], version = "§" }'),
        ("a.toml", "t.a.b", "d = 1979-05-27 07:32:00\ns = '''\n[t]\n'''\n[t] # a = 1\n'a'.b = '§'"),
        ("x.lock", "p[name=b].v", '[[p]]\nname = "a"\nv = "1.0"\n[[p]]\nname = "b"\nv = "§"'),
        ("a.toml", "a.1.0", 'a = [\n  {},  # x\n  ["§", "1.0"],\n]'),
    ],
)
def test_key(path, at, sample):
    check({"key": path, "at": at}, sample)


@pytest.mark.parametrize(
    ("path", "content", "cause"),
    [
        ("a.yml", "a:\n\tb: 1", "not valid YAML.*line 2.*tab"),
        ("a.toml", "[a]\nb =\xa0'1'", "not valid TOML.*Line 2 has a non-breaking space"),
        ("a.yml", "a: 1\n{{- if .x }}\nb: [", "not valid YAML.*For a template"),
        ("a.yml", "[" * 300 + "]" * 300, "nested too deeply"),
        ("a.json", '{"a": 1\n"b": 2}', "not valid JSON.*line 2"),
        ("a.json", '{"a": 1.2.3}', "needs quotes"),
        ("a.toml", "a = \n", "not valid TOML.*line 1"),
    ],
    ids=range(7),
)
def test_key_refuses_a_broken_file(path, content, cause):
    with pytest.raises(Refused, match=cause):
        found({"key": path, "at": "a"}, content)


@pytest.mark.parametrize(
    "sample",
    [
        "\ufeffFROM python:§ AS build\nFROM ipython:1.0\nFROM acme/python:1.0\nFROM my-python:1.0",
        'image: "docker.io/library/python:§"\nuses: docker://python:§\npython: 1.0',
        "BASE=${BASE:-python:§}\nFROM python:${V}\nFROM python:1.${V}\nFROM python:latest",
        "Use python:§. Not http://python:8080/ or python:{{ .Values.tag }}",
    ],
)
def test_image(sample):
    check({"image": "any", "name": "python"}, sample)


def test_image_on_a_registry_with_a_port():
    config = {"image": "any", "name": "hub.test:5000/a/b", "value": "{version}-{*}"}
    check(config, "FROM hub.test:5000/a/b:§-devel-${OS}\nFROM hub.test:5000/a/b:1.0")


@pytest.mark.parametrize(
    "sample",
    [
        "- uses: acme/tool@v§ # v1.0\n- uses: acme/tool-kit@v1.0\n- uses: acme/tool@main",
        "- uses: 'Acme/Tool/sub/path@v§'\n- {uses: acme/tool@v§}\n- run: echo acme/tool@v1.0",
        "text = '  uses: acme/tool@v§\\n'",
    ],
)
def test_action(sample):
    check({"action": "ci.yml", "name": "acme/tool", "value": "v{version}"}, sample)


@pytest.mark.parametrize("line", ["a/b@{} # v{}", "a/b@{}\t # v{} for now", '"a/b@{}"  # v{}'])
def test_action_with_a_version_comment(line):
    config = {"action": "ci.yml", "name": "a/b", "value": "{sha} # v{version}"}
    result = bumped(config, "uses: " + line.format(SHA, "1.0"), "2.5", sha=NEW_SHA)
    assert result == "uses: " + line.format(NEW_SHA, "2.5")


def test_where_keeps_a_pin_to_some_lines():
    check({"requirement": "any", "package": "a", "where": "cu13"}, "a==1.0  # cu12\na==§  # cu13\n")


def test_a_pattern_cannot_hang(monkeypatch):
    monkeypatch.setattr("bot.pins.formats.pattern.REGEX_SECONDS", 0.05)
    with pytest.raises(Refused, match="was stopped"):
        found({"regex": "a", "pattern": r"(?P<value>(a|aa)+)\1$"}, "a" * 200 + "!")


@pytest.mark.parametrize(
    ("config", "content", "hint"),
    [
        ({"requirement": "r", "package": "foo"}, "foo>=1.0", "a range, not a pin"),
        ({"requirement": "r", "package": "foo"}, "foo\n", "without a version"),
        ({"requirement": "r", "package": "nunpy"}, "numpy==1", "Did you mean `numpy`?"),
        ({"requirement": "r", "package": "foo"}, "foo==${V}", "comes from a variable"),
        ({"requirement": "r", "package": "foo", "where": "gpu"}, "foo==1", "`where` text `gpu`"),
        ({"file": "f"}, "v2.17.1-1\n", 'Try `value: "v{version}-1"`'),
        ({"file": "f"}, SHA, 'Try `value: "{sha}"`'),
        ({"file": "f"}, "\n", "is empty"),
        ({"variable": "f", "name": "CUDA_VERSON"}, "ARG CUDA_VERSION=1", "Did you mean `CUDA_VERSION`?"),
        ({"variable": "f", "name": "V"}, "ARG V\n", "nothing there assigns it"),
        ({"image": "f", "name": "cuda"}, "FROM nvidia/cuda:12", "Did you mean `nvidia/cuda`?"),
        ({"image": "f", "name": "a"}, "FROM a@sha256:" + "0" * 64, "by digest alone"),
        ({"action": "f", "name": "acme/tol"}, "uses: acme/tool@v1", "Did you mean `acme/tool`?"),
        ({"key": "a.yml", "at": "a.tga"}, "a: {tag: 1}", "Did you mean `tag`?"),
        ({"key": "a.yml", "at": "a.2"}, "a: [1, 2]", "list of 2 items"),
        ({"key": "a.yml", "at": "a[n=blak].v"}, "a: [{n: black}]", "Did you mean `black`?"),
        ({"key": "a.yml", "at": "a"}, "a: [1]", "not one value"),
        ({"regex": "f", "pattern": r"a\r\n(?P<value>1)"}, "a\r\n1", r"Remove `\r`"),
    ],
)
def test_a_pin_that_finds_nothing_gets_a_hint(config, content, hint):
    pin = parse_pin(config)
    assert found(config, content) == []
    assert hint in why_no_match(pin, pin.paths[0], content.encode())


def test_the_pattern_offered_for_a_range_works():
    hint = why_no_match(parse_pin({"requirement": "r", "package": "a.b"}), "r", b"a.b[x] >= 1.0,<3")
    assert "pin it with `regex`" in hint
    check({"regex": "r", "pattern": hint.split("'")[1]}, "a.b[x] >= §,<3")
