"""Which places a search moves, lists or ignores."""

import pytest

from bot.pins.document import Document
from bot.search import fallbacks, files, meaning, old_version, places
from bot.search.names import Name


def search(name, old, new, contents):
    texts = places.documents({path: text.encode() for path, text in contents.items()})
    return old_version.places_of(texts, Name(name), old, new)


def moved(name, old, new, path, text):
    sure = [place.splice for place in search(name, old, new, {path: text}) if not place.doubt]
    return Document(path, text.encode()).spliced(sure).decode()


@pytest.mark.parametrize(
    ("path", "text"),
    [
        ("build.bat", "set QUARTZ_VERSION={}\r\n"),
        ("get.sh", "curl -O https://example.com/quartz-{0}.7z && 7z x quartz-{0}.7z"),
        ("get.sh", "git clone -b v{} https://example.com/quartz.git"),
        ("pom.xml", "<artifactId>quartz</artifactId>\n<version>{}</version>"),
        ("CMakeLists.txt", "Declare(\n  quartz\n  GIT_REPOSITORY ${{URL}}\n  GIT_TAG v{})"),
        ("ci.yml", "quartz-version:\n  type: string\n  default: '{}'"),
        ("build.py", 'TABLE = (\n    "{}",  # Quartz version\n)'),
        ("Jenkinsfile", '["quartzVersion": "{}"]'),
        ("roles/quartz/main.yml", "\ufeffversion: {}"),
        ("README.md", "Run `apt install libquartz={}`."),
    ],
)
def test_a_version_beside_the_name_moves(path, text):
    assert moved("quartz", "2.5.3", "2.6.0", path, text.format("2.5.3")) == text.format("2.6.0")


