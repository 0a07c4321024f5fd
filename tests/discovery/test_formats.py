"""The contract of a format: it finds a dependency, and a bump through its pins changes the right bytes."""

import pytest

from bot import pins
from bot.config import Config
from bot.discovery.inventory import take_inventory
from bot.discovery.scanning import scan_file
from bot.pins import formats
from tests.standin.gitrepo import Gitlink

OLD, NEW = "a1" * 20, "b2" * 20
OLD_SUM, NEW_SUM = "c3" * 32, "d4" * 32
HUB = "https://github.com/acme/gizmo"
GIT, PYPI = {"git": HUB}, {"pypi": "gizmo"}
# «old|new» marks what a bump of gizmo to 2.0.1 changes.
V, SHA, SUM = "«1.2.3|2.0.1»", f"«{OLD}|{NEW}»", f"«{OLD_SUM}|{NEW_SUM}»"

CASES = {
    "requirements": ("requirements-dev.txt", f"\ufeffGizmo[gpu] == {V} ; os_name=='a'\r\nfoo\r\n", PYPI),
    "wildcard": ("pyproject.toml", 'dependencies = ["gizmo==«1.2|2.0».*"]', PYPI),
    "own index": (
        "requirements/gpu.txt",
        f"--index-url https://index.test/cu118\ngizmo=={V}+cu118\n",
        {**PYPI, "index": "https://index.test/cu118"},
    ),
    "pip install": ("ci/setup.sh", f"pip3 install \\\n  gizmo=={V}\n[[ count==1 ]]\n", PYPI),
    "from git": ("requirements.txt", f"gizmo @ git+{HUB}.git@v{V}#egg=gizmo\n", GIT),
    "pin file": ("ci/pins/gizmo.txt", f"v{V}\n", None),
    "dot file": (".gizmo-version", f"{V}\n", None),
    "image": (
        "docker/Dockerfile.gpu",
        f"FROM --platform=linux/amd64 acme/gizmo:{V}-slim AS base\nFROM base\n",
        {"image": "acme/gizmo", "tag": "{version}-slim"},
    ),
    "image in yaml": ("compose.yml", f"image: 'a.test:5000/gizmo:v{V}'\n", {"image": "a.test:5000/gizmo"}),
    "image by commit": ("Dockerfile", "FROM acme/gizmo:cuda-11.1-«a1a1a1a|b2b2b2b»\n", None),
    "action": (".github/workflows/ci.yml", "- uses: acme/gizmo/save@v«1|2»\n- uses: ./local\n", GIT),
    "action by commit": (".github/workflows/ci.yml", f"- uses: acme/gizmo@{SHA} # v{V}\n", GIT),
    "hook": (".pre-commit-config.yaml", f"repos:\n- repo: {HUB}\n  rev: v{V}\n", GIT),
    "frozen hook": (".pre-commit-config.yaml", f"repos:\n- repo: {HUB}\n  rev: {SHA}  # frozen: v{V}\n", GIT),
    "cmake tag": (
        "CMakeLists.txt",
        f"FetchContent_Declare(g\n  # see (this)\n  GIT_REPOSITORY {HUB}.git\n  GIT_TAG {SHA} # v{V}\n)\n"
        "FetchContent_Declare(other SOURCE_DIR here)\n",
        GIT,
    ),
    "cmake variable": (
        "cmake/deps.cmake",
        f'set(G_TAG "v{V}")\nExternalProject_Add(g GIT_REPOSITORY {HUB} GIT_TAG ${{G_TAG}})\n',
        GIT,
    ),
    "cmake archive": (
        "CMakeLists.txt",
        f"FetchContent_Declare(g URL {HUB}/archive/refs/tags/release-{V}.zip URL_HASH SHA256={SUM})\n",
        {**GIT, "tag": "release-{version}"},
    ),
    "bazel archive": (
        "WORKSPACE",
        f'http_archive(\n  sha256 = "{SUM}",\n  build_file = Label("//:g"),\n  name = "com_acme_gizmo",\n'
        f'  strip_prefix = "gizmo-{V}",\n  urls = ["https://mirror.test/gizmo-{V}.tar.gz",\n'
        f'    "{HUB}/releases/download/v{V}/gizmo-{V}.tar.gz"],\n)\n',
        GIT,
    ),
    "bazel commit": ("deps.bzl", f"maybe(git_repository, name='g', remote='{HUB}', commit='{SHA}')\n", GIT),
    "space before extras": ("requirements.txt", f"gizmo [a, b] == {V}\n", PYPI),
    "in any file": ("tools/env.nix", f'deps = "gizmo=={V}";\n', PYPI),
    "repeated in a variable": ("ci.sh", f"GIZMO_VERSION={V}\npip install gizmo=={V}\n", PYPI),
    "marker": ("requirements.txt", f"gizmo=={V}; python_version >= '3.9'\n", PYPI),
    "through a variable": ("Dockerfile", f"ARG G={V}\nRUN pip install gizmo==${{G}}\n", PYPI),
    "git over ssh": ("requirements.txt", f"git+ssh://git@github.com/acme/gizmo.git@{SHA}\n", GIT),
    "range": ("setup.py", f'setup(install_requires=["gizmo >= {V}, <3"])\n', PYPI),
    "compatible": ("pyproject.toml", '[tool.uv]\ndev-dependencies = ["gizmo~=«1.2|2.0»"]\n', PYPI),
    "poetry": ("pyproject.toml", f'[tool.poetry.dependencies]\npython = "^3.9"\nGizmo = "^{V}"\n', PYPI),
    "poetry group": (
        "pyproject.toml",
        f'[tool.poetry.group.a.dependencies]\ngizmo = {{version = "{V}"}}\n',
        PYPI,
    ),
    "pipenv": ("Pipfile", f'[packages]\ngizmo = "=={V}"\n', PYPI),
    "uv source": ("pyproject.toml", f'[tool.uv.sources]\ngizmo = {{git = "{HUB}", tag = "v{V}"}}\n', GIT),
    "conda": ("environment.yml", f"dependencies:\n  - pip\n  - conda-forge::gizmo={V}\n", {"conda": "gizmo"}),
    "pixi": ("pixi.toml", f'[dependencies]\ngizmo = "=={V}"\n', {"conda": "gizmo"}),
    "npm": ("web/package.json", f'{{"dependencies": {{"gizmo": "^{V}"}}}}', {"npm": "gizmo"}),
    "go": ("go.mod", f"require gizmo v{V}\n", {"go": "gizmo"}),
    "cargo": ("Cargo.toml", f'[dependencies]\ngizmo = "{V}"\n', {"cargo": "gizmo"}),
    "pip in conda": ("env.yaml", f"dependencies:\n- pip:\n  - gizmo=={V}\n", PYPI),
    "hook's extra": (
        ".pre-commit-config.yaml",
        f"repos:\n- repo: local\n  hooks:\n  - id: a\n    additional_dependencies: [gizmo>={V}]\n",
        PYPI,
    ),
    "mirrored hook": (
        ".pre-commit-config.yaml",
        f"repos:\n  - rev: 'v{V}'\n    repo: https://github.com/acme/mirrors-gizmo\n",
        {"git": "https://github.com/acme/mirrors-gizmo"},
    ),
    "input": ("ci.yml", f"- uses: ./a\n  with: {{gizmo-version: '{V}'}}\n", None),
    "input of a series": ("ci.yml", "- uses: ./a\n  with:\n    gizmo_version: «1|2».x\n", None),
    "tool list": (".tool-versions", f"# tools\ngizmo {V}\nother system\n", None),
    "mise": ("mise.toml", f'[tools]\ngizmo = "{V}"\n[env]\nport = "80"\n', None),
    "image behind a hub": ("Dockerfile", f"ARG HUB\nFROM ${{HUB}}/gizmo:{V}\n", None),
    "image behind a known hub": (
        "Dockerfile",
        f"ARG H=docker.io\nFROM $H/gizmo:{V}\n",
        {"image": "docker.io/gizmo"},
    ),
    "image in an argument": ("Dockerfile", f"ARG BASE=gizmo:{V}\nFROM ${{BASE}}\n", {"image": "gizmo"}),
    "image as a default": ("compose.yml", f"image: ${{IMAGE:-gizmo:{V}}}\n", {"image": "gizmo"}),
    "tag as a default": ("compose.yml", f"image: gizmo:${{TAG:-{V}}}\n", {"image": "gizmo"}),
    "tag in an argument": (
        "Dockerfile",
        f"ARG V={V}\nFROM gizmo:${{V}}-slim\n",
        {"image": "gizmo", "tag": "{version}-slim"},
    ),
    "flavours": ("Dockerfile", f"FROM gizmo:{V} AS a\nFROM gizmo:{V}-slim\n", {"image": "gizmo"}),
    "helm": ("values.yaml", f"image:\n  repository: acme/gizmo\n  tag: {V}\n", {"image": "acme/gizmo"}),
    "helm in two keys": ("values.yaml", f"image: acme/gizmo\nimageTag: {V}\n", {"image": "acme/gizmo"}),
    "image by alias": ("compose.yml", f"x-base: &base gizmo:{V}\nweb:\n  image: *base\n", {"image": "gizmo"}),
    "folded image": ("compose.yml", f"image: >-\n  gizmo:{V}\n", {"image": "gizmo"}),
    "image by name": (".gitlab-ci.yml", f"image:\n  name: gizmo:{V}\n", {"image": "gizmo"}),
    "services in a row": (".gitlab-ci.yml", f"test:\n  services: [gizmo:{V}]\n", {"image": "gizmo"}),
    "services": (".gitlab-ci.yml", f"services:\n- name: gizmo:{V}\n  alias: a\nb: 1\n", {"image": "gizmo"}),
    "continued FROM": ("Dockerfile", f"FROM \\\n  gizmo:{V} AS a\n", {"image": "gizmo"}),
    "hook's extra from npm": (
        ".pre-commit-config.yaml",
        f'repos:\n- repo: local\n  hooks:\n  - id: a\n    additional_dependencies: ["@acme/gizmo@{V}"]\n',
        {"npm": "@acme/gizmo"},
    ),
    "kustomize": ("kustomization.yaml", f"images:\n- name: gizmo\n  newTag: v{V}\n", {"image": "gizmo"}),
    "manifest by url": (
        "a.json",
        f'[{{"git": {{"repositoryUrl": "{HUB}.git", "commitHash": "{SHA}"}}}}]',
        GIT,
    ),
    "manifest by name": ("deps.yaml", f"libs:\n- name: gizmo\n  version: {V}\n", None),
    "manifest of both": ("a.json", f'{{"g": {{"url": "{HUB}", "version": "{V}", "commit": "{SHA}"}}}}', GIT),
    "second checkout": ("ci.yml", f"steps:\n- with:\n    repository: acme/gizmo\n    ref: v{V}\n", GIT),
    "cmake part of a tag": (
        "CMakeLists.txt",
        f"set(GV {V})\nmy_fetch(g GIT_REPOSITORY {HUB} GIT_TAG v${{GV}})\n",
        GIT,
    ),
    "cmake archive in variables": (
        "CMakeLists.txt",
        f"set(GV {V})\nset(GU {HUB}/archive/v${{GV}}.zip)\nset(GS {SUM})\n"
        "FetchContent_Declare(g URL ${GU} URL_HASH SHA256=${GS})\n",
        GIT,
    ),
    "cpm": ("CMakeLists.txt", f'CPMAddPackage("gh:acme/gizmo@{V}")\n', GIT),
    "bazel macro": (
        "workspace.bzl",
        f'def repo():\n    C = "{SHA}"\n    S = "{SUM}"\n    my_archive(name = "g", sha256 = S,\n'
        f'        strip_prefix = "gizmo-" + C, urls = mirrors("{HUB}/archive/{{c}}.zip".format(c = C)))\n',
        GIT,
    ),
    "bazel module": ("MODULE.bazel", f'bazel_dep(name = "gizmo", version = "{V}")\n', None),
    "clone of a tag": ("ci.sh", f"git clone --depth 1 -b v{V} \\\n  {HUB}.git\n", GIT),
    "clone, then checkout": (
        "Dockerfile",
        f"RUN git clone {HUB} && \\\n  cd gizmo && git checkout {SHA}\n",
        GIT,
    ),
    "checkout of a variable": ("ci.sh", f'REF=v{V}\ngit clone {HUB}\ngit -C gizmo checkout "$REF"\n', GIT),
    "download": ("ci.sh", f"wget https://a.test/{V}/gizmo-{V}.tar.gz\ncd gizmo-{V}\n", None),
    "installer": ("ci.sh", f"curl https://a.test/gizmo/{V}/install.sh\n", None),
    "release in a variable": ("Makefile", f"V ?= {V}\nall:\n\tcurl {HUB}/releases/download/v$(V)/g\n", GIT),
}


