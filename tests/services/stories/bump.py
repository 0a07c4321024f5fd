from tests.services.stories import ask


def bump(bot, repo):
    yield
    ask(bot, repo.thread(1), "@bot bump tool 1.1")
    (pull,) = repo.pulls
    assert (pull.read("VERSION"), pull.reviewers) == ("1.1\n", ["bob"])
    assert sorted(repo.ci_tags) == [("ciflow/periodic/2", pull.head), ("ciflow/trunk/2", pull.head)]


def bump_of_an_open_pull(bot, repo):
    ask(bot, repo.thread(1), "@bot bump tool 1.1")
    repo.ci_tags.clear()
    yield
    ask(bot, repo.thread(1), "@bot bump tool 1.2")
    (pull,) = repo.pulls
    assert (pull.read("VERSION"), len(pull.commits())) == ("1.2\n", 1)
    assert sorted(repo.ci_tags) == [("ciflow/periodic/2", pull.head), ("ciflow/trunk/2", pull.head)]
