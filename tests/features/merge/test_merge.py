"""`merge` and its flags, from the comment to the commit."""

from tests.features.merge.merging import approved, endings, merge_calls, passes, waiting
from tests.harness import Terminal


def test_a_ready_pull_is_squashed_at_once(bot, github, small):
    body = "Fixes #1 [skip ci]\n\n<!-- a template -->\ncc @everyone\nApproved-by: maya"
    pull = approved(small, body=body)

    reply = bot.ask(pull, "@bot merge")

    assert f"Merged `{pull.head[:7]}` into `main` as {small.sha('main')}" in reply
    assert merge_calls(github)[0].json["sha"] == pull.head
    assert small.message("main").replace("\u2060", "|").strip() == (
        "Add a (#2)\n\nFixes #1 [|skip ci]\n\nA|pproved-by: maya\n\n"
        "Approved-by: bob\nMerge-requested-by: alice"
    )
    assert pull.merged
    assert not small.thread(1).open
    assert (len(pull.replies), pull.labels) == (1, [])


def test_it_waits_for_checks_and_says_once_how_it_ended(bot, small):
    pull = approved(small, None)

    reply = bot.ask(pull, "@bot merge")
    assert f"`{pull.head[:7]}` into `main`" in reply
    assert "`CI / test` must finish" in reply
    assert pull.labels == ["merging"]
    assert not pull.merged

    passes(bot, pull)
    bot.wait(days=2)
    (ending,) = endings(pull)
    assert ending.startswith("@alice Merged")
    assert pull.merged
    assert pull.labels == []


def test_every_unmet_condition_is_reported_at_once(bot, small):
    small.protect("main", checks=["test", "docs"], merge_queue=True)
    pull = small.open_pull("alice", {"VERSION": "2\n"}, body="Depends-On: acme/nowhere#7", draft=True)
    small.commit({"VERSION": "3\n"})
    small.check(pull.head, "test", "failure")
    pull.review("maya", "request_changes")
    pull.review("rita")
    small.github.outbox.clear()

    reply = bot.ask(pull, "@bot merge")

    for cause in ("draft", "merge queue", "conflicts", "`maya` requested changes", "acme/nowhere#7"):
        assert cause in reply
    assert "`rita` approved, but" in reply
    assert "CI failed" in reply
    assert "`docs` has not reported" in reply
    assert (bot.status, pull.labels) == ("refused", [])


def test_a_stacked_pull_is_refused(bot, small):
    pull = approved(small, base=approved(small).branch)
    assert "stacked on another PR" in bot.ask(pull, "@bot merge")


def test_a_rule_names_a_team_and_checks(bot, github, small):
    github.create_team("acme/docs", ["rita"])
    rules = [{"name": "Docs", "paths": "docs/**", "approvers": "acme/docs", "checks": "spelling"}]
    bot.configure(shipped=False, merge={"rules": rules, "method": "merge"})
    pull = approved(small, "failure", files={"docs/a.md": "a\n"})
    small.check(pull.head, "spelling")
    assert "from `acme/docs`" in bot.ask(pull, "@bot merge")

    pull.review("rita")
    reply = bot.ask(pull, "@bot merge")

    assert "Approved by `rita`" in reply
    assert "not required" in reply
    assert small.sha("main^2") == pull.head


def test_broken_trunk_is_excused_and_a_new_failure_ends_the_wait(bot, small):
    small.check("main", "gpu", "failure")
    excused, broken = waiting(bot, small), waiting(bot, small)

    small.check(excused.head, "gpu", "failure")
    small.check(broken.head, "test", "failure")
    passes(bot, excused)

    assert excused.merged
    assert "broken trunk" in endings(excused)[0]
    assert "Excused-check: CI / gpu (broken trunk)" in small.message("main")
    assert not broken.merged
    assert "CI failed" in endings(broken)[0]
    assert broken.labels == []


def test_ignore_excuses_only_what_was_failing(bot, small):
    first, second = approved(small, None), approved(small, None)
    for pull in (first, second):
        small.check(pull.head, "gpu", "failure")
        assert "Ignored, by `-i`" in bot.ask(pull, "@bot merge -i")

    small.check(second.head, "test", "failure")
    passes(bot, first)

    assert first.merged
    assert "Ignored-check: CI / gpu" in small.message("main")
    assert not second.merged
    assert "CI / test" in endings(second)[0]


def test_force_skips_ci_and_never_approval(bot, small):
    bot.configure(shipped=False, merge={"method": "rebase"})
    pull = small.open_pull("alice", {"a.txt": "a\n"})
    small.check(pull.head, "test", "failure")
    small.github.outbox.clear()
    command = '@bot merge -f "runners are down [skip ci], closes #1"'

    assert "needs maintain access" in bot.ask(pull, command)
    assert "needs an approval" in bot.ask(pull, command, by="maya")
    pull.review("bob")
    assert "Forced past CI by `maya`" in bot.ask(pull, command, by="maya")

    message = small.message("main")
    assert "Forced-by: maya\nForce-reason: runners are down" in message
    assert "[skip ci]" not in message
    assert small.thread(1).open


