from tests.services.stories import ask


def revert(bot, repo):
    original = repo.open_pull("bob", {"VERSION": "2.0\n"}, "Use 2.0", labels=["ciflow/trunk"])
    original.land()
    yield
    ask(bot, original, "@bot revert -m it breaks the build")
    (pull,) = repo.open_pulls
    assert (pull.read("VERSION"), repo.ci_tags) == ("1.0\n", [("ciflow/trunk/3", pull.head)])
