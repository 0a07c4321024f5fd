"""The scheduled check, and what becomes of its PRs."""

from bot.core import markers
from bot.core.model import Event, Job
from tests.pinned_packages import ask, dashboard, host, packages, row
from tests.standin import faults


def configure(bot, *names, **keys):
    bot.configure(shipped=False, **{"dependencies": packages(*names), "dashboard": False} | keys)


def test_the_sample_project_gets_its_prs_and_a_second_run_writes_nothing(bot, sample, github):
    outcome = bot.tick("schedule")

    nccl, pillow = sample.repo.open_pulls
    assert nccl.title == "Bump nccl submodule from 2.14.3 to 2.17.1"
    assert pillow.title == "Bump pillow from 8.1.0 to 8.2.0"
    assert markers.peek("proposal", nccl.body)["requesters"] == []
    assert [finding.result for finding in outcome.findings] == ["review", "pass", "review"]
    assert row(dashboard(sample.repo).body, "`nccl` (cu12)")["PR"] == f"[#{nccl.number}]({nccl.url})"
    assert not any(call.path.endswith(f"/issues/{dashboard(sample.repo).number}") for call in github.writes)

    github.clear_logs()
    assert bot.tick("schedule").status == "unchanged"
    assert github.writes == []


def test_a_version_that_a_person_closed_stays_closed_and_one_that_the_bot_closed_does_not(bot, github, index):
    repo = host(github, index, "a")
    configure(bot, "a")
    bot.tick("schedule")
    repo.open_pulls[0].close(by="alice")
    repo.delete_branch("relbot/bump-a")
    assert "`1.1` is declined: [#1]" in bot.tick("schedule").message
    assert repo.open_pulls == []

    index.add("a", "1.2")
    bot.tick("schedule")
    (second,) = repo.open_pulls
    index.add("a", "1.2", yanked="broken")
    bot.tick("schedule")
    assert (repo.open_pulls, repo.tip("relbot/bump-a")) == ([], None)
    assert "`a` `1.2` is yanked: broken." in bot.sticky(second, "check")

    index.add("a", "1.2")
    bot.tick("schedule")
    assert [pull.read("a") for pull in repo.open_pulls] == ["1.2"]


def test_conflicts_are_rebuilt_keeping_a_persons_version_and_words(bot, github, index):
    repo = host(github, index, "a", "b")
    repo.commit({"r.txt": "a==1.0\nnumpy==1\nb==1.0\n"})
    listed = {
        name: {"source": {"pypi": name}, "pins": {"requirement": "r.txt", "package": name}} for name in "ab"
    }
    configure(bot, dependencies=listed)
    ask(bot, repo.open_issue("alice", "Chat", ""), "@bot bump a 1.1 -m fixes the hang")
    index.add("a", "1.2")
    bot.tick("schedule")
    chosen, scheduled = repo.open_pulls
    repo.commit({"r.txt": "a==1.0\nnumpy==2\nb==1.0\n"})

    bot.tick("schedule")

    assert chosen.read("r.txt") == "a==1.1\nnumpy==2\nb==1.0\n"
    assert scheduled.read("r.txt") == "a==1.0\nnumpy==2\nb==1.1\n"
    assert "fixes the hang" in chosen.body
    assert markers.peek("proposal", chosen.body)["requesters"] == ["alice"]


def look_up_only(bot, job_id):
    bot.run(Job(job_id, "acme/torchlet", "acme/torchlet:check", Event("schedule")))


def test_queued_bumps_yield_to_a_person_and_keep_to_the_limit(bot, github, index):
    repo = host(github, index, "a", "b", "c")
    index.add("a", "1.2")
    configure(bot, "a", "b", "c", max_open_prs=2)
    look_up_only(bot, "one")
    look_up_only(bot, "two")
    held_back, bot.queue.waiting = bot.queue.waiting, []
    assert [job.lane for _, job in held_back] == ["acme/torchlet"] * 2
    ask(bot, repo.open_issue("alice", "Chat", ""), "@bot bump a 1.1")

    bot.queue.waiting += held_back
    bot.settle()

    assert [pull.title for pull in repo.open_pulls] == ["Bump a from 1.0 to 1.1", "Bump b from 1.0 to 1.1"]


def test_a_queued_bump_never_takes_a_pin_backwards(bot, github, index):
    repo = host(github, index, "a")
    configure(bot, "a")
    look_up_only(bot, "one")
    repo.commit({"a": "2.0"})

    bot.settle()

    assert repo.pulls == []


def test_an_outage_of_github_delays_a_step_and_repeats_nothing(bot, github, index):
    repo = host(github, index, "a")
    configure(bot, "a")
    github.after("POST .*/pulls$", faults.DROPPED)
    bot.tick("schedule")
    bot.wait(minutes=1)
    (pull,) = repo.pulls
    assert markers.peek("proposal", pull.body)["head"] == pull.head

    repo.commit({"a": "1.1"})
    github.before("POST .*/git-receive-pack", faults.BAD_GATEWAY)
    bot.tick("schedule")
    bot.wait(minutes=1)
    assert (pull.open, repo.tip(pull.branch)) == (False, None)
    assert "`a` is at `1.1`" in bot.sticky(pull, "check")


def test_the_reply_passes_on_what_github_refused(bot, github, index):
    repo = host(github, index, "a")
    configure(bot, dependencies=packages("a", reviewers=["stranger"]))

    reply = ask(bot, repo.open_issue("alice", "Chat", ""), "@bot check")

    assert "GitHub would not ask `stranger` to review" in reply
    assert markers.peek("proposal", repo.open_pulls[0].body)["requesters"] == []


def test_a_retargeted_pr_is_left_and_one_of_a_dropped_dependency_is_closed(bot, github, index):
    repo = host(github, index, "a", "b")
    configure(bot, "a", "b")
    bot.tick("schedule")
    retargeted, dropped = repo.open_pulls
    repo.create_branch("next", "main")
    retargeted.change_base("next")
    index.add("a", "1.2")
    configure(bot, "a")

    assert "someone changed its base" in bot.tick("schedule").message

    assert [pull.read("a") for pull in repo.open_pulls] == ["1.1"]
    assert "no longer configured" in bot.sticky(dropped, "check")


def test_paused_and_dry_run_repositories_get_no_writes(bot, github, index):
    host(github, index, "a")
    for switch, status in {"paused": "unchanged", "dry_run": "planned"}.items():
        configure(bot, "a", dashboard=True, **{switch: True})
        assert bot.tick("schedule").status == status
    assert github.writes == []
