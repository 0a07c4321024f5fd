import tempfile
from pathlib import Path

from tests.advisories import record, write_records
from tests.features.release.releasing import release_2_1
from tests.index import PackageIndex
from tests.services.stories import ask, configure


def fix_on_two_branches(bot, repo):
    with tempfile.TemporaryDirectory() as folder, PackageIndex() as index:
        index.add("tool", "1.0", "1.0.1", "1.1")
        tool = {"source": {"pypi": "tool", "index": index.url}, "pins": [{"file": "VERSION"}]}
        source = write_records(Path(folder), record("X-1", "tool", ("0", "1.0.1")))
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
