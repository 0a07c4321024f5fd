"""A git source on the server's disk is named on GitHub by its folder alone."""

import pytest

from tests.standin.gitrepo import GitRepo


@pytest.mark.parametrize("scheme", ["", "file://"])
def test_nothing_on_github_shows_its_path(bot, small, tmp_path, scheme):
    upstream = GitRepo(tmp_path / "hidden" / "tool.git")
    for version in ("1.0", "1.1"):
        upstream.tag(version, upstream.commit({"VERSION": version}))
    for folder, version in ((upstream.path.with_name("gone.git"), "1.1"), (upstream.path, "9.9")):
        tool = {"source": {"git": f"{scheme}{folder}"}, "pins": [{"file": "VERSION"}]}
        bot.configure(shipped=False, dependencies={"tool": tool})
        reply = bot.ask(small.thread(1), f"@bot bump tool {version}")
        assert folder.name in reply
        assert "hidden" not in reply

    reply = bot.ask(small.thread(1), "@bot bump tool 1.1")
    (pull,) = small.pulls
    assert "hidden" not in reply + pull.body + small.message(pull.head)
