"""Bumps whose name, or whose old version, is not spelt as a pin spells it."""

import json

import pytest

GO_MOD = "module example.com/a\n\ngo {}\n\nrequire github.com/json-iterator/go v1.1.12\n"


@pytest.mark.parametrize(
    ("line", "path", "text"),
    [
        ("coverage[toml] 7.2.7", "requirements.txt", "coverage[toml]=={}\n"),
        ("io.netty:netty-all 7.2.7", "build.gradle", 'implementation "io.netty:netty-all:{}"\n'),
        ("moment.js 7.2.7", "package.json", '{{"dependencies": {{"moment": "^{}"}}}}'),
        ("qemu 7.2.7 --from 7.2.6", ".github/workflows/a.yml", "- uses: docker/setup-qemu-action@v{}\n"),
    ],
)
def test_a_name_is_taken_as_people_write_it(bump, line, path, text):
    assert bump({path: text.format("7.2.6")}, line)["files"] == {path: text.format("7.2.7")}


def test_an_abbreviation_is_its_dependency_and_keeps_to_its_hold(bump, terminal):
    answer = bump({"requirements.txt": "jupyterhub==1.2.2\n"}, "jh 1.3.0 --from 1.2.2")
    assert answer["changes"][0]["title"] == "Bump jupyterhub from 1.2.2 to 1.3.0"
    assert "I took `jh` to mean `jupyterhub`" in answer["message"]
    terminal("hold", "jupyterhub", "1.4.0", "-m", "crashes")
    assert "crashes" in terminal("bump", "jh", "1.4.0", "--from", "1.2.2", "--offline")["message"]


@pytest.mark.parametrize(("typed", "pinned"), [("torch", "torchaudio"), ("torchaudio", "torch")])
def test_a_name_that_starts_another_is_no_abbreviation(bump, typed, pinned):
    answer = bump({"requirements.txt": f"{pinned}==2.0.1\n"}, f"{typed} 2.1.0 --from 2.0.1")
    assert (answer["status"], answer["files"]) == ("refused", {})


def test_another_dependency_at_the_old_version_is_offered(bump):
    answer = bump({"requirements.txt": "basalt==2.0.1\nmica==1.0\n"}, "quartz 2.1.0 --from 2.0.1")
    assert answer["files"] == {}
    assert "Did you mean `basalt`, which is at `2.0.1`?" in answer["message"]


@pytest.mark.parametrize(
    ("name", "repo", "hook", "files"),
    [
        ("pre-commit", "pre-commit", "shellcheck", ["requirements.txt"]),
        ("quartz", "pre-commit-quartz", "quartz_fmt", ["requirements.txt"]),
        ("quartz", "pre-commit-quartz", "quartz", [".pre-commit-config.yaml", "requirements.txt"]),
    ],
)
def test_a_collection_of_hooks_is_not_the_tool_in_its_name(bump, name, repo, hook, files):
    hooks = f"repos:\n- repo: https://example.com/acme/{repo}\n  rev: v0.1.30\n  hooks:\n  - id: {hook}\n"
    answer = bump({".pre-commit-config.yaml": hooks, "requirements.txt": f"{name}==2.0\n"}, f"{name} 4.0.0")
    assert list(answer["files"]) == files


def test_a_name_with_places_of_its_own_is_no_abbreviation(bump):
    files = {"requirements.txt": "quartz-python==2.5.3\n", "get.sh": "fetch mirror/quartz-2.5.3.7z\n"}
    assert list(bump(files, "quartz 2.6.0 --from 2.5.3")["files"]) == ["get.sh"]


def test_the_old_version_settles_a_name_that_fits_several(bump, terminal):
    files = {"a/Dockerfile": "FROM one/quartz:1.0\n", "b/Dockerfile": "FROM two/quartz:2.0\n"}
    assert bump(files, "quartz 2.1 --from 2.0")["files"] == {"b/Dockerfile": "FROM two/quartz:2.1\n"}
    assert "Name one of them" in terminal("bump", "quartz", "2.1", "--offline")["message"]


