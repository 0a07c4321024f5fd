"""Who may command, what fires, and that each comment gets exactly one answer."""

from bot.context.flood import REPLIES_PER_PERSON
from tests.standin import faults

TOOL = {"tool": {"pins": [{"file": "VERSION"}]}}


def test_reviews_and_review_comments_carry_commands_too(bot, small):
    pull = small.open_pull("bob", {"a.txt": "a\n"}, "Add a")
    pull.review("alice", "comment", "@BOT Help")
    pull.review_comment("alice", "[@bot](https://example.com/bot)\u00a0help bump")
    bot.settle()

    overview, manual = [body for body in pull.replies if "relbot:reply" in body]
    assert "| `@bot bump nccl 2.17.1` |" in overview
    assert "`--variant V`" in manual


def test_quotes_edits_strangers_mentions_and_the_bots_own_words_never_fire(bot, small, github):
    issue = small.thread(1)
    issue.comment("alice", "> @bot bump tool 2\n\n```\n/bump tool 2\n```\n<!--\n/bump tool 2\n-->\n/lgtm")
    issue.comment("alice", "@bob bump tool 2")
    issue.comment("alice", "typo").edit("@bot bump tool 2")
    issue.comment(github.bot_login, "@bot bump tool 2")
    bot.settle()

    assert github.writes == []


def test_a_delivery_that_comes_again_does_nothing_even_if_the_queue_forgot(bot, small, github):
    small.thread(1).comment("alice", "@bot bump tool 2")
    (delivery,) = github.outbox.drain()
    bot.deliver(delivery, form=True)
    bot.deliver(delivery)
    bot.settle()
    github.clear_logs()

    bot.run(bot.outcomes[0][0])

    assert github.writes == []
    assert len(small.thread(1).replies) == len(small.open_pulls) == 1


def test_several_commands_share_one_reply_and_each_mistake_gets_its_cause(bot, small):
    lines = [
        "@bot bmup tool",
        "/bump tol 2",
        "/bump tool 2 --dryrun",
        "/bump",
        "@bot bump tool 2 -m it’s time",
    ]
    reply = bot.ask(small.thread(1), "\r\n".join(lines))

    answers = reply.split("\n\n---\n\n")
    assert "Did you mean `bump`?" in answers[0]
    assert "Did you mean `tool`?" in answers[1]
    assert "--dry-run" in answers[2]
    assert "For example: `@bot bump nccl 2.17.1`" in answers[3]
    assert "Opened [#2]" in answers[4]
    assert "Reason: it’s time" in small.open_pulls[0].body
    assert "10 commands at most" in bot.ask(small.thread(1), "/help\n" * 11)


def test_the_role_comes_from_the_permission_endpoint(bot, small, github):
    issue = small.thread(1)
    assert "`bump` needs write access to `acme/torchlet`; `tess` has triage access" in bot.ask(
        issue, "@bot bump tool 2", by="tess"
    )

    hook = github.before("/permission", faults.BAD_GATEWAY, times=None)
    issue.comment("alice", "@bot bump tool 2")
    bot.settle()
    bot.give_up()
    assert (bot.status, small.pulls) == ("failed", [])

    hook.cancel()
    bot.configure(shipped=False, dependencies=TOOL, permissions={"bump": "triage"})
    assert "Opened" in bot.ask(issue, "@bot bump tool 2", by="tess")


def test_a_reason_stays_text(bot, small):
    bot.ask(small.thread(1), '@bot bump tool 2 -m "cc @bob, fixes #1 [skip ci] <!-- relbot:reply x -->"')

    (pull,) = small.open_pulls
    for text in (pull.body, small.message(pull.head)):
        for active in ("@bob", "fixes #1", "[skip ci]", "<!-- relbot:reply"):
            assert active not in text
    assert "not a valid branch" in bot.ask(small.thread(1), "@bot bump tool 3 --base=--upload-pack=x")