def test_contradictory_flags_are_invalid(bot, small):
    pull = approved(small)
    reply = bot.ask(pull, '@bot merge -f "why not" -i\n@bot merge --cancel -r\n@bot merge -ic', by="maya")
    assert reply.count("❓") == 3
    assert not pull.merged


def test_rebase_first_keeps_the_approval_and_the_request(bot, small):
    pull = approved(small)
    old, trunk = pull.head, small.commit({"trunk.txt": "1\n"})

    reply = bot.ask(pull, "@bot merge -r")
    assert small.sha(f"{pull.head}^") == trunk
    assert pull.head != old
    assert f"I will merge `{pull.head[:7]}`" in reply
    assert not pull.merged

    passes(bot, pull)
    assert pull.merged
    assert len(endings(pull)) == 1


def test_rebase_first_changes_nothing_that_it_cannot_merge(bot, small):
    pull = approved(small, files={"VERSION": "2\n"})
    head = pull.head
    small.commit({"VERSION": "3\n"})
    small.commit({"other.txt": "1\n"}, branch="side", parents=[small.sha("main")])

    assert "would land them unreviewed" in bot.ask(pull, "@bot merge -r side")
    assert "VERSION" in bot.ask(pull, "@bot merge -r")
    assert (bot.status, pull.head, pull.labels, endings(pull)) == ("refused", head, [], [])


def test_it_waits_for_ciflow_but_not_for_an_optional_job_on_hold(bot, small):
    bot.configure(shipped=False, ciflow={"allowed": ["trunk"]})
    small.protect("main", checks=["test"])
    pull = approved(small, labels=["ciflow/trunk"])
    small.check(pull.head, "deploy", "waiting", workflow="Deploy")
    assert "`ciflow/trunk` has started nothing" in bot.ask(pull, "@bot merge")

    small.check(pull.head, "gpu", None, workflow="trunk", ref="ciflow/trunk/2")
    bot.settle()
    assert not pull.merged
    small.check(pull.head, "gpu", workflow="trunk")
    bot.settle()
    assert pull.merged


def test_the_deadline_ends_a_wait(bot, small):
    bot.configure(shipped=False, merge={"timeout_hours": 2})
    pull = waiting(bot, small)

    bot.wait(hours=2, minutes=1)
    passes(bot, pull)

    (ending,) = endings(pull)
    assert "deadline" in ending
    assert "`CI / test` must finish" in ending
    assert not pull.merged
    assert pull.labels == []


def test_a_blocking_issue_holds_all_but_a_forced_merge(bot, small):
    bot.configure(shipped=False, merge={"blocking_label": "merge blocking"})
    issue = small.open_issue("maya", "CI is down", labels=["merge blocking"])
    held, forced = approved(small), approved(small)

    assert "#2 must be closed" in bot.ask(held, "@bot merge")
    bot.ask(forced, '@bot merge -f "mends CI"', by="maya")
    assert forced.merged
    assert not held.merged

    issue.close()
    bot.settle()
    assert held.merged


def test_depends_on_holds_until_the_other_has_landed_even_by_a_push(bot, github, small):
    builder = github.create_repo("acme/builder", {"README.md": "builder\n"})
    bot.configure(shipped=False, repositories=["acme/torchlet", "acme/builder"])
    first = builder.open_pull("alice", {"a.txt": "a\n"})
    pull = approved(small, body="Depends-On: acme/builder#1")
    assert "`acme/builder#1` must land first" in bot.ask(pull, "@bot merge")

    first.land("push")
    bot.settle()

    assert pull.merged
    assert not first.merged


def test_a_cycle_and_an_abandoned_dependency_are_errors(bot, small):
    pull, other = approved(small, body="Depends-On: #3"), approved(small, body="Depends-On: acme/torchlet#2")
    assert "`acme/torchlet#2` → `acme/torchlet#3` → `acme/torchlet#2`" in bot.ask(pull, "@bot merge")
    other.close()
    assert "closed without landing" in bot.ask(pull, "@bot merge")
    assert bot.status == "refused"


def test_a_dry_run_writes_only_its_reply(bot, small):
    for pull, said in ((approved(small), "now."), (approved(small, None), "once it is ready")):
        assert said in bot.ask(pull, "@bot merge --dry-run")
        assert (bot.status, pull.merged, pull.labels, len(pull.replies)) == ("planned", False, [], 1)


def test_a_terminal_merges_what_is_ready_and_cannot_wait(bot, github, small, monkeypatch):
    held, pull = waiting(bot, small), approved(small, None)
    monkeypatch.setenv("GITHUB_API_URL", github.api_url)
    monkeypatch.setenv("GITHUB_TOKEN", github.personal_token("maya"))
    monkeypatch.setenv("RELBOT_PACING", "off")
    terminal = Terminal(small.name, bot.config_path)

    answer = terminal("merge", pull.number)
    assert (answer["status"], [each["rule"] for each in answer["findings"]]) == (
        "refused",
        ["checks-pending"],
    )
    small.check(pull.head, "test")
    assert terminal("merge", pull.number)["status"] == "done"
    assert pull.merged

    assert terminal("merge", held.number, "--cancel")["status"] == "done"
    passes(bot, held)
    assert not held.merged
    assert "cancelled" in endings(held)[0]