def test_a_language_is_not_a_package_that_ends_in_its_name(bump):
    files = {
        "package.json": json.dumps({"devDependencies": {"@types/node": "18.1.0"}}),
        "n.sh": "NODE=18.1.0\n",
    }
    assert bump(files, "node 20.1.0")["files"] == {"n.sh": "NODE=20.1.0\n"}


@pytest.mark.parametrize(("old", "files"), [("1.23", {"go.mod": GO_MOD.format("1.24")}), ("1.16", {})])
def test_the_version_of_go_needs_no_new_sums_once_the_graph_is_pruned(bump, old, files):
    sums = "github.com/json-iterator/go v1.1.12 h1:a=\n"
    answer = bump({"go.mod": GO_MOD.format(old), "go.sum": sums}, "go 1.24")
    assert answer["files"] == files
    assert ("go.sum" in answer["message"]) == (not files)


@pytest.mark.parametrize(
    ("path", "text", "old", "new"),
    [
        ("requirements.txt", "quartz{}\n", ">=0.9.0,<0.10.0", ">=0.10.2,<0.11.0"),
        ("requirements.txt", "quartz{}\n", ">=0.9.0, <=0.9.5", ">=0.10.2, <=0.10.2"),
        ("package.json", '{{"dependencies": {{"quartz": "{}"}}}}', ">=0.9.0 <0.10", ">=0.10.2 <0.11"),
        ("Cargo.toml", '[dependencies]\nquartz = "{}"\n', ">=0.9.0, <0.10", ">=0.10.2, <0.11"),
    ],
)
def test_naming_a_lower_bound_moves_the_whole_range(bump, clone, terminal, path, text, old, new):
    refusal = bump({path: text.format(old)}, "quartz 0.10.2")
    assert (refusal["status"], "add `--from 0.9.0`" in refusal["message"]) == ("refused", True)
    (change,) = terminal("bump", "quartz", "0.10.2", "--from", "0.9.0", "--offline")["changes"]
    assert clone.read(path, change["commit"]) == text.format(new)


def test_another_files_bound_still_stops_a_range(bump):
    files = {"requirements.txt": "quartz>=0.9.0,<0.10\n-c limits.txt\n", "limits.txt": "quartz<0.10.1\n"}
    assert "`<0.10.1` that `limits.txt`" in bump(files, "quartz 0.10.2 --from 0.9.0")["message"]


def test_naming_an_upper_bound_moves_it_and_says_so(bump):
    refusal = bump({"requirements.txt": "quartz>=1.1,<=2.5\n"}, "quartz 2.6")
    assert "`--from 2.5` moves only the upper one" in refusal["message"]
    assert bump({}, "quartz 2.6 --from 2.5")["files"] == {"requirements.txt": "quartz>=1.1,<=2.6\n"}
    answer = bump({"requirements.txt": "quartz>=1.0,<2.5\n"}, "quartz 2.7 --from 2.5")
    assert answer["files"] == {"requirements.txt": "quartz>=1.0,<2.7\n"}
    assert "I moved the likeliest. Check `requirements.txt:1`." in answer["message"]


def test_a_lower_bound_beside_exact_pins_can_be_named(bump):
    files = {
        "setup.py": 'setup(install_requires=["quartz>=1.9"])\n',
        "requirements.txt": "quartz==2.0.0\n",
        "examples/a/requirements.txt": "quartz>=1.9.0\n",
    }
    assert sorted(bump(files, "quartz 1.11 --from 1.9")["files"]) == [
        "examples/a/requirements.txt",
        "setup.py",
    ]


def test_a_commit_moves_with_the_version_that_was_named(bump):
    files = {
        "pins/pytorch.txt": "a1" * 20,
        "pins/pytorch-theme.txt": "c3" * 20,
        "get.sh": "NIGHTLY_VERSION=dev20240829",
    }
    answer = bump(files, f"torch dev20240901 --from dev20240829 --ref {'b2' * 20}")
    assert answer["files"] == {"get.sh": "NIGHTLY_VERSION=dev20240901", "pins/pytorch.txt": "b2" * 20}


