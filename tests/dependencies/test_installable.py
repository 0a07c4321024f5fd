"""A bump takes only what the project can install: by its Pythons, its bounds and its indexes."""

import pytest

from tests.index import PackageIndex
from tests.loopback import Reply

PYPROJECT = '[project]\nrequires-python = "{}"\ndependencies = [{}]\n'


@pytest.fixture
def private():
    with PackageIndex() as server:
        yield server


@pytest.fixture
def bump(clone, terminal):
    """Commits files, the first of which pins `foo`. Returns the version that is written, and the answer."""

    def run(files, *words, source=None, paths=None):
        clone.commit(files)
        paths = paths or [next(iter(files))]
        pins = [{"requirement": paths, "package": "foo"}]
        terminal.configure(dependencies={"foo": {"source": {"pypi": "foo", **(source or {})}, "pins": pins}})
        answer = terminal("bump", "foo", *words)
        text = clone.read(paths[0], "relbot/bump-foo") if answer["changes"] else ""
        return text.partition("foo==")[2][:3] or None, answer

    return run


@pytest.fixture
def releases(index):
    for version, python in {"1.0": None, "1.5": ">=3.8,!=3.9.0", "2.0": ">=3.10,<4", "3.0": ">=3.12"}.items():
        index.add("foo", version, requires_python=python)


@pytest.mark.parametrize(
    ("line", "others", "chosen"),
    [
        ("", {}, "3.0"),
        ("", {"pyproject.toml": PYPROJECT.format(">=3.9", "")}, "1.5"),
        ("", {"pyproject.toml": '[tool.poetry.dependencies]\npython = "^3.10"\n'}, "2.0"),
        ("", {"setup.py": 'setup(name="a", python_requires=">= 3.10")\n'}, "2.0"),
        ("", {"setup.cfg": "[options]\r\npython_requires = >=3.9\r\n"}, "1.5"),
        ("", {"other/pyproject.toml": PYPROJECT.format(">=3.9", '"foo<2"')}, "3.0"),
        ("; python_version >= '3.12'", {"pyproject.toml": PYPROJECT.format(">=3.9", "")}, "3.0"),
        (' ; python_version<"3.12" and platform_machine == "s390x"', {}, "2.0"),
        (", <=2.0", {}, "2.0"),
        (",!=3.0,!=2.*  # foo<1.2", {}, "1.5"),
        ("", {"pyproject.toml": PYPROJECT.format(">=3.12", '"Foo[x] (>=1, <2)", "my-foo<1.2"')}, "1.5"),
        ("", {"pyproject.toml": PYPROJECT.format(">=3.12", "\"foo<2; python_version<'3.12'\"")}, "3.0"),
        ("", {"pyproject.toml": '[tool.poetry.dependencies]\nfoo = {version = "^1.0"}\n'}, "1.5"),
        ("\n-c ci/limits.txt", {"ci/limits.txt": "foo~=1.0\n"}, "1.5"),
        ("", {"requirements-old.txt": "foo<1\n"}, "3.0"),
    ],
)
def test_a_bare_bump_keeps_to_the_projects_pythons_and_bounds(bump, releases, line, others, chosen):
    assert bump({"requirements.txt": f"foo==1.0{line}\n", **others})[0] == chosen


@pytest.mark.parametrize("html", [False, True])
def test_a_skipped_release_has_its_reason(bump, releases, index, terminal, html):
    index.html = html
    _, answer = bump({"pyproject.toml": PYPROJECT.format(">=3.9", '"foo==1.0"')})

    assert "`3.0` is for Python `>=3.12`, but `pyproject.toml` is also installed on 3.9" in answer["message"]


def test_a_python_that_the_pinned_release_already_lacks_is_not_needed(bump, releases, index):
    index.add("foo", "2.1", requires_python=">=3.10")
    files = {"docs/requirements.txt": "foo==2.0\n", "pyproject.toml": PYPROJECT.format(">=3.9", "")}

    assert bump(files)[0] == "2.1"


