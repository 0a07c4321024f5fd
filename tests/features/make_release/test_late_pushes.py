"""A push that its attempt gave up on arrives after the next attempt has looked."""

from tests.standin import faults


def reply_despite_late_push(bot, repo, command, ref):
    bot.github.after("POST .*/git-receive-pack", faults.BAD_GATEWAY)
    comment = repo.thread(1).comment("maya", command)
    bot.settle()
    pushed = repo.git("rev-parse", ref).strip()
    repo.git("update-ref", "-d", ref)
    bot.github.before("POST .*/git-receive-pack", lambda _: repo.git("update-ref", ref, pushed) and None)
    repo.commit({"README.md": "main moves on\n"})
    bot.wait(minutes=1)
    bot.wait(minutes=1)
    (reply,) = bot.replies_to(repo.thread(1), comment)
    assert repo.git("rev-parse", ref).strip() == pushed
    return reply


def test_a_cut_carries_on(bot, small):
    small.commit({"version.txt": "2.1.0a0\n"})
    reply = reply_despite_late_push(bot, small, "@bot release cut 2.1", "refs/heads/release/2.1")
    assert ("✅" in reply, len(small.open_pulls)) == (True, 2)


def test_a_candidate_is_tagged_once(bot, small):
    small.create_branch("release/2.1")
    small.check(small.tip("release/2.1"), "tests")
    reply = reply_despite_late_push(bot, small, "@bot release rc 2.1.0", "refs/tags/v2.1.0-rc1")
    assert ("✅" in reply, small.git("tag").split()) == (True, ["v2.1.0-rc1"])


def test_a_release_is_published(bot, small):
    small.create_branch("release/2.1")
    small.check(small.tag("v2.1.0-rc1", small.tip("release/2.1")), "tests")
    reply = reply_despite_late_push(bot, small, "@bot release publish 2.1.0", "refs/tags/v2.1.0")
    assert ("✅" in reply, len(small.releases)) == (True, 1)
