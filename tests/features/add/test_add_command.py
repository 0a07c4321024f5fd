"""`add`, on a local clone and through the webhook."""

import shlex

import pytest

from tests.standin.gitrepo import Executable, Symlink

FILES = {
    "docker/Dockerfile.cpu": "RUN pip install \\\r\n    alpha \\\r\n    zed\r\n",
    "install.sh": Executable("pip install zed\n"),
    "requirements.txt": "alpha==1\n",
    "pinned.txt": "gizmo==1.0\n",
    "open.txt": "gizmo>=1.9\n",
    "hashed.txt": f"alpha==1 --hash=sha256:{'0' * 64}\n",
    "link.txt": Symlink("requirements.txt"),
    ".github/requirements.txt": "alpha==1\n",
}


@pytest.fixture(autouse=True)
def _releases(index):
    index.add("gizmo", "1.0", "1.9", "1.10", "3.0rc1")
    index.add("gizmo", "2.0", yanked="it corrupts data")


@pytest.fixture
def add(clone, terminal):
    clone.commit(FILES)
    return lambda line: terminal("add", *shlex.split(line))


def added(clone, path):
    return clone.run("show", f"relbot/add-gizmo:{path}").stdout.decode()


def test_one_branch_adds_it_to_every_file_and_a_repeat_is_unchanged(clone, add):
    line = "gizmo 1.0 --to docker/Dockerfile.cpu --to ./install.sh --to pinned.txt"
    outcome = add(line)
    assert outcome["status"] == "done"
    assert outcome["changes"][0]["title"] == "Add gizmo==1.0 to 2 files"
    assert "`pinned.txt:1` already has it" in outcome["changes"][0]["body"]
    assert "alpha \\\r\n    gizmo==1.0 \\\r\n    zed" in added(clone, "docker/Dockerfile.cpu")
    assert added(clone, "install.sh") == "pip install zed gizmo==1.0\n"
    assert clone.git("diff", "--summary", "main", "relbot/add-gizmo") == ""  # no mode changed
    assert add(line)["status"] == "unchanged"


@pytest.mark.parametrize(
    ("words", "written"),
    [
        ("gizmo", "gizmo==1.10"),
        ("gizmo latest", "gizmo==1.10"),
        ("gizmo[gpu]==1.9.0", "gizmo[gpu]==1.9"),
        ("gizmo v3.0rc1", "gizmo==3.0rc1"),
        ("gizmo 1.*", "gizmo==1.*"),
        ("gizmo '>=1, <1.10' -m 'it is slow'", "gizmo>=1,<1.10  # it is slow"),
    ],
)
def test_versions_and_specifiers(clone, add, words, written):
    assert add(f"{words} --to requirements.txt")["status"] == "done"
    assert added(clone, "requirements.txt") == f"alpha==1\n{written}\n"


def test_a_ceiling_joins_the_range_that_is_there_if_a_release_still_fits(clone, add):
    assert "No release of `gizmo` fits `>=1.9,<1.5`" in add("gizmo '<1.5' --to open.txt")["message"]

    [change] = add("gizmo '<1.10' --to open.txt")["changes"]

    assert added(clone, "open.txt") == "gizmo>=1.9,<1.10\n"
    assert "`open.txt:1` listed it already, and now has `gizmo>=1.9,<1.10`" in change["body"]


def test_a_hashed_file_gets_the_indexs_hashes(clone, add, index):
    assert "is hashed" in add("gizmo 1.9 --to hashed.txt")["message"]
    options = " ".join(f"--hash={each}" for each in index.hashes("gizmo", "1.9"))
    assert added(clone, "hashed.txt").endswith(f"\ngizmo==1.9 {options}\n")