@pytest.mark.parametrize(
    ("name", "old", "new", "before", "after"),
    [
        ("quartz", "2.5.3", "2.6.0", "url: quartz_2_5_3.zip", "url: quartz_2_6_0.zip"),
        ("python", "3.9", "3.10", "target: py39", "target: py310"),
        ("python", "3.9", "3.10", "python-version: 3.9", 'python-version: "3.10"'),
        ("python", "3.9", "3.10", "python: '>=3.9.0'", "python: '>=3.10.0'"),
        ("quartz", "2.5", "2.6.1", "- quartz=2.5.*", "- quartz=2.6.*"),
        ("TF", "2.4.1", "2.5.0", "run: pip install tensorflow==2.4.1", "run: pip install tensorflow==2.5.0"),
        ("quartz", "2.5.3", "2.6.0-2", "image: quartz:2.5.3-1", "image: quartz:2.6.0-2"),
        ("quartz", "2023.5", "2023.6", "ami: quartz-2023.5.202*", "ami: quartz-2023.6.202*"),
        ("python", "3.9", "3.10", "x: {python: 3.9, b: 1}", 'x: {python: "3.10", b: 1}'),
        ("python", "3.9", "3.10", "'python': &v 3.9", "'python': &v \"3.10\""),
        ("python", "3.9", "3.10", "x: ['python: 3.9, b']", "x: ['python: 3.10, b']"),
        ("cuda", "11.8.0", "12.4.1", "CUDA: 11.8.0\nget: cuda-11-8", "CUDA: 12.4.1\nget: cuda-12-4"),
        ("cuda", "11.8.0", "12.4.1", "CUDA: 11.8.0\nCUDA_SHORT: 11.8", "CUDA: 12.4.1\nCUDA_SHORT: 12.4"),
        (
            "quartz",
            "2.5.3",
            "2.6.0",
            "conda install quartz=2.5.3 mica=2.5.3",
            "conda install quartz=2.6.0 mica=2.5.3",
        ),
        (
            "quartz",
            "2.5.3",
            "2.6.0",
            "- quartz==2.5.3\n- quartz-cli==2.5.3",
            "- quartz==2.6.0\n- quartz-cli==2.5.3",
        ),
        ("cuda", "12.4", "12.6", "index: whl/cu124\nCU_VERSION: 12.4", "index: whl/cu126\nCU_VERSION: 12.6"),
        ("cuda", "9.0", "10.0", "CUDA: 9.0\nname: whl_cuda9", "CUDA: 10.0\nname: whl_cuda10"),
        ("cuda", "11.2", "11.8", "CUDA: 11.2\nget: libcurand-11-2", "CUDA: 11.8\nget: libcurand-11-8"),
        ("cuda", "12.4", "12.6", "cuda_arch_version: ['12.4']", "cuda_arch_version: ['12.6']"),
        ("cuda", "12.4", "12.6", "gpu-type: cuda\ngpu-version: 12.4", "gpu-type: cuda\ngpu-version: 12.6"),
        ("cuda", "12.4", "12.6", "gpu-type: rocm\ngpu-version: 12.4", "gpu-type: rocm\ngpu-version: 12.4"),
        ("k8s", "1.22", "1.24", "KUBERNETES_VERSION: 1.22", "KUBERNETES_VERSION: 1.24"),
        ("quartz", "2.5.0", "2.6.1", "run: pip install quartz==2.5", "run: pip install quartz==2.6.1"),
        ("quartz", "2.5", "2.6", "- r-quartz>=2.5", "- r-quartz>=2.6"),
        (
            "quartz",
            "8.2.0.53",
            "8.3.2.44",
            "url: quartz/v8.2.0/quartz-8.2.0.53",
            "url: quartz/v8.3.2/quartz-8.3.2.44",
        ),
        (
            "cmake",
            "3.30",
            "4.0",
            "cmake_minimum_required(VERSION 3.15...3.30)",
            "cmake_minimum_required(VERSION 3.15...4.0)",
        ),
        ("cudf", "25.10", "26.02", 'set(RAPIDS_VERSION "25.10")', 'set(RAPIDS_VERSION "26.02")'),
        ("ubuntu", "22.04", "24.04", "NGC_VERSION: 22.04", "NGC_VERSION: 22.04"),
        (
            "manylinux",
            "2010",
            "2014",
            "a: manylinux2010\n\n  2010, Someone",
            "a: manylinux2014\n\n  2010, Someone",
        ),
        (
            "macos",
            "10.15",
            "11",
            "os: macos-10.15\nif: matrix.os != 'macos-10.15'",
            "os: macos-11\nif: matrix.os != 'macos-11'",
        ),
        ("quartz", "1.3.8", "1.5.9", "QUARTZ: 1.3.8\nname: spark3_1_3", "QUARTZ: 1.5.9\nname: spark3_1_3"),
        (
            "acme/tools",
            "0.12.0",
            "0.13.1",
            "uses: acme/tools@v0.12.0\nwith:\n  scripts-ref: v0.12.0",
            "uses: acme/tools@v0.13.1\nwith:\n  scripts-ref: v0.13.1",
        ),
        ("gcc", "4.9", "5.4", "- g++-4.9", "- g++-5.4"),
        (
            "python",
            "3.6",
            "3.7",
            "- task: UsePythonVersion@0\n  inputs:\n    versionSpec: 3.6",
            "- task: UsePythonVersion@0\n  inputs:\n    versionSpec: 3.7",
        ),
        ("gcc", "9", "11", "run: apt install gcc-9 -j 9", "run: apt install gcc-11 -j 9"),
        ("quartz", "a1" * 20, "b2" * 20, "ref: a1a1a1a1a1", "ref: b2b2b2b2b2"),
        ("quartz", "a1" * 20, "b2" * 20, f"quartz: [{'a1' * 20}, v1.2]", f"quartz: [{'b2' * 20}, v1.2]"),
        ("quartz", "2.5", "2.6", "run: cmake -DQUARTZ_VERSION=2.5", "run: cmake -DQUARTZ_VERSION=2.6"),
        ("quartz", "2.5", "2.6", "QUARTZSOURCE: '2.5'", "QUARTZSOURCE: '2.6'"),
        ("quartz", "2.5", "2.6", "- nvidia-quartz-cu12>=2.5", "- nvidia-quartz-cu12>=2.6"),
        ("quartz", "2.5", "2.5.1", "quartz: ['2.4', '2.5']", "quartz: ['2.4', '2.5.1']"),
        ("pypy", "3.10", "3.11", "v: ['pypy-3.10', '3.13']", "v: ['pypy-3.11', '3.13']"),
        ("go", "1.19", "1.20.1", "go 1.19\nGO_VERSION=1.19", "go 1.20\nGO_VERSION=1.20.1"),
        ("quartz", "0.1.2", "0.2.2", "QUARTZ: 0.1.2\nname: a-2.4.0-1", "QUARTZ: 0.2.2\nname: a-2.4.0-1"),
        (
            "quartz",
            "20.1.4",
            "20.1.8",
            "- quartz==20.1.4\n- quartz-cli==20.1.4\n- types-quartz==20.1.4",
            "- quartz==20.1.8\n- quartz-cli==20.1.8\n- types-quartz==20.1.4",
        ),
    ],
)
def test_the_spelling_is_kept(name, old, new, before, after):
    assert moved(name, old, new, "ci.yml", before) == after


