"""A bump PR that conflicts is told the command that rebuilds it."""

import pytest

from tests.pinned_packages import ask


@pytest.mark.parametrize(
    ("base", "rebuild"), [("main", "@bot check tool"), ("topic", "@bot bump tool 2.0 --base topic")]
)
def test_the_command_that_is_offered_rebuilds_it(bot, small, base, rebuild):
    small.create_branch("topic", "main")
    ask(bot, small.thread(1), f"/bump tool 2.0 --base {base}")
    (pull,) = small.open_pulls
    small.commit({"VERSION": "1.1\n"}, "Meanwhile", branch=base)

    for asked in ("/merge", "/rebase"):
        assert f"comment `{rebuild}`." in ask(bot, pull, asked)
    ask(bot, pull, rebuild)

    assert small.open_pulls == [pull]
    assert (pull.read("VERSION"), small.sha(f"{pull.head}^")) == ("2.0\n", small.sha(base))
