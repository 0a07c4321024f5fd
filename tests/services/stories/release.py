from tests.features.release.releasing import release_2_1
from tests.services.stories import ask

PICK = "@bot cherry-pick --onto release/2.1 -c regression --fixes #1"


def fix_for_a_release(repo):
    release_2_1(repo).open_issue("maya", "[v.2.1.1] Release Tracker", "")
    return repo.open_pull("bob", {"a.py": "fixed\n"}, "Fix a hang", labels=["module: core"])


def assert_picked(repo):
    (pick,) = repo.open_pulls
    assert (pick.base, pick.read("a.py"), pick.milestone) == ("release/2.1", "fixed\n", "2.1.1")
    assert len(repo.thread(2).replies) == 1


def cherry_pick(bot, repo):
    fix = fix_for_a_release(repo)
    fix.land()
    yield
    ask(bot, fix, PICK)
    assert_picked(repo)


def cherry_pick_after_the_landing(bot, repo):
    fix = fix_for_a_release(repo)
    yield
    ask(bot, fix, PICK)
    assert repo.open_pulls == [fix]
    fix.land()
    bot.finish()
    assert_picked(repo)