def test_a_conda_package_follows_its_namesake_of_any_source(bump):
    cmake = "FetchContent_Declare(spdlog GIT_REPOSITORY https://example.com/a/spdlog.git GIT_TAG v1.7.0)\n"
    files = {"CMakeLists.txt": cmake, "environment.yml": "dependencies:\n- spdlog=1.7.0\n"}
    assert sorted(bump(files, "spdlog 1.8.5")["files"]) == sorted(files)


def test_a_setting_too_large_to_search_is_named(bump):
    files = {"get.sh": "QUARTZ=2.5.3\n", "big.yaml": "quartz: 2.5.3\n" + "# filler\n" * 70_000}
    assert "too large for it: `big.yaml`" in bump(files, "quartz 2.6.0")["changes"][0]["body"]


def test_a_python_package_follows_its_conda_namesake(bump):
    files = {"requirements.txt": "torch>=1.8\n", "environment.yml": "dependencies:\n- pytorch>=1.8\n"}
    assert sorted(bump(files, "pytorch 1.8.1 --from 1.8")["files"]) == sorted(files)


def test_a_bound_that_ends_at_the_named_version_moves_with_it(bump):
    files = {"requirements.txt": "quartz=={}\n", "requirements-base.txt": "quartz >=1.0, <={}\n"}
    answer = bump({path: text.format("2.2.0") for path, text in files.items()}, "quartz 2.2.1 --from 2.2.0")
    assert answer["files"] == {path: text.format("2.2.1") for path, text in files.items()}


def test_a_lock_is_not_sent_to_a_bound_that_excludes_it(bump):
    lock = "# This file is autogenerated by pip-compile\n#    pip-compile requirements.in\nquartz==1.5\n"
    files = {"requirements.in": "quartz>=1.0,<2.0\n", "requirements.txt": lock}
    by_hand = bump(files, "quartz 3.0 --from 2.0")["message"]
    assert "pip-compile" in by_hand
    assert "quartz==3.0" not in by_hand


def test_a_bare_commit_is_taken_for_the_named_version(bump):
    steps = "- uses: acme/tool@{}\n"
    answer = bump(
        {".github/workflows/a.yml": steps.format("a1" * 20)},
        f"acme/tool 4.1.5 --from 4.1.4 --ref {'b2' * 20}",
    )
    assert answer["files"] == {".github/workflows/a.yml": steps.format("b2" * 20)}


def test_a_generated_file_follows_a_pin_in_its_input(bump):
    made = "# This file is generated by `maker`. Edit requirements.txt.\nQUARTZ=2.5.3\n"
    assert len(bump({"requirements.txt": "quartz==2.5.3\n", "env.sh": made}, "quartz 2.6.0")["files"]) == 2


def test_the_old_version_with_a_build_number_is_listed(bump):
    files = {"a.sh": "QUARTZ=2021.2.0\n", "b.sh": "QUARTZ_URL=https://example.com/Kit_2021.2.0.2855.dmg\n"}
    assert "`b.sh:1`" in bump(files, "quartz 2021.3.0 --from 2021.2.0")["changes"][0]["body"]


def test_a_package_and_its_conda_namesake_are_one_answer_to_a_loose_name(bump):
    files = {"requirements.txt": "pyro-ppl>=1.8.1\n", "environment.yml": "dependencies:\n- pyro-ppl>=1.8.1\n"}
    assert sorted(bump(files, "pyro 1.8.2 --from 1.8.1")["files"]) == sorted(files)


@pytest.mark.parametrize(("first", "moves"), [("2.3.1", True), ("2.9.1", False)])
def test_the_newest_of_a_list_moves_unless_the_list_has_every_series(bump, first, moves):
    files = {"get.sh": "QUARTZ=2.10.0\n", "ci.yml": f"quartz_version: [{first}, 2.10.0]\n"}
    assert ("ci.yml" in bump(files, "quartz 2.11.0 --from 2.10.0")["files"]) == moves


