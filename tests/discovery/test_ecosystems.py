"""The manifests of npm, Go, Cargo, conda and pixi: what is found, and what a bump changes."""

import re

import pytest

from bot import pins
from bot.config import Config
from bot.discovery.inventory import take_inventory
from bot.discovery.scanning import scan_file
from bot.pins import formats

# «old|new» marks what a bump to 2.0.1 changes.
V = "«1.2.3|2.0.1»"
NPM, GO, CARGO, CONDA = {"npm": "gizmo"}, {"go": "a.test/Gizmo"}, {"cargo": "gizmo"}, {"conda": "gizmo"}


def npm(written, table="dependencies", name="gizmo"):
    return "package.json", f'{{"version": "1.2.3", "{table}": {{"{name}": "{written}"}}}}'


CASES = [
    *((*npm(each), NPM) for each in (V, f"^{V}", f"~{V}", f">= {V} <3", f"=v{V}", "«1|2».x", "«1.2|2.0»")),
    (*npm("^«1.0.0-beta.3|2.0.1»", "devDependencies"), NPM),
    (*npm(f"^{V}", "optionalDependencies", "@acme/gizmo"), {"npm": "@acme/gizmo"}),
    (*npm(f"npm:@acme/gizmo@^{V}", name="alias"), {"npm": "@acme/gizmo"}),
    (*npm(f"npm:^{V}"), NPM),
    (*npm(V, "resolutions"), NPM),
    (
        "package.json",
        f'{{"devDependencies": {{"gizmo": "{V}"}}, "peerDependencies": {{"gizmo": "^1"}}}}',
        NPM,
    ),
    ("go.mod", f"module m\n\ngo 1.21\nrequire a.test/Gizmo v{V}\nexclude a.test/Gizmo v1.2.3\n", GO),
    ("go.mod", 'require (\n\t// why\n\t"a.test/Gizmo" v«0.0.0-20200101000000-abcdef123456|2.0.1»\n)\n', GO),
    ("go.mod", f"require a.test/old v1.2.3\nreplace (\n a.test/old => a.test/Gizmo v{V}\n)\n", GO),
    ("go.mod", f"require a.test/Gizmo v0.0.0\nreplace a.test/Gizmo => a.test/Gizmo v{V}\n", GO),
    ("Cargo.toml", '[package]\nversion = "1.2.3"\n[dependencies]\ngizmo = "«1|2.0.1»"\n', CARGO),
    ("Cargo.toml", f'[workspace.dependencies]\ngizmo = {{ version = "={V}", features = ["a"] }}\n', CARGO),
    ("Cargo.toml", f"[dev-dependencies.other]\npackage = 'gizmo'\nversion = '>={V}, <3'\n", CARGO),
    ("Cargo.toml", "[target.'cfg(unix)'.build-dependencies]\ngizmo.version = '«1.2|2.0».*'\n", CARGO),
    ("environment.yml", f"dependencies:\n  - https://a.test:1/c::gizmo={V}=*cuda11.8*\n", CONDA),
    ("pixi.toml", f'[dependencies]\ngizmo = ">={V},<3"\n', CONDA),
    ("pixi.toml", '[feature.a.target.win-64.dependencies]\ngizmo = { version = "«1.2|2.0».*" }\n', CONDA),
    ("pyproject.toml", f'[tool.pixi.pypi-dependencies]\nGizmo = "=={V}"\n', {"pypi": "gizmo"}),
]


def inventory(files):
    found = []
    for path, text in files.items():
        scan = scan_file(path, text.encode(), [each for each in formats.scanners() if each.wants(path)])
        found += [*scan.mentions, *scan.unplaced]
    return take_inventory(found, Config(), trusted=False)


