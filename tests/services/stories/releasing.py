from tests.services.stories import ask


def _ready(repo):
    """2.1.1 is ready, with one picked fix. Returns that fix and the tracker."""
    repo.grant("alice", "maintain")
    repo.tag("v2.1.0", repo.create_branch("release/2.1"))
    repo.create_milestone("2.1.1")
    tracker = repo.open_issue("maya", "[v2.1.1] Release Tracker", "")
    fix = repo.open_pull("bob", {"a.py": "fixed\n"}, "Fix a hang")
    fix.land()
    repo.check(repo.commit({"a.py": "fixed\n"}, f"Fix a hang (#{fix.number})", branch="release/2.1"), "tests")
    return fix, tracker


def cut(bot, repo):
    repo.grant("alice", "maintain")
    repo.commit({"version.txt": "2.1.0a0\n"})
    yield
    ask(bot, repo.thread(1), "@bot release cut 2.1")
    assert [pull.base for pull in repo.pulls] == ["release/2.1", "main"]
    assert (len(repo.issues), len(repo.milestones)) == (2, 1)


def candidate(bot, repo):
    _, tracker = _ready(repo)
    yield
    ask(bot, repo.thread(1), "@bot release rc 2.1.1")
    assert (list(repo.tags()), len(tracker.replies)) == (["v2.1.0", "v2.1.1-rc1"], 1)


def publish(bot, repo):
    fix, tracker = _ready(repo)
    repo.tag("v2.1.1-rc1", repo.tip("release/2.1"))
    yield
    ask(bot, repo.thread(1), "@bot release publish 2.1.1")
    assert repo.releases == [repo.latest_release]
    assert (len(fix.replies), tracker.open, repo.milestones[0].open) == (1, False, False)
