import pytest


def results(answer):
    return {finding["rule"]: finding["result"] for finding in answer["findings"]}


@pytest.fixture
def branched(clone):
    clone.create_branch("release/2.1", clone.commit({"version.txt": "2.1.0\n", "a.py": "a\n"}))
    return clone


def test_candidates_and_a_release_on_a_clone(branched, terminal):
    assert "no candidate" in terminal("release", "publish", "2.1.0")["message"]
    assert (terminal("release", "rc", "2.1.0", "--dry-run")["status"], branched.tags()) == ("planned", {})
    branched.tag("v2.1.0-rc9")
    assert terminal("release", "rc", "2.1.0")["status"] == "unchanged"
    tip = branched.commit({"b.py": ""}, branch="release/2.1")
    assert "moved past" in terminal("release", "publish", "2.1.0", "--override", "hurry")["message"]
    assert results(terminal("release", "rc", "2.1.0")) == {
        "ci": "unknown",
        "milestone": "unknown",
        "reverted": "pass",
        "pins": "pass",
        "version": "pass",
    }
    statuses = [terminal("release", "publish", "2.1.0", *more)["status"] for more in (["--dry-run"], [], [])]
    assert statuses == ["planned", "done", "unchanged"]
    assert branched.sha("v2.1.0-rc10") == branched.sha("v2.1.0") == tip
    assert "next patch is 2.1.1" in terminal("release", "rc", "2.1.0")["message"]


def test_each_fault_is_found_and_an_override_is_recorded(branched, terminal, index):
    index.add("pillow", "8.1.0")
    branched.create_branch("release/2.1", branched.commit({"b.py": "risky = 1\n"}, "Risky (#5)"))
    branched.commit({"b.py": None}, 'Back out "Risky" (#6)')
    branched.commit({"version.txt": "2.1.0a0\n", "requirements.txt": "pillow==8.1.9\n"}, branch="release/2.1")
    terminal.configure(discover=True, release={"needs_candidate": False})
    refused = terminal("release", "publish", "2.1.0")
    assert (refused["status"], branched.tags()) == ("refused", {})
    assert [rule for rule, result in results(refused).items() if result == "fail"] == [
        "reverted",
        "pins",
        "version",
    ]
    assert terminal("release", "publish", "2.1.0", "--override", "agreed")["status"] == "done"
    assert "Relbot-Override: reverted, pins, version: agreed" in branched.git("cat-file", "tag", "v2.1.0")


def test_candidates_and_the_version_file_can_be_configured(branched, terminal):
    branched.commit({"pkg.py": '__version__ = "2.1.0"\n', "version.txt": "0.0\n"}, branch="release/2.1")
    place = {"regex": "pkg.py", "pattern": '__version__ = "(?P<value>[^"]+)"'}
    terminal.configure(release={"candidate_tag": "ciflow/{version}-beta.{number}", "version_file": place})
    assert [terminal("release", "rc", "2.1.0")["status"] for _ in range(2)] == ["done", "unchanged"]
    assert list(branched.tags()) == ["ciflow/2.1.0-beta.1"]


def test_a_whole_release_on_github(bot, small):
    def ask(text, by="maya"):
        return bot.ask(small.thread(1), f"@bot release {text}", by=by)

    small.commit({"version.txt": "2.1.0a0\n"})
    assert "needs maintain access" in ask("cut 2.1", by="alice")
    assert "Would open the milestone" in ask("cut 2.1 --dry-run")
    ask("cut 2.1")
    tracker, (prepare, following) = small.thread(2), small.open_pulls
    assert (tracker.title, tracker.labels) == ("[v2.1.0] Release Tracker", ["release tracker"])
    assert (prepare.milestone, following.read("version.txt")) == ("2.1.0", "2.2.0a0\n")
    assert small.latest_status(prepare.head, "relbot/release").state == "success"
    fix = small.open_pull("bob", {"a.py": "fixed\n"}, "Fix a hang")
    fix.set_milestone("2.1.0")
    fix.land()
    refusal = ask("rc 2.1.0")
    for evidence in (
        "No CI has run",
        f"Still open: [#{prepare.number}",
        f"Not picked: [#{fix.number}",
        "2.1.0a0",
    ):
        assert evidence in refusal
    prepare.land()
    bot.ask(fix, "@bot cherry-pick --onto release/2.1 -c regression --fixes #1")
    small.open_pulls[-1].land()
    tip = small.tip("release/2.1")
    small.check(tip, "tests", "failure")
    assert "CI / tests" in ask("rc 2.1.0")
    ask('rc 2.1.0 --override "a flaky runner"')
    assert "`maya` overrode the checklist (ci): a flaky runner" in bot.sticky(tracker, "tagged-v2.1.0-rc1")
    small.check(tip, "tests", "success", new_run=True)
    assert "Would publish" in ask("publish 2.1.0 --dry-run")
    ask("publish 2.1.0")
    assert (small.sha("v2.1.0"), small.latest_release.tag) == (tip, "v2.1.0")
    assert f"- Fix a hang (#{fix.number}) by bob" in small.latest_release.body
    assert (tracker.open, small.milestones[0].open) == (False, False)
    assert "v2.1.0" in bot.sticky(fix, "released-v2.1.0")
    assert "released already" in ask("publish 2.1.0")


def test_a_patch_of_an_older_series_finishes_its_draft_and_is_not_the_latest(bot, small):
    small.tag("v2.0.0", small.create_branch("release/2.0"))
    small.tag("v2.1.0", small.commit({"new.py": ""}))
    small.latest_release = latest = small.release("v2.1.0", "")
    small.check(small.tag("v2.0.1-rc1", small.commit({"a.py": ""}, "Mend", branch="release/2.0")), "tests")
    draft = small.release("v2.0.1", "Thanks, all.", draft=True)
    bot.ask(small.thread(1), "@bot release publish 2.0.1", by="maya")
    assert (small.published("v2.0.1"), small.latest_release) == (draft, latest)
    assert draft.body.startswith("Thanks, all.\n\n1 change since `v2.0.0`.")
    assert small.sha("v2.0.1") == small.tip("release/2.0")


def test_a_half_published_release_is_finished_from_its_stored_tag(bot, small):
    stored = "v2.1.0\n\nRequested-by: maya\nRelbot-Request: issue_comment-1\nRelbot-Override: ci: agreed\n"
    small.create_branch("release/2.1")
    small.git("-c", "user.name=relbot", "-c", "user.email=relbot@localhost", "tag", "-m", stored, "v2.1.0")
    release, milestone = small.release("v2.1.0", "As it was."), small.create_milestone("v2.1.0")
    bot.ask(small.thread(1), "@bot release publish 2.1.0", by="maya")
    assert (small.releases, release.body, milestone.open) == ([release], "As it was.", False)


@pytest.mark.parametrize(("branch", "step"), [("release/2.1", ("rc", "2.1.0")), ("main", ("cut", "2.2"))])
def test_a_local_branch_that_is_behind_origins_is_not_used(branched, terminal, branch, step):
    stale = branched.sha(branch)
    branched.git("update-ref", f"refs/remotes/origin/{branch}", branched.commit({"b.py": ""}, branch=branch))
    branched.create_branch(branch, stale)
    assert f"that `origin/{branch}` has" in terminal("release", *step)["message"]
    assert (branched.tags(), "release/2.2" in branched.branches()) == ({}, False)