def sides(marked):
    parts = [part.split("|") for part in marked.replace("»", "«").split("«")]
    return "".join(part[0] for part in parts), "".join(part[-1] for part in parts)


def test_every_format_finds_something_in_a_case():
    for scanner in formats.scanners():
        files = [
            (path, sides(marked)[0].encode()) for path, marked, _ in CASES.values() if scanner.wants(path)
        ]
        assert any(scan_file(*file, [scanner]).mentions for file in files), scanner.__name__


@pytest.mark.parametrize(("path", "marked", "source"), CASES.values(), ids=CASES)
def test_a_format_is_found_and_can_be_bumped(path, marked, source):
    def saved(text):
        return [
            text.encode(),
            text.replace("\r", "").replace("\n", "\r\n").lstrip("\ufeff").encode("utf-8-sig"),
        ]

    for data, after in zip(*map(saved, sides(marked)), strict=True):
        found = scan_file(path, data, [each for each in formats.scanners() if each.wants(path)])
        inventory = take_inventory([*found.mentions, *found.unplaced], Config(), trusted=True)
        assert inventory.unplaced == []
        [(name, found)] = inventory.dependencies.items()
        assert name.rpartition("/")[2] == "gizmo"
        assert (found.source and found.source.model_dump()) == source

        values = {"version": "2.0.1", "tag": "v2.0.1", "sha": NEW, "sha256": NEW_SUM}
        for pin in (pin for variant in found.all_variants.values() for pin in variant.pins):
            matches = pins.find(pin, path, data, opaque=source is None)
            data = pins.rewrite(pin, path, data, matches, values, opaque=source is None).data
        assert data == after


