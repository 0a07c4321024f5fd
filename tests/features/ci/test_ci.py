"""The CI comment, and `retry`."""

import pytest

from tests.harness import Terminal
from tests.standin import Response, faults


@pytest.fixture
def pull(small):
    return small.open_pull("mallory", {"a.txt": "a\n"}, "Add a", fork=True)


def own_pull(bot, repo, **keys):
    bot.configure(shipped=False, dependencies={"tool": {"pins": [{"file": "VERSION"}], **keys}})
    bot.ask(repo.thread(1), "@bot bump tool 2.0")
    return repo.pulls[0]


def section(report, title):
    return report.partition(f"**{title}**")[2].partition("\n\n")[0]


def flake(repo, *names):
    for name in names:
        repo.check("main", name, "failure")
        repo.check("main", name, "success")


def test_each_failure_is_sorted_with_its_evidence(bot, github, small, pull):
    merge_base = small.sha("main")
    small.check(merge_base, "docs", "failure")
    for name in ("unit", "rocm (unstable)"):
        small.check(merge_base, name)
    small.status(merge_base, "jenkins")
    later = small.commit({"b.txt": "b\n"})
    flake(small, "gpu", "build")
    for name in ("docs", "unit", "rocm (unstable)", "gpu", "build", "brand-new", "fixed"):
        small.check(pull.head, name, "failure", title="@everyone look" if name == "unit" else None)
    small.check(pull.head, "fixed")
    small.check(pull.head, "deploy", "waiting")
    small.status(pull.head, "jenkins", "error", url="https://ci.example/7")
    small.status(pull.head, "relbot/eligibility", "failure")
    github.outbox.clear()

    reply = bot.ask(pull, "@bot drci", by="mallory")

    report = bot.sticky(pull, "ci")
    assert "4 new failures, 3 unrelated failures, 1 pending, 1 passed" in reply
    assert f"Head `{pull.head[:7]}`, merge base `{merge_base[:7]}` on `main`" in report
    assert f"fails on the merge base, [`{merge_base[:7]}`]" in section(report, "Broken trunk")
    assert "`@bot rebase`" in report
    assert "`CI / gpu`" in section(report, "Flaky")
    assert later[:7] in section(report, "Flaky")
    assert "rocm" in section(report, "Unstable")
    brand_new, build, unit, jenkins = section(report, "New failures").strip().splitlines()
    assert "did not run on the base" in brand_new
    assert "never excuses a lint, build" in build
    assert "passes on the merge base" in unit
    assert "`@everyone look`" in unit
    assert "[`jenkins`](https://ci.example/7)" in jenkins
    assert "eligibility" not in report
    assert "on hold" in report


def test_once_asked_it_follows_a_forks_checks_and_pushes_and_edits_only_on_change(bot, github, small, pull):
    github.before("GET .*/commits/.*/pulls", Response.of(200, []), times=None)
    small.check(pull.head, "unit", "queued")
    bot.settle()
    assert pull.replies == []

    bot.ask(pull, "@bot ci")
    github.clear_logs()
    small.check(pull.head, "unit", "in_progress")
    small.status(pull.head, "relbot/eligibility")
    bot.settle()
    assert github.writes == []
    assert not [call for call in github.requests if small.sha("main") in call.path]

    github.advance(days=2)
    small.check(pull.head, "unit")
    bot.settle()
    assert "CI: 1 passed" in bot.sticky(pull, "ci")

    old = pull.head
    pull.push({"a.txt": "b\n"})
    small.check(old, "unit", "failure")
    bot.settle()
    assert f"no checks have reported yet\n\nHead `{pull.head[:7]}`" in bot.sticky(pull, "ci")


def test_on_all_pulls_if_configured_and_the_sweep_makes_up_for_lost_events(bot, github, small, pull):
    bot.configure(shipped=False, ci={"comment": "all", "flaky": [{"output": "timed out"}]})
    small.check("main", "unit")
    small.check(pull.head, "unit", "failure", summary="The download timed out")
    github.outbox.clear()

    bot.tick("sweep")

    assert "the `ci.flaky` rule `timed out`" in section(bot.sticky(pull, "ci"), "Flaky")
    assert small.reruns == []  # it is not the bot's own


def test_a_failure_becomes_broken_trunk_once_the_merge_base_reports(bot, github, small, pull):
    small.commit({"b.txt": "b\n"})
    small.check("main^", "unit", None)
    small.check(pull.head, "unit", "failure")
    github.outbox.clear()
    bot.ask(pull, "@bot ci")
    assert "still running on the merge base" in bot.sticky(pull, "ci")

    small.check("main^", "unit", "failure")
    github.clear_logs()
    bot.wait(minutes=11)
    assert "unit" in section(bot.sticky(pull, "ci"), "Broken trunk")