def test_a_configured_dependency_keeps_its_limit(terminal, add):
    pins = [{"requirement": "pinned.txt", "package": "gizmo"}]
    terminal.configure(dependencies={"g": {"source": {"pypi": "Gizmo"}, "allowed": "<1.10", "pins": pins}})
    assert "outside `allowed`" in add("gizmo 1.10 --to install.sh")["message"]
    assert add("gizmo --to install.sh")["changes"][0]["title"] == "Add gizmo==1.9 to install.sh"


def test_nothing_is_written_unless_it_all_can_be(clone, add):
    for line, status, message in [
        ("gizmo 1.0 --to pinned.txt", "unchanged", "already in `pinned.txt:1`"),
        ("gizmo 1.9 --to install.sh --dry-run", "planned", "Dry run"),
        ("gizmo 1.9 --to install.sh --to pinned.txt", "refused", "`bump gizmo 1.9`"),
        ("gizmo 1.5 --to install.sh", "refused", "The nearest are `1.0` and `1.9`"),
        ("gizmo 2.0 --to install.sh", "refused", "it corrupts data"),
        ("gizmo '>5' --to install.sh", "refused", "from `1.0` to `1.10`"),
        ("gizmo --to requirement.txt", "refused", "Did you mean `requirements.txt`?"),
        ("gizmoo --to install.sh", "refused", "has no package"),
        ("gizmo --to docker", "refused", "no file `docker`"),
        ("gizmo --to link.txt", "refused", "symlink"),
        ("gizmo --to docker/../.github/requirements.txt", "refused", "under `.github/`"),
        ("gizmo --to ../requirements.txt", "invalid", "not inside the repository"),
        ("gizmo '1.0; ls' --to install.sh", "invalid", "neither a version"),
        ("'gizmo zed' --to install.sh", "invalid", "not a package name"),
        ("gizmo==1.0 1.9 --to install.sh", "invalid", "already has a version"),
        ("gizmo 1.0", "invalid", "--to"),
    ]:
        outcome = add(line)
        assert outcome["status"] == status, line
        assert message in outcome["message"], line
    assert clone.git("branch", "--list", "relbot/*") == ""


def test_a_comment_opens_a_pull_request(bot, sample):
    repo = sample.repo
    reply = bot.ask(sample.issue, "@bot add gizmo “<1.10” --to requirements.txt -m it's slow, says @bob")
    assert reply.count("Opened") == 1
    assert added(repo, "requirements.txt").startswith("gizmo<1.10  # it's slow, says @bob\n")
    [change] = next(outcome.changes for _, outcome in bot.outcomes if outcome.changes)
    assert "dependencies" in change.labels
    assert "by @alice" in change.body
    assert "@bob" not in change.body


@pytest.mark.parametrize(
    ("bound", "wanted", "status"),
    [
        (">=1.9", "1.0", "refused"),
        (">=1.9", "<1.5", "refused"),
        (">=1.9", "1.9", "done"),
        (">=4", "", "refused"),
    ],
)
def test_another_files_lower_bound_holds(add, clone, bound, wanted, status):
    clone.commit({"pyproject.toml": f'[project]\ndependencies = ["gizmo{bound}"]\n'})
    answer = add(f"gizmo {wanted} --to requirements.txt")
    assert answer["status"] == status
    assert (f"outside the bound `{bound}` that `pyproject.toml`" in answer["message"]) == (
        status == "refused"
    )


def test_another_files_range_picks_the_version(add, clone):
    clone.commit({"constraints.txt": "gizmo>=1.0,<1.10\n"})
    (change,) = add("gizmo --to requirements.txt")["changes"]
    assert "gizmo==1.9\n" in clone.read("requirements.txt", change["commit"])


def test_an_index_that_cannot_be_asked_is_named(add, clone):
    clone.commit({"setup.sh": "pip install -i $INDEX -r requirements.txt\n"})
    answer = add("gizmo --to requirements.txt")
    assert answer["status"] == "done"
    assert "`setup.sh` names the index `$INDEX`, which has a variable in it" in answer["message"]