def test_a_file_whose_pin_moved_takes_its_other_spellings_along(bump):
    text = "FROM nvidia/cuda:{}-base\nRUN apt-get install libcublas-{}\n"
    answer = bump({"Dockerfile": text.format("10.0", "10-0")}, "cuda 10.2")
    assert answer["files"] == {"Dockerfile": text.format("10.2", "10-2")}


def test_another_package_on_the_line_does_not_hold_it_back(bump):
    text = 'setup(install_requires=["torch>={}", "gpytorch>=1.4"])\n'
    files = {"setup.py": text.format("1.8"), "environment.yml": "dependencies:\n- pytorch>=1.8\n"}
    assert bump(files, "pytorch 1.8.1 --from 1.8")["files"]["setup.py"] == text.format("1.8.1")


@pytest.mark.parametrize(
    ("line", "path", "before", "after"),
    [
        ("DPC++ 2.6.0", "get.sh", "apt install intel-dpcpp-2.5.3\n", "apt install intel-dpcpp-2.6.0\n"),
        (
            "windows windows-2019 --from vs2017-win2016",
            "ci.yml",
            "vm: vs2017-win2016\n",
            "vm: windows-2019\n",
        ),
        (
            "cython 3.1 --from 3.0",
            "a.sh",
            "pip install cython==3.*\nCYTHON=3.0\n",
            "pip install cython==3.*\nCYTHON=3.1\n",
        ),
    ],
)
def test_an_old_version_of_another_shape_moves(bump, line, path, before, after):
    answer = bump({path: before}, line)
    assert answer["files"] == {path: after}
    assert "still says" not in answer["message"]


@pytest.mark.parametrize(("new", "floating"), [("5.0.1", "5"), ("4.2.0", "4")])
def test_a_floating_tag_leaves_its_series_with_the_old_version(bump, new, floating):
    steps = "- uses: actions/checkout@v{}\n- uses: actions/checkout@v{}\n"
    answer = bump(
        {".github/workflows/a.yml": steps.format("4.1.3", "4")}, f"actions/checkout {new} --from 4.1.3"
    )
    assert answer["files"] == {".github/workflows/a.yml": steps.format(new, floating)}


def test_a_name_with_a_bound_of_its_own_is_not_taken_for_a_relative(bump):
    answer = bump(
        {"requirements.txt": "grpcio<=1.27.2\ngrpcio-tools==1.27.2\n"}, "grpcio 1.34.0 --from 1.27.2"
    )
    assert answer["changes"][0]["title"].startswith("Bump grpcio from")
    assert answer["files"] == {"requirements.txt": "grpcio<=1.34.0\ngrpcio-tools==1.34.0\n"}


@pytest.mark.parametrize(("more", "status"), [({}, "done"), ({"vendor/modules.txt": ""}, "refused")])
def test_an_old_go_line_outdates_only_a_vendor_folder(bump, more, status):
    assert bump({"go.mod": GO_MOD.format("1.13"), "go.sum": ""} | more, "go 1.14")["status"] == status


def test_a_commit_gives_way_only_to_a_commit(bump):
    answer = bump({"ci.yml": "QUARTZ: a10f776\n"}, "quartz v0.1.2 --from a10f776")
    assert (answer["files"], "`a10f776` is a commit" in answer["message"]) == ({}, True)


@pytest.mark.parametrize(
    ("held", "typed"), [("tensorrt", "trt"), ("scikit-learn", "sklearn"), ("k8s", "kubernetes")]
)
def test_an_alias_keeps_to_the_hold(bump, clone, terminal, held, typed):
    clone.commit({"ci.sh": f"{held.upper().replace('-', '_')}_VERSION=8.5.3\n"})
    assert terminal("hold", held, "-m", "crashes")["status"] == "done"
    answer = bump({"README.md": "Hello\n"}, f"{typed} 8.6.0 --from 8.5.3")
    assert (answer["files"], "crashes" in answer["message"]) == ({}, True)


def test_a_floating_tag_alone_is_at_any_version_of_its_series(bump):
    path, step = ".github/workflows/a.yml", "- uses: actions/cache@v{}\n"
    assert bump({path: step.format(3)}, "actions/cache 4.0.0 --from 3.1.0")["files"] == {path: step.format(4)}