def test_what_cannot_be_placed_is_listed_with_its_line_and_reason(scan):
    inventory = scan(
        {
            "Dockerfile": "ARG CUDNN_VERSION=9.1\nFROM nvidia/cuda:${CUDA_VERSION}\nFROM acme/tools:latest\n",
            "requirements.txt": "numpy==1.0\nnumpy==2.0\n",
            "docs/requirements.txt": "# This file is autogenerated by pip-compile\nidna==3.0\n",
            "ci.yml": "uses: acme/act@main\n",
            "CMakeLists.txt": f"FetchContent_Declare(g URL {HUB}/archive/v1.0.zip URL_HASH MD5=abc)\n",
            "WORKSPACE": f'http_archive(name = "g", url = "{HUB}/archive/v1.0.zip", sha256 = G_SUM)\n',
            "lost": Gitlink(OLD),
        }
    )
    assert inventory.dependencies == {}
    assert [f"{each.location}: {each.what}: {each.why}" for each in inventory.unplaced] == [
        ".gitmodules:1: submodule lost: it has no URL",
        "CMakeLists.txt:1: g: only a SHA256 checksum can be refreshed",
        "Dockerfile:1: CUDNN_VERSION=9.1: its source is unknown; a `variable` pin fits",
        "Dockerfile:2: image nvidia/cuda:${CUDA_VERSION}: its tag comes from a variable",
        "Dockerfile:3: image acme/tools:latest: its tag is not a version",
        "WORKSPACE:1: gizmo: it comes from a variable that has no single value in this file",
        "ci.yml:1: act at main: neither a release tag nor a full commit SHA",
        "docs/requirements.txt:1: lock file: a tool compiles it; regenerate it with `run` commands",
        "requirements.txt:1: numpy 1.0: the file holds several versions of it; name one with `bump --from`",
        "requirements.txt:2: numpy 2.0: the file holds several versions of it; name one with `bump --from`",
    ]