@pytest.mark.parametrize(
    ("python", "bound", "words", "said"),
    [
        (">=3.9", "", [], "for Python `>=3.12`"),
        (">=3.12", '"foo<2"', [], "the bound `<2` that `pyproject.toml`"),
        (">=3.12", '"foo<2"', ["--offline"], "the bound `<2` that `pyproject.toml`"),
    ],
)
def test_a_named_bump_is_refused(bump, releases, python, bound, words, said):
    files = {"requirements.txt": "foo==1.0\n", "pyproject.toml": PYPROJECT.format(python, bound)}
    _, answer = bump(files, "3.0", *words)

    assert (answer["status"], said in answer["message"]) == ("refused", True)


@pytest.mark.parametrize(
    "files",
    [
        {"requirements.txt": "--extra-index-url HERE\nfoo==1.0\n"},
        {"requirements.txt": "\ufeff  -iHERE  # ours\r\nfoo==1.0\r\n"},
        {"requirements.txt": 'foo==1.0\n--index-url \\\n  "HERE"\n# -i http://127.0.0.1:1/\n'},
        {"requirements.txt": "-r ci/base.txt\nfoo==1.0\n", "ci/base.txt": "--extra-index-url=HERE\n"},
        {"constraints.txt": "foo==1.0\n", "requirements.txt": "-i HERE\n-c constraints.txt\n"},
        {"Dockerfile": "RUN pip install -i http://127.0.0.1:1/ a && pip install foo==1.0 \\\n -i HERE\n"},
        {"ci.yml": "env:\n  PIP_EXTRA_INDEX_URL: 'HERE'\nrun: pip install foo==1.0\n"},
        {"pyproject.toml": '[project]\ndependencies = ["foo==1.0"]\n[[tool.uv.index]]\nurl = "HERE"\n'},
    ],
)
def test_a_private_package_is_not_offered_its_namesake(bump, index, private, files):
    index.add("foo", "9.0")
    private.add("foo", "1.0", "1.1")

    assert bump({path: text.replace("HERE", private.url) for path, text in files.items()})[0] == "1.1"


@pytest.mark.parametrize(
    ("extra", "main", "chosen"),
    [(["9.0"], ["1.0", "1.1"], "1.1"), ([], ["1.0", "1.1"], "1.1"), (["1.0"], ["1.0", "1.1"], "1.1")],
)
def test_the_index_that_has_the_pinned_version_is_followed(bump, index, private, extra, main, chosen):
    index.add("foo", *main)
    if extra:
        private.add("foo", *extra)
    else:
        private.replies["/simple/foo/"] = Reply(403)

    assert bump({"requirements.txt": f"--extra-index-url {private.url}\nfoo==1.0\n"})[0] == chosen


def test_a_namesake_with_other_files_for_the_pinned_version_is_not_followed(bump, index, private):
    index.add("foo", "1.0", "9.0")
    private.add("foo", "1.0", "1.1")
    for file in index.files["foo"].values():
        file.sha256 = "0" * 64
    text = f"-i {index.url}\n--extra-index-url {private.url}\nfoo==1.0\n"

    assert bump({"requirements.txt": text}, source={"index": index.url})[0] == "1.1"
    assert bump({"requirements.txt": text + "\n"}, "9.0")[1]["status"] == "refused"


@pytest.mark.parametrize("status", [401, 403, 503])
def test_an_index_that_does_not_answer_is_not_passed_over(bump, index, private, status):
    index.add("foo", "9.0")
    private.replies["/simple/foo/"] = Reply(status)
    _, answer = bump({"requirements.txt": f"--extra-index-url {private.url}\nfoo==1.0\n"})

    assert (answer["status"], f"HTTP {status}" in answer["message"]) == ("failed", True)


def test_each_files_index_must_have_the_version(bump, index, private):
    index.add("foo", "1.0", "1.1", "1.2")
    private.add("foo", "1.0", "1.1")
    files = {"a/requirements.txt": "foo==1.0\n", "b/requirements.txt": f"-i {private.url}\nfoo==1.0\n"}
    chosen, answer = bump(files, paths=list(files))

    assert (chosen, "not on the index that `b/requirements.txt`" in answer["message"]) == ("1.1", True)


