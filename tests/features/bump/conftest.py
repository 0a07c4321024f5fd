import pytest


@pytest.fixture
def bump(clone, terminal):
    """Commits the files and bumps offline. The answer gains the new text of each changed file."""
    terminal.configure(discover=True)

    def run(files, line):
        clone.commit(files)
        answer = terminal("bump", *line.split(), "--offline")
        commit = answer["changes"][0]["commit"] if answer["changes"] else "main"
        paths = clone.git("diff", "--name-only", "main", commit).split()
        return answer | {"files": {path: clone.read(path, commit) for path in paths}}

    return run