def test_the_bots_own_pull_gets_it_unasked_and_retries_flaky_jobs_once(bot, github, small):
    pull = own_pull(bot, small)
    assert bot.sticky(pull, "ci") is None
    flake(small, "gpu")
    small.check(pull.head, "unit", None)
    small.check(pull.head, "gpu", "failure")
    bot.settle()
    assert small.reruns == []  # its workflow is still running

    small.check(pull.head, "unit", "failure")
    bot.settle()
    assert small.reruns == ["gpu"]
    assert "running again after a failure" in bot.sticky(pull, "ci")

    small.check(pull.head, "gpu", "failure")
    bot.settle()
    assert small.reruns == ["gpu"]
    assert "1 new failure, 1 unrelated failure" in bot.sticky(pull, "ci")


def test_bursts_of_events_do_not_read_the_base_again_until_it_changes(bot, github, small, pull):
    bot.configure(shipped=False, ci={"comment": "all"})
    tip = small.commit({"b.txt": "b\n"})
    small.check(pull.head, "gpu", "failure")
    bot.settle()
    github.clear_logs()
    small.check(pull.head, "unit")
    bot.settle()
    assert not [call for call in github.requests if tip in call.path]

    flake(small, "gpu")
    small.check(pull.head, "docs")
    bot.settle()
    assert "gpu" in section(bot.sticky(pull, "ci"), "Flaky")


def test_it_says_when_a_ciflow_tag_has_started_nothing(bot, small):
    pull = own_pull(bot, small, ciflow=["trunk", "h100"])
    bot.wait(minutes=10)
    assert bot.sticky(pull, "ci") is None

    bot.wait(minutes=6)
    assert "`ciflow/h100/2` has started nothing** in 15 minutes" in bot.sticky(pull, "ci")

    for name in ("trunk", "h100"):
        small.check(pull.head, "test", workflow=name, ref=f"ciflow/{name}/2")
    bot.settle()
    assert "started nothing" not in bot.sticky(pull, "ci")


def test_retry_reruns_what_it_can_and_explains_the_rest(bot, github, small, pull):
    for workflow, name, result in [
        ("CI", "unit", "failure"),
        ("CI", "docs", "success"),
        ("Slow", "gpu", "failure"),
        ("Slow", "tpu", None),
    ]:
        small.check(pull.head, name, result, workflow=workflow)
    small.status(pull.head, "jenkins", "failure")
    github.outbox.clear()

    assert "needs write access" in bot.ask(pull, "@bot retry", by="mallory")
    assert "I would re-run 1 failed job" in bot.ask(pull, "@bot retry --dry-run")
    github.before("POST .*/rerun-failed-jobs", faults.error(403, "This workflow run is over a month old"))
    assert "over a month old" in bot.ask(pull, "@bot retry")
    assert (small.reruns, bot.status) == ([], "refused")

    reply = bot.ask(pull, "@bot retry")
    assert (small.reruns, bot.status) == (["unit"], "done")
    assert "is still running" in reply
    assert "not GitHub Actions jobs" in reply


def test_without_access_to_actions_checks_are_still_read(bot, github, small, pull):
    github.before("GET .*/actions/runs", faults.error(403, "Resource not accessible"), times=None)
    small.check(pull.head, "unit", "failure")
    github.outbox.clear()

    reply = bot.ask(pull, "@bot ci\n@bot retry")

    assert "1 new failure" in reply
    assert "no access to GitHub Actions" in reply


def test_commands_need_their_own_pull(bot, small, pull):
    assert "Ask on a pull request" in bot.ask(small.thread(1), "@bot ci")
    reply = bot.ask(pull, "@bot retry #7\n@bot rebase main\n@bot retry")
    assert "Ask on #7" in reply
    assert "did not expect `main`" in reply
    assert "nothing to retry" in reply


def test_a_terminal_prints_the_report_and_posts_nothing(bot, github, small, pull, monkeypatch):
    for name, value in bot.environment.items():
        monkeypatch.setenv(name, value)
    small.check(pull.head, "unit", "failure")
    terminal = Terminal(small.name, bot.config_path)

    answer = terminal("ci", pull.number)

    assert [(each["rule"], each["result"]) for each in answer["findings"]] == [("CI / unit", "fail")]
    assert github.writes == []
    assert "relbot ci 123" in terminal("ci")["message"]


@pytest.mark.parametrize("words", [["ci"], ["retry"], ["rebase"], ["label", "bug"]])
def test_a_local_clone_has_none_of_these(clone, terminal, words):
    assert terminal(*words)["status"] == "invalid"


@pytest.mark.parametrize(
    ("rule", "mistake"), [({"output": "(oom"}, "not a regular expression"), ({"job": "*"}, "give `job`")]
)
def test_a_flaky_rule_must_make_sense(clone, terminal, rule, mistake):
    clone.commit({"a.txt": "a\n"})
    terminal.configure(ci={"flaky": [rule]})
    assert mistake in terminal("validate")["message"]