def test_a_repository_may_replace_policy_but_not_overreach(bot, small):
    small.commit({".github/relbot.yaml": "mention: helper\nlabels: {bump: [own]}\n"}, "Configure")
    assert "Opened" in bot.ask(small.thread(1), "@helper bump tool 2")
    assert small.open_pulls[0].labels == ["own"]

    small.commit({".github/relbot.yaml": "\nrun: {sandbox: []}\n"}, "Overreach")
    assert "`.github/relbot.yaml:2`, `run`: only the operator" in bot.ask(small.thread(1), "@bot bump tool 3")
    assert "| Example |" in bot.ask(small.thread(1), "@bot help")


def test_a_dry_run_only_answers_and_a_pause_writes_nothing(bot, small, github):
    small.commit({".github/relbot.yaml": "dry_run: false\npaused: false\n"}, "Try to lift them")
    flows = {"ciflow": {"allowed": ["trunk"]}, "dependencies": TOOL}
    bot.configure(shipped=False, dry_run=["acme/torchlet"], **flows)
    small.open_pull("alice", {"a.txt": "a\n"}, "Add a").label("ciflow/trunk")

    reply = bot.ask(small.thread(1), "@bot bump tool 2")
    assert "Dry run: I would propose `relbot/bump-tool`" in reply
    assert "-1.0\n+2\n" in reply
    assert len(github.writes) == 2  # the reaction and the reply

    github.clear_logs()
    bot.configure(shipped=False, paused=True, **flows)
    small.thread(1).comment("alice", "@bot bump tool 2")
    small.open_pulls[0].push({"a.txt": "b\n"})
    bot.settle()
    assert github.writes == []


def test_a_mistake_in_a_repositorys_file_does_not_lift_its_pause(bot, small, github):
    small.commit({".github/relbot.yaml": "paused: true\nlabels: {\n"}, "Pause")
    small.thread(1).comment("alice", "@bot help")
    bot.settle()

    assert github.writes == []


def test_a_command_waits_for_credentials_that_have_lapsed(bot, small, github):
    hook = github.before("", faults.error(401, "Bad credentials"), times=None)
    small.thread(1).comment("alice", "@bot help")
    bot.settle()
    hook.cancel()
    bot.wait(minutes=1)

    assert len(small.thread(1).replies) == 1


def test_a_strangers_flood_gets_few_replies_and_then_costs_nothing(bot, small, github):
    issue = small.thread(1)
    issue.comment("mallory", "@bob check this")  # not for the bot, so it does not count
    for _ in range(REPLIES_PER_PERSON + 1):
        issue.comment("mallory", "@bot bump tool 2")
    bot.settle()
    github.clear_logs()
    for _ in range(20):
        issue.comment("mallory", "@bot help")
    bot.settle()

    assert len(issue.replies) == REPLIES_PER_PERSON
    assert github.requests == github.git_requests == []
    assert "| Example |" in bot.ask(issue, "@bot help")


def test_a_strangers_flood_of_approvals_soon_costs_nothing(bot, small, github):
    pull = small.open_pull("bob", {"a.txt": "a\n"}, "Add a")
    for _ in range(REPLIES_PER_PERSON + 1):
        pull.review("mallory", "approve")
    bot.settle()
    github.clear_logs()
    for _ in range(20):
        pull.review("mallory", "approve")
    bot.settle()

    assert github.requests == github.git_requests == []
    assert "| Example |" in bot.ask(pull, "@bot help", by="mallory")


def test_each_write_is_audited(bot, small, github, caplog):
    caplog.set_level("INFO", "relbot.audit")
    github.after("POST .*/reactions$", faults.DROPPED)
    bot.ask(small.thread(1), "@bot bump tool 2")

    asked = [record for record in caplog.records if getattr(record, "asked_by", None) == "alice"]
    assert len(asked) == 5  # reaction, push, PR, provenance, reply
    assert asked[1].getMessage().startswith("push branch relbot/bump-tool at ")
    assert [hasattr(record, "unconfirmed") for record in asked] == [True, False, False, False, False]