@pytest.mark.parametrize(
    ("path", "text", "doubt"),
    [
        ("setup.cfg", "quartz<2.5.3", "an upper bound"),
        ("setup.cfg", "quartz>=2.5.3,<2.6", "its upper bound excludes the new version"),
        ("ci.yml", "quartz: [2.4.0, 2.5.3]", "one of several versions"),
        ("ci.yml", "quartz:\n- 2.5.3\n- 2.6.0", "the new version is listed beside it"),
        ("README.md", "Use quartz 2.5.3 when it is slow.", "perhaps about the past"),
        ("README.md", "It requires quartz 2.5.3 and above.", None),
        ("src/a.py", "if quartz.info < (2, 5, 3):", "a comparison"),
        ("README.md", "This works since quartz 2.5.3.", "perhaps about the past"),
        ("run.sh", 'if [ "$QUARTZ" -ge 2.5.3 ]; then', "a comparison"),
        ("tests/test_it.py", 'parse("quartz==2.5.3")', "in a test"),
        ("requirements-min.txt", "quartz==2.5.3", "an oldest supported version"),
        ("env.yml", "- quartz=2.5.3=py39h1234567_0", "it names one build, which no other version has"),
        ("get.sh", "fetch mirror/2.5.3", "not clearly this dependency's"),
        ("ci.yml", "# Generated by gen.py. Do not edit.\nquartz: 2.5.3", "generated"),
    ],
)
def test_a_doubtful_place_says_why(path, text, doubt):
    assert [place.doubt for place in search("quartz", "2.5.3", "2.6.0", {path: text})] == [doubt]


@pytest.mark.parametrize(
    "text",
    [
        "- certifi=2018.8=py39_1001",
        "get a-0.8-cp39-cp39-linux.whl",
        "py39: a\npy310: b",
        "target = ['py38', 'py39']",
        "target-version = 'py39'",
    ],
)
def test_a_short_spelling_stays_in_a_build_and_in_a_list(text):
    assert moved("python", "3.9", "3.10", "ci.cfg", text) == text


@pytest.mark.parametrize(
    ("name", "path", "text", "is_taken"),
    [
        ("quartz", "setup.cfg", "quartz[fast]>=1.0,<={}", True),
        ("quartz", "src/a.py", 'quartz_is_at_least("{}")', True),
        ("cibw", "ci.sh", "pip install cibuildwheel=={}", True),
        ("hfh", "ci.sh", "pip install huggingface-hub=={}", True),
        ("fa", "setup.py", '"flash-attn>=1.0,<={}"', True),
        ("conda", "Dockerfile", "FROM continuumio/miniconda3:{}", True),
        ("gpu-image", "ci.ini", "ci_gpu: acme/ci-gpu:{}", True),
        ("protobuf", "ci.sh", "PTB_VERSION={}", True),
        ("supervisord", "ci.sh", "SUPERVISOR_VERSION={}", True),
        ("fa2", "ci.sh", "pip install flash-attn=={}", True),
        ("ikv", "ci.sh", "pip install ikvpy=={}", True),
        ("quartz", "requirements-min.txt", "quartz=={}", True),
        ("quartz", "src/a.py", '"quartz>=1.0,<{}"', True),
        ("quartz", "src/a.py", 'if same(quartz_version, "==", "{}"):', True),
        ("rockylinux", "Dockerfile", "FROM acme/base:rocky{}", True),
        ("base-image", "Dockerfile", "FROM python:{}-slim", True),
        ("cupy", "setup.cfg", "cupy>=1,<{0}\ncupy-cuda111>=1,<{0}", True),
        ("quartz", "tests/conftest.py", 'quartz_version = "{}"', True),
        ("quartz", "src/a.py", '"quartz-core>={},<3"', True),
        ("basalt", "ci.sh", "pip install quartz=={}", False),
        ("quartz", "ci.sh", "QUARTZ=1.0\npip install quartzite=={}", False),
        ("acme/cibw", "ci.sh", "pip install cibuildwheel=={}", False),
        ("quartz", "ci.sh", "QUARTZ=2.5.3\npip install 'quartz<{}'", False),
    ],
)
def test_where_no_place_is_sure_the_likeliest_is_taken(name, path, text, is_taken):
    texts = [Document(path, text.format("2.5.3").encode())]
    found = old_version.places_of(texts, Name(name), "2.5.3", "2.6.0")
    found = fallbacks.with_fallback(found, texts, Name(name), "2.5.3", "2.6.0")
    taken = texts[0].spliced([place.splice for place in found if place.is_fallback])
    assert taken.decode() == text.format("2.6.0" if is_taken else "2.5.3")


