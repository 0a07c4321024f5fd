from tests.features.bisect.bisecting import broken_from, fail, run_ci, upstream
from tests.services.stories import ask, configure


def bisect(bot, repo):
    source = upstream(bot.folder, releases=2)
    configure(bot, dependencies={"tool": {"source": source, "pins": [{"file": "VERSION"}]}})
    pull = repo.open_pull("bob", {"VERSION": "1.1\n"}, "Update tool")
    fail(repo, pull)
    yield
    ask(bot, pull, "@bot bisect")
    tested = run_ci(repo, bot.finish, broken_from("1.1"))
    assert [sha for _, sha in repo.ci_tags] == tested
    assert (len(tested), len(repo.pulls), repo.open_pulls) == (4, 2, [pull])
    assert "The first bad release of `tool` is `1.1`" in pull.replies[-1]
