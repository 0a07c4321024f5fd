import shlex

import pytest

from tests.harness import Terminal
from tests.standin import Gitlink, GitRepo

BROKEN = "! test -e vendor/lib/bug.c"


@pytest.fixture
def upstream(tmp_path):
    """Releases 1.0 to 1.3, two commits apart. The commit before 1.2 adds the bug."""
    repo = GitRepo(tmp_path / "lib", bare=True)
    repo.shas = []
    for number in range(7):
        files = {"bug.c" if number == 3 else "lib.c": f"{number}\n"}
        repo.shas.append(repo.commit(files, f"Change {number}, fixes #12 for @bob"))
        if number % 2 == 0:
            repo.tag(f"v1.{number // 2}")
    return repo


@pytest.fixture
def project(tmp_path, upstream):
    repo = GitRepo(tmp_path / "project", bare=False)
    repo.commit({"vendor/lib": Gitlink(upstream.shas[0]), "TAG": "v1.0\n"})
    return repo


@pytest.fixture
def relbot(project, upstream, tmp_path, no_faults):
    terminal = Terminal(project.path, tmp_path / "local.yaml")
    pins = [{"submodule": "vendor/lib"}, {"file": "TAG", "value": "{tag}"}]
    source = {"git": str(upstream.path)}
    terminal.configure(
        dependencies={"lib": {"source": source, "pins": pins}, "tag": {"source": source, "pins": pins[1]}}
    )
    return terminal


def bisect(relbot, run, *more, good="1.0", bad="1.3", name="lib"):
    return relbot("bisect", name, "--good", good, "--bad", bad, "--run", run, *more)


def test_it_finds_the_release_and_then_the_commit_and_leaves_the_clone_alone(relbot, project, upstream):
    (project.path / "TAG").write_text("edited\n")
    before = project.git("status", "--porcelain=v2", "--branch"), project.branches()
    is_probe = 'test "$(cat TAG)" = "v$RELBOT_VERSION" -a "$(git -C vendor/lib rev-parse HEAD)" = $RELBOT_SHA'

    assert bisect(relbot, f"{is_probe} || exit 125; {BROKEN}")["bisect"] == {
        "first_bad": "1.2",
        "last_good": "1.1",
        "steps": 6,
    }
    offer = bisect(relbot, BROKEN, good="1.1", bad="1.2")["message"].splitlines()[-2]
    within = relbot(*shlex.split(offer)[1:])

    assert (within["bisect"]["last_good"], within["bisect"]["first_bad"]) == tuple(upstream.shas[2:4])
    assert all(
        text in within["message"]
        for text in ("`bug.c`", "alice", f"hold lib {upstream.shas[3]}", "hold lib 1.2")
    )
    assert not any(text in within["message"] for text in ("@bob", "#12"))
    assert (project.git("status", "--porcelain=v2", "--branch"), project.branches()) == before


def test_a_skip_that_hides_the_culprit_gives_the_range(relbot):
    found = bisect(relbot, f"test $RELBOT_VERSION = 1.1 && exit 125; {BROKEN}", bad="1.2")["bisect"]
    assert (found["first_bad"], found["last_good"], found["suspects"]) == (None, "1.0", ["1.1", "1.2"])


@pytest.mark.parametrize(
    ("run", "more", "options", "status", "said"),
    [
        ("echo no compiler; exit 2", [], {}, "refused", "no compiler"),
        ("true", [], {}, "refused", "The bad end, `lib 1.3`, passes"),
        ("true", [], {"good": "1.3", "bad": "1.0"}, "invalid", "must be older"),
        ("true", [], {"bad": "1.9"}, "refused", "has no release `1.9`"),
        ("true", ["--commits"], {"name": "tag"}, "refused", "none of its pins can hold one"),
        ("false", ["--dry-run", "--commits"], {}, "planned", "6 suspects"),
    ],
)
def test_what_cannot_be_searched_is_explained(relbot, run, more, options, status, said):
    answer = bisect(relbot, run, *more, **options)
    assert (answer["status"], said in answer["message"]) == (status, True), answer["message"]
