"""A bump and its revert give back the first bytes, through the real commands and real git."""

import codecs
import tempfile
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from tests.harness import Terminal
from tests.seeded import seeded
from tests.standin import GitRepo

# § marks the version, and ¶ the text of a comment on the line above it.
FILES = {
    "r.txt": ({"requirement": "r.txt", "package": "gizmo"}, "# ¶\nGizmo[gpu] == § ; os_name=='nt'\n"),
    "Dockerfile": ({"variable": "Dockerfile", "name": "GIZMO"}, '# ¶\nARG GIZMO="§" \n'),
    "a.yaml": ({"key": "a.yaml", "at": "b.c"}, "b:\n  # ¶\n  c: '§'\n"),
    "a.toml": ({"key": "a.toml", "at": "b.c"}, '# ¶\nb = {c = "§"}\n'),
    "a.json": ({"key": "a.json", "at": "c"}, '{"note": "¶",\n\t"c": "§"}\n'),
    "a.cmake": ({"regex": "a.cmake", "pattern": r"TAG (?P<value>\S+)"}, "# ¶\n  TAG §\n"),
}
SAVED_AS = {
    "clean": lambda text: text.encode(),
    "crlf": lambda text: text.replace("\n", "\r\n").encode(),
    "mixed line ends": lambda text: text.replace("\n", "\r\n", 1).encode(),
    "no final newline": lambda text: text.rstrip("\n").encode(),
    "bom": lambda text: text.encode("utf-8-sig"),
    "latin-1": lambda text: text.encode("latin-1"),
    "utf-16": lambda text: codecs.BOM_UTF16_LE + text.replace("\n", "\r\n").encode("utf-16-le"),
}

versions = st.sampled_from(["0.9", "1.0", "1.0.0", "1.10rc1", "2.01", "2.1.0.post1", "20240101"])
# Each file has a version of its own, so a revert must restore drift too.
projects = st.fixed_dictionaries(dict.fromkeys(FILES, st.tuples(versions, st.sampled_from(list(SAVED_AS)))))


def contents(project, comment, version=None):
    return {
        path: SAVED_AS[saved_as](FILES[path][1].replace("§", version or own).replace("¶", comment))
        for path, (own, saved_as) in project.items()
    }


def made_by(repo, answer):
    assert answer["status"] == "done", answer["message"]
    commit = answer["changes"][0]["commit"]
    return {path: repo.run("show", f"{commit}:{path}").stdout for path in FILES}, repo.message(commit)


@pytest.mark.parametrize("comment", ["café", "thé"], ids=["straight after", "after a change beside the pins"])
@seeded(6)
@given(project=projects, version=st.sampled_from(["20250101", "20250101.10.2"]))
def test_a_bump_and_its_revert_give_back_the_first_bytes(tmp_path, no_faults, comment, project, version):
    folder = Path(tempfile.mkdtemp(dir=tmp_path))
    repo = GitRepo(folder / "clone")
    terminal = Terminal(repo.path, folder / "config.yaml")
    terminal.configure(dependencies={"gizmo": {"pins": [pin for pin, _ in FILES.values()]}})
    repo.commit(contents(project, "café"))

    bumped, message = made_by(repo, terminal("bump", "gizmo", version))
    assert bumped == contents(project, "café", version)
    repo.commit(bumped, message.replace("\n", " (#7)\n", 1))
    repo.commit(contents(project, comment, version), "Reword the comments (#8)")

    reverted, _ = made_by(repo, terminal("revert", "7"))
    assert reverted == contents(project, comment)