def test_a_file_cannot_read_the_environment(bump, index, private, monkeypatch):
    monkeypatch.setenv("TOKEN", "secret")
    private.add("foo", "1.0", "1.1")
    with_login = private.url.replace("//", "//me:${TOKEN}@")

    assert bump({"requirements.txt": f"-i {with_login}\nfoo==1.0\n"})[0] == "1.1"
    assert private.authorizations == [None]
    _, answer = bump({"requirements.txt": f"-i {private.url}${{TOKEN}}\nfoo==1.0\n"})
    assert "has a variable in it" in answer["message"]
    assert index.requests == []


def test_the_service_asks_no_plain_http_index_that_a_file_names(bot, small, index, private):
    index.add("foo", "9.0")
    small.commit({"requirements.txt": f"--extra-index-url {private.url}\nfoo==1.0\n"})
    pins = [{"requirement": "requirements.txt", "package": "foo"}]
    bot.configure(shipped=False, dependencies={"foo": {"source": {"pypi": "foo"}, "pins": pins}})

    assert "is not `https://`" in bot.ask(small.issues[0], "@bot bump foo")
    assert private.requests == index.requests == []


def test_the_check_chooses_as_a_bump_does(bump, releases, clone, terminal):
    bump({"requirements.txt": "foo==1.0,<3\n", "pyproject.toml": PYPROJECT.format(">=3.9", "")}, "1.0")
    (change,) = terminal("check")["changes"]

    assert clone.read("requirements.txt", change["branch"]) == "foo==1.5,<3\n"


@pytest.mark.parametrize(
    ("path", "text"),
    [
        ("requirements.txt", "--extra-index-url {}\nalpha==1\n"),
        ("install.sh", "pip install -i {} alpha\n"),
    ],
)
def test_add_keeps_to_the_files_index_and_pythons(clone, terminal, index, private, path, text):
    index.add("foo", "9.0")
    private.add("foo", "1.0")
    private.add("foo", "2.0", requires_python=">=3.12")
    clone.commit({path: text.format(private.url), "pyproject.toml": PYPROJECT.format(">=3.9", "")})

    assert "is for Python `>=3.12`" in terminal("add", "foo", "2.0", "--to", path)["message"]
    assert terminal("add", "foo", "--to", path)["status"] == "done"
    assert "foo==1.0" in clone.read(path, "relbot/add-foo")


@pytest.mark.parametrize(
    ("path", "text", "chosen"),
    [
        ("Dockerfile", "RUN pip install --extra-index-url {} \\\n  -r /tmp/requirements.txt\n", "1.1"),
        ("ci/setup.sh", "pip install --requirement=../requirements.txt -i {}\n", "1.1"),
        (".github/workflows/a.yml", "env:\n  PIP_INDEX_URL: {}\nrun: pip install -r requirements.txt", "1.1"),
        ("setup.sh", "pip install -i {} -r docs/requirements.txt\n", "9.0"),
    ],
)
def test_the_command_that_installs_a_file_may_name_its_index(bump, index, private, path, text, chosen):
    index.add("foo", "9.0")
    private.add("foo", "1.0", "1.1")

    assert bump({"requirements.txt": "foo==1.0\n", path: text.format(private.url)})[0] == chosen


@pytest.mark.parametrize(
    "option", ["-i $INDEX", '--extra-index-url "${INDEX}/simple"', "--index-url=%INDEX%"]
)
def test_a_commands_index_in_a_variable_lets_no_namesake_in(bump, index, option):
    index.add("foo", "9.0")
    files = {"requirements.txt": "foo==1.0\n", "setup.sh": f"pip install {option} -r requirements.txt\n"}

    chosen, answer = bump(files)
    assert (chosen, answer["status"]) == (None, "failed")
    assert "No index that I can ask has `1.0`. `setup.sh` names the index" in answer["message"]

    index.add("foo", "1.0")
    assert bump({"requirements.txt": "foo==1.0\n\n"})[0] == "9.0"


def test_a_commands_index_is_not_asked_about_a_version_that_the_default_has(bump, index, private):
    index.add("foo", "1.0", "2.0")
    private.down = True
    script = f"pip install -r requirements.txt --extra-index-url {private.url}\n"

    assert bump({"requirements.txt": "foo==1.0\n", "setup.sh": script})[0] == "2.0"
