from tests.services.stories import ask, configure


def revert(bot, repo):
    original = repo.open_pull("bob", {"VERSION": "2.0\n"}, "Use 2.0", labels=["ciflow/trunk"])
    original.land()
    yield
    ask(bot, original, "@bot revert -m it breaks the build")
    (pull,) = repo.open_pulls
    assert (pull.read("VERSION"), repo.ci_tags) == ("1.0\n", [("ciflow/trunk/3", pull.head)])


def close_a_companion(bot, repo):
    """The repository under test is the companion, since the suite compares its end state."""
    leader = repo.github.create_repo("acme/leader", {"VERSION": "1.0\n"})
    leader.grant("alice", "write")
    tool = {"pins": [{"file": "VERSION"}], "companions": [repo.name]}
    configure(bot, repositories=[repo.name, leader.name], dependencies={"tool": tool})
    ask(bot, leader.open_issue("alice", "Move on", ""), "@bot bump tool 2.0")
    (original,), (companion,) = leader.open_pulls, repo.open_pulls
    original.land()
    bot.finish()
    yield
    ask(bot, original, "@bot revert")
    assert (companion.open, len(leader.open_pulls)) == (False, 1)
    assert "acme/leader#3 reverts" in bot.sticky(companion, "closed-by-revert")


def close_a_stale_revert(bot, repo):
    original = repo.open_pull("bob", {"VERSION": "2.0\n"}, "Use 2.0")
    original.land()
    ask(bot, original, "@bot revert")
    (pull,) = repo.open_pulls
    yield
    repo.commit({"VERSION": "1.0\n"}, "Unbreak the build")
    bot.finish()
    assert (pull.open, bot.sticky(pull, "closed-by-revert") is None) == (False, False)
