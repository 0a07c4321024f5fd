from tests.features.merge.merging import approved, merge_calls
from tests.services.stories import ask


def assert_merged(pull):
    assert (pull.merged, len(merge_calls(pull.github))) == (True, 1)
    assert "merging" not in pull.labels


def merge(bot, repo):
    pull = approved(repo)
    yield
    ask(bot, pull, "@bot merge")
    assert_merged(pull)


def merge_after_a_wait(bot, repo):
    pull = approved(repo, None)
    yield
    ask(bot, pull, "@bot merge")
    assert not pull.merged
    repo.check(pull.head, "test")
    bot.finish()
    assert_merged(pull)


def merge_after_a_rebase(bot, repo):
    pull = approved(repo, labels=["ciflow/trunk"])
    repo.tag("ciflow/trunk/2", pull.head)
    repo.ci_tags.clear()
    trunk = repo.commit({"trunk.txt": "1\n"})
    yield
    ask(bot, pull, "@bot merge -r")
    assert (pull.merged, repo.sha(f"{pull.head}^")) == (False, trunk)
    repo.check(pull.head, "test", ref="ciflow/trunk/2")
    bot.finish()
    assert_merged(pull)
    assert (repo.ci_tags, repo.tags()) == ([("ciflow/trunk/2", pull.head)], {})
