from tests.services.stories import ask, configure


def signed_bump(bot, repo):
    repo.github.install_app()
    configure(bot)
    repo.add_rule("main", "required_signatures")
    yield
    ask(bot, repo.thread(1), "@bot bump tool 1.1")
    (pull,) = repo.pulls
    assert (pull.read("VERSION"), pull.commits(), repo.is_signed(pull.head)) == ("1.1\n", [pull.head], True)