@pytest.mark.parametrize("saved", [str, lambda text: "\ufeff" + text.replace("\n", "\r\n")])
@pytest.mark.parametrize(("path", "marked", "source"), CASES)
def test_a_bump_changes_only_the_version(path, marked, source, saved):
    old, new = (saved(re.sub(r"«(.*?)\|(.*?)»", side, marked)) for side in (r"\1", r"\2"))
    ((name, dependency),) = inventory({path: old}).dependencies.items()
    (pin,) = dependency.pins
    matches = pins.find(pin, path, old.encode(), opaque=False)

    edit = pins.rewrite(pin, path, old.encode(), matches, {"version": "2.0.1"}, opaque=False)

    assert dependency.source.model_dump() == source
    assert [name] == list(source.values())
    assert (edit.data.decode(), edit.warnings) == (new, ())


@pytest.mark.parametrize(
    ("path", "text", "why"),
    [
        *((*npm(each), None) for each in ("workspace:^1.0.0", "file:../a", "*", "latest", "catalog:")),
        (*npm("^1 || ^2"), "no single lower bound"),
        (*npm("acme/gizmo#v1.0.0"), "not come from a registry"),
        ("package.json", '{"dependencies": {"a": 1.0.0', "not valid JSON"),
        ("go.mod", "require a.test/b v1.0.0\nreplace a.test/b => ../b\n", None),
        ("Cargo.toml", '[dependencies]\na.workspace = true\nb = { path = "b", version = "1.0.0" }\n', None),
        ("pixi.toml", '[dependencies]\na = { version = "1.0", build = "h1234567_0" }\n', "one build"),
        ("environment.yml", "dependencies:\n- a=2.1.0=py3.10_cuda11.8_0\n", "one build"),
    ],
)
def test_what_is_no_pin_is_passed_over_or_explained(path, text, why):
    found = inventory({path: text})

    assert not found.dependencies
    assert [why in each.why for each in found.unplaced] == ([True] if why else [])


def test_namesakes_in_different_ecosystems_are_different_dependencies():
    files = {
        "requirements.txt": "gizmo==1.2.3\n",
        "Cargo.toml": '[dependencies]\ngizmo = "1.2.3"\n',
        "environment.yml": "dependencies:\n- gizmo=1.2.3\n",
    }
    found = inventory(files | dict([npm("1.2.3")])).dependencies

    assert {name: each.source.kind_name for name, each in found.items()} == {
        "gizmo": "pypi",
        "gizmo-npm": "npm",
        "gizmo-cargo": "cargo",
        "gizmo-conda": "conda",
    }


def test_indirect_modules_and_peers_move_only_on_request():
    files = {"go.mod": "require (\n a.test/b v1.0.0 // indirect\n a.test/c v1.0.0\n)\n"}
    found = inventory(files | dict([npm("^1.0.0", "peerDependencies")])).dependencies

    assert [name for name, each in found.items() if not each.pins[0].on_request] == ["a.test/c"]


def test_a_bump_leaves_namesakes_and_peer_ranges_and_follows_the_ecosystems_ranges(clone, terminal):
    terminal.configure(discover=True, dependencies={"gizmo-npm": {"allowed": "^1 || ^2"}})
    manifest = '{{\n"dependencies": {{\n"gizmo": "^{}"\n}},\n"peerDependencies": {{\n"gizmo": "^1.2.3"\n}}}}'
    files = {
        "requirements.txt": "gizmo=={}",
        "package.json": manifest,
        "Cargo.toml": 'dependencies.gizmo = "{}"',
    }
    clone.commit({path: text.format("1.2.3") for path, text in files.items()})

    for name, path in (("gizmo", "requirements.txt"), ("gizmo-npm", "package.json")):
        (change,) = terminal("bump", name, "2.0.0", "--offline")["changes"]
        assert clone.git("diff", "--name-only", "main", change["commit"]).split() == [path]
        assert clone.git("show", f"{change['commit']}:{path}").strip() == files[path].format("2.0.0")
    assert terminal("bump", "gizmo-npm", "3.0.0", "--offline")["status"] == "refused"