@pytest.mark.parametrize(
    ("path", "text"),
    [
        ("ci.yml", "- uses: ./a\n  with:\n    gizmo-version: '>=18.0.0'\n"),
        ("ci.yml", "- uses: ./a\n  with:\n    gizmo-version: |\n      6.0.x\n      7.0.x\n"),
        ("ci.yml", "- uses: ./a\n  matrix:\n    gizmo-version: ['3.8', '3.9']\n"),
        (".tool-versions", "other system\n\ngizmo temurin-17.0.8+7\n"),
    ],
)
def test_a_tool_at_no_plain_version_is_listed(scan, path, text):
    assert [(each.what, each.location.line) for each in scan({path: text}).unplaced] == [("gizmo", 3)]


def test_comments_code_and_other_peoples_files_are_not_pins(scan):
    inventory = scan(
        {
            "requirements.txt": "# old==1.0\nany; python_version>='3.9'\n",
            "setup.py": "if major == 3 or minor==9 or size >= 1.5: pass\n",
            "tests/test_parse.py": 'run("pip install example==1.0")\n',
            "tests/data/requirements.txt": "example==1.0\n",
            "node_modules/x/Dockerfile": "FROM node:20\n",
            "version.txt": "1.0.0\n",
            "deps.json": '{"name": "ours", "version": "1.0.0"}',
            "binary.sh": bytes(range(256)),
        }
    )
    assert (inventory.dependencies, inventory.unplaced) == ({}, [])


def test_odd_files_and_names_are_read(scan):
    paths = ("a b/requirements.txt", "café [x], #1/requirements.txt")
    inventory = scan({paths[0]: "no==1.0\r\n".encode("utf-16"), paths[1]: b"# caf\xe9\nno==1.0"})
    assert [pin.paths for pin in inventory.dependencies["no"].pins] == [paths]
