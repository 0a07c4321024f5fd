def test_a_bump_is_not_merged_once_its_version_is_held(bot, small, github):
    bot.ask(small.thread(1), "@bot bump tool 1.1")
    (pull,) = small.open_pulls
    pull.review("bob")
    small.check(pull.head, "test")
    github.advance(seconds=5)
    bot.ask(pull, "@bot hold tool 1.1 -m broken")

    assert "It bumps `tool` to a version that is held" in bot.ask(pull, "@bot merge")
    assert not pull.merged


def test_a_bump_is_not_merged_once_its_version_is_outside_allowed(bot, small, github):
    bot.ask(small.thread(1), "@bot bump tool 1.1")
    (pull,) = small.open_pulls
    pull.review("bob")
    small.check(pull.head, "test")
    github.advance(seconds=5)
    bot.configure(shipped=False, dependencies={"tool": {"pins": [{"file": "VERSION"}], "allowed": "<1.1"}})

    assert "It bumps `tool` to a version outside `allowed`" in bot.ask(pull, "@bot merge")
    assert not pull.merged
