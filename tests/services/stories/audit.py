import tempfile
from pathlib import Path

from tests.advisories import record, write_records
from tests.features.release.releasing import release_2_1
from tests.services.stories import ask, configure
from tests.standin import GitRepo


def fix_on_two_branches(bot, repo):
    with tempfile.TemporaryDirectory() as folder:
        upstream = GitRepo(Path(folder, "tool"))
        first, second = (upstream.commit({"f": each}) for each in "ab")
        upstream.tag("v1.0", first)
        upstream.tag("v1.0.1", second)
        flaw = record("X-1", str(upstream.path), (first, second), ecosystem="GIT")
        tool = {"source": {"git": str(upstream.path)}, "pins": [{"file": "VERSION"}]}
        source = write_records(Path(folder, "records"), flaw)
        configure(bot, advisories={"source": source}, dependencies={"tool": tool})
        tracker = release_2_1(repo).open_issue("maya", "[v.2.1.1] Release Tracker", "")
        yield
        ask(bot, repo.thread(1), "@bot audit --fix")
    main, release = repo.pulls
    assert (main.read("VERSION"), release.read("VERSION"), release.milestone) == (
        "1.0.1\n",
        "1.0.1\n",
        "2.1.1",
    )
    assert [sum("on other branches too" in each for each in pull.replies) for pull in repo.pulls] == [1, 1]
    assert len(tracker.replies) == 1