def test_a_bound_in_a_setting_follows_a_sure_place_in_source_code():
    texts = places.documents(
        {"src/a.py": b'QUARTZ_MAX = "2.5.3"\nquartz = "2.5.3"', "setup.cfg": b"quartz<=2.5.3"}
    )
    found = old_version.places_of(texts, Name("quartz"), "2.5.3", "2.6.0")
    found = fallbacks.with_fallback(found, texts, Name("quartz"), "2.5.3", "2.6.0")
    assert {place.path for place in found if not place.doubt} == {"src/a.py", "setup.cfg"}


@pytest.mark.parametrize(
    ("code", "follows"),
    [
        ('if quartz.info < ({1}):\n    raise ImportError("This needs quartz {0} or newer")', True),
        ('QUARTZ_LOWER_BOUND = parse("{0}")', True),
        ('if quartz.info < ({1}):\n    use_fallback("{0}")', False),
        ('if basalt.info < ({1}):\n    raise ImportError("This needs basalt {0}")', False),
    ],
)
@pytest.mark.parametrize("operator", [">=", "=="])
def test_a_check_of_the_minimum_follows_the_manifest(code, follows, operator):
    before, after = code.format("2.5.3", "2, 5, 3"), code.format("2.6.0", "2, 6, 0")
    found = search("quartz", "2.5.3", "2.6.0", {"setup.cfg": f"quartz{operator}2.5.3", "src/a.py": before})
    sure = sorted(place.splice for place in found if place.path == "src/a.py" and not place.doubt)
    result = Document("src/a.py", before.encode()).spliced(sure).decode()
    assert result == (after if follows and operator == ">=" else before)


def test_another_variable_at_the_version_is_listed_beside_a_sure_place():
    found = search("quartz", "2.5", "2.6", {"ci.sh": "QUARTZ=2.5\n\n\n\nBASALT_VERSION=2.5"})
    assert [(place.line, bool(place.doubt)) for place in found] == [(1, False), (5, True)]


def test_a_generated_file_moves_with_its_input():
    made = "# This file is generated by `maker`.\n# Edit ../deps.yaml instead.\n- quartz=2.5.3"
    found = search("quartz", "2.5.3", "2.6.0", {"deps.yaml": "- quartz=2.5.3", "env/a.yaml": made})
    assert [(place.doubt, place.generator) for place in found] == [(None, None), (None, "maker")]


@pytest.mark.parametrize(
    "text",
    [
        "quartz==12.5.3",
        "quartz==2.5.31",
        "quartz==2.5.3.1",
        "quartz==2.5.3rc1",
        "quartz==1.0 basalt==2.5.3",
        "QUARTZ_VERSION=1.0\nQUARTZITE_VERSION=2.5.3",
        "x" * 1000 + " quartz-2.5.3",
        "\0quartz-2.5.3",
        "# This file is autogenerated by pip-compile\nquartz==2.5.3",
    ],
)
def test_what_is_not_this_version_of_this_dependency_is_ignored(text):
    assert search("quartz", "2.5.3", "2.6.0", {"get.sh": text}) == []


@pytest.mark.parametrize(
    ("path", "text", "quoted"),
    [("a.json", '{"python": 3.9}', '{"python": 3.9}'), ("a.toml", "python = 3.9", 'python = "3.10"')],
)
def test_a_bare_number_takes_only_what_it_can_hold(path, text, quoted):
    assert moved("python", "3.9", "3.10", path, text) == quoted
    assert moved("python", "3.9", "3.11", path, text) == text.replace("3.9", "3.11")


@pytest.mark.parametrize(
    "entry",
    [
        "{}: 2.5.3",
        '"{}": "2.5.3",',
        "{}=2.5.3",
        "{} 2.5.3",
        "- {}:2.5.3",
        "wget mirror/{}-2.5.3.tgz",
        'bazel_dep(name = "{}", version = "2.5.3")',
    ],
)
def test_a_neighbour_at_the_same_version_is_doubtful(entry):
    text = f"{entry.format('quartz')}\n{entry.format('basalt')}"
    found = search("quartz", "2.5.3", "2.6.0", {"ci.sh": text})
    assert [(place.line, bool(place.doubt)) for place in found] == [(1, False), (2, True)]


def test_a_namesake_of_another_owner_stays():
    text = "uses: acme/cache@v{}\nuses: other/cache@v3"
    assert moved("acme/cache", "3", "4", "README.md", text.format(3)) == text.format(4)


def test_a_generated_file_moves_with_its_generator():
    contents = {"ci/gen.sh": "QUARTZ=2.5.3", "ci.yml": "# @generated by ci/gen.sh\nquartz: 2.5.3"}
    found = search("quartz", "2.5.3", "2.6.0", contents)
    assert [(place.doubt, place.generator) for place in found] == [(None, "ci/gen.sh"), (None, None)]


@pytest.mark.parametrize(
    ("text", "new", "meant"),
    [
        ("QUARTZ=2.5.3\n# quartz 2.1.0 is slow", "2.6.0", ["2.5.3"]),
        ("QUARTZ=2.5.3\nget quartz-2.4.1.zip", "2.6.0", ["2.4.1", "2.5.3"]),
        ('QUARTZ_VERSIONS="2.4.1 2.5.3"', "2.4.2", ["2.4.1"]),
        ("QUARTZ=2.6.0", "2.6.0", []),
        ("QUARTZ=2.6.0-rc.1", "2.6.0", ["2.6.0-rc.1"]),
        ("echo quartz: https://arxiv.org/abs/1909.08053", "0.8.0", []),
        ("QUARTZ=2.5.3\nget quartz-1.0.zip", "2.5.1", ["2.5.3"]),
    ],
)
def test_which_version_is_meant(text, new, meant):
    named = places.named_versions([Document("get.sh", text.encode())], Name("quartz"), new)
    assert list(meaning.candidates(named, new)) == meant


@pytest.mark.parametrize(
    ("versions", "new", "meant"),
    [
        ("2.4.1 2.5.3 2.6.0", "2.5.4", "2.5.3"),
        ("1.15.0 2.2.0", "2.3.0", None),
        ("3.7 3.7.7", "3.7.9", "3.7.7"),
        ("2.4.1 2.5.3", "2.6.0", None),
        ("2.5.2 2.5.3", "2.5.4", None),
        ("1.0 2.5.3", "2.5.1", None),
        ("7 9", "10", None),
    ],
)
def test_a_predecessor_is_alone_in_the_new_versions_series(versions, new, meant):
    assert meaning.predecessor(versions.split(), new) == meant


def test_history_locks_and_vendored_files_are_never_read():
    never = [
        "CHANGELOG.md",
        "docs/release-notes/1.md",
        "vendor/a/Makefile",
        "a.min.js",
        "uv.lock",
        "logo.png",
    ]
    never += ["package-lock.json", "requirements_lock_3.txt", "node_modules/a/package.json"]
    assert files.select([*never, "src/a.py"], Name("quartz")).paths == ["src/a.py"]


def test_of_much_source_code_only_the_likely_files_are_read():
    source = [f"src/f{number}.py" for number in range(files.MOST_OTHER_FILES + 2)]
    likely = ["setup.py", "src/version.py", "src/quartz.py", "src/ci/run.py", "src/env.yml", "src/f0.py"]
    selection = files.select({*source, *likely}, Name("quartz"), ["src/f0.py"])
    assert (sorted(selection.paths), selection.left_out) == (sorted(likely), len(source) - 1)
