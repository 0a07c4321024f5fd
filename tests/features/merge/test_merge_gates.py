"""What must stop a merge although the PR is approved and its CI is green."""

import pytest

from tests.features.merge.merging import approved, endings, passes, waiting

CONFIG = ".github/relbot.yaml"
TOOL = {"source": {"pypi": "tool"}, "pins": [{"requirement": "requirements.txt", "package": "tool"}]}


@pytest.fixture
def pinned(bot, small, index):
    index.add("tool", "1.0", "1.1", "1.2")
    small.commit({"requirements.txt": "tool==1.0\n"})
    bot.configure(shipped=False, dependencies={"tool": TOOL})
    return small


def readied(pull, by="bob"):
    pull.review(by)
    pull.repo.check(pull.head, "test")
    pull.github.advance(seconds=5)
    return pull


def test_only_force_goes_past_unsound_pins_whatever_the_status_says(bot, pinned):
    pull = approved(pinned, files={"requirements.txt": "tool==9.9\n"})
    pinned.status(pull.head, "relbot/pins", by="relbot")
    pinned.commit({"other.txt": "1\n"})
    for command in ("merge", "merge -i", "merge -r"):
        assert "has no `9.9`" in bot.ask(pull, f"@bot {command}")
        assert bot.status == "refused"

    bot.ask(pull, '@bot merge -f "the wheel is on its way"', by="maya")
    assert pull.merged


def test_a_merge_waits_for_an_index_that_is_down(bot, pinned, index):
    pull = approved(pinned, files={"requirements.txt": "tool==1.1\n"})
    index.down = True
    assert "The check of pins must finish" in bot.ask(pull, "@bot merge")
    index.down = False
    bot.tick("sweep")
    assert pull.merged


def test_a_persons_pull_is_told_of_a_hold(bot, pinned):
    bot.ask(pinned.thread(1), '@bot hold tool 1.1 -m "breaks H100"')
    pull = readied(pinned.open_pull("alice", {"requirements.txt": "tool==1.1\n"}))
    assert "`1.1` is held by `alice`: breaks H100" in bot.ask(pull, "@bot merge")
    assert "breaks H100" in bot.sticky(pull, "pins")

    bot.ask(pinned.thread(1), "@bot unhold tool")
    bot.ask(pull, "@bot merge")
    assert pull.merged


def test_a_bump_from_one_of_two_versions_passes_its_own_check(bot, pinned):
    pinned.commit({"requirements.txt": "tool==0.9 ; python_version < '3.9'\ntool==1.0\n"})
    bot.ask(pinned.thread(1), "@bot bump tool 1.2 --from 1.0")
    (pull,) = pinned.open_pulls
    assert pinned.latest_status(pull.head, "relbot/pins").state == "success"
    bot.ask(readied(pull), "@bot merge")
    assert pull.merged


def test_an_invalid_configuration_is_refused_and_its_fix_merges_under_the_last_valid_one(bot, small):
    small.commit({CONFIG: "mention: helper\nmerge: {rules: [{approvers: maya}]}\n"})
    typo = readied(approved(small, files={CONFIG: "mention: helper\nlables: {}\n"}), "maya")
    assert "`lables`" in bot.ask(typo, "@helper merge")
    typo.land()

    unrelated = readied(approved(small), "maya")
    assert "`lables`" in bot.ask(unrelated, "@helper merge")
    fix = approved(small, None, files={CONFIG: "mention: helper\nlabels: {}\n"})
    assert "from `maya`" in bot.ask(fix, "@helper merge")
    fix.review("maya")
    bot.ask(fix, "@helper merge")
    passes(bot, fix)
    assert (unrelated.merged, fix.merged) == (False, True)


def test_an_invalid_configuration_can_be_reverted(bot, small):
    typo = approved(small, files={CONFIG: "labels: {\n"})
    typo.land()
    bot.ask(typo, "/revert")
    (revert,) = small.open_pulls
    bot.ask(readied(revert), "@bot merge")
    assert revert.merged


def test_the_approval_of_someone_who_pushed_does_not_count(bot, small):
    pull = small.open_pull("alice", {"a.txt": "a\n"})
    commit = small.git("commit-tree", f"{pull.head}^{{tree}}", "-p", pull.head, "-m", "By nobody")
    small.git("update-ref", f"refs/heads/{pull.branch}", commit)
    small.refs_changed("bob")
    small.commit({"other.txt": "1\n"})
    bot.ask(pull, "@bot rebase")

    assert "`bob` pushed to this PR" in bot.ask(readied(pull), "@bot merge", by="bob")
    bot.ask(readied(pull, "maya"), "@bot merge", by="bob")
    assert "Approved-by: maya\nMerge-requested-by" in small.message("main")


def test_committers_count_as_pushers_where_github_has_no_log(bot, small):
    pull = small.open_pull("alice", {"a.txt": "a\n"})
    pull.push({"a.txt": "b\n"}, by="Robert <7+bob@users.noreply.github.com>")
    small.activity.clear()
    assert "`bob` pushed to this PR" in bot.ask(readied(pull), "@bot merge")


def test_a_push_to_an_earlier_branch_of_the_same_name_is_forgotten(bot, small, github):
    small.open_pull("bob", {"a.txt": "a\n"}, branch="topic").land()
    small.delete_branch("topic")
    github.advance(minutes=1)
    pull = approved(small, branch="topic")
    bot.ask(pull, "@bot merge")
    assert pull.merged


def test_a_rebased_head_must_get_the_checks_that_the_old_one_had(bot, small):
    pull = approved(small)
    small.status(pull.head, "cla")
    small.check(pull.head, "bench", workflow="Bench", event="workflow_dispatch")
    small.commit({"other.txt": "1\n"})
    bot.ask(pull, "@bot merge -r")
    small.status(pull.head, "cla")
    bot.wait(hours=2)
    bot.tick("sweep")
    assert not pull.merged

    passes(bot, pull)
    assert pull.merged


def test_a_job_that_the_base_has_renamed_is_not_awaited_for_long(bot, small):
    pull = approved(small)
    small.commit({"other.txt": "1\n"})
    bot.ask(pull, "@bot merge -r")
    small.check(pull.head, "unit tests")
    bot.settle()
    assert not pull.merged

    bot.wait(minutes=20)
    bot.tick("sweep")
    assert pull.merged


def test_merge_adds_its_labels_and_waits_for_what_they_start(bot, small):
    bot.configure(shipped=False, merge={"labels": "ciflow/trunk"})
    unapproved, pull = small.open_pull("alice", {"b.txt": "b\n"}), approved(small)
    bot.ask(unapproved, "@bot merge")
    bot.ask(pull, "@bot merge --dry-run")
    assert unapproved.labels == pull.labels == []

    bot.ask(pull, "@bot merge")
    assert (small.ci_tags, pull.merged) == ([(f"ciflow/trunk/{pull.number}", pull.head)], False)
    small.check(pull.head, "gpu", workflow="trunk", ref=f"ciflow/trunk/{pull.number}")
    bot.settle()
    assert pull.merged


def test_any_other_label_gets_time_to_start_its_checks(bot, small):
    bot.configure(shipped=False, merge={"labels": "run-slow"})
    pull = approved(small)
    assert "`run-slow` starts needs a moment" in bot.ask(pull, "@bot merge")
    bot.tick("sweep")
    assert not pull.merged

    bot.github.advance(minutes=3)
    bot.tick("sweep")
    assert pull.merged


def test_rebasing_first_starts_the_ciflow_runs_of_a_fork(bot, small):
    bot.configure(shipped=False, merge={"labels": "ciflow/trunk"})
    pull = readied(small.open_pull("stranger", {"a.txt": "a\n"}, fork=True))
    small.commit({"other.txt": "1\n"})
    bot.ask(pull, "@bot merge -r")
    assert small.ci_tags == [(f"ciflow/trunk/{pull.number}", pull.head)]


@pytest.mark.parametrize("meanwhile", ["closed", "open", "changed again"])
def test_what_landed_by_a_push_is_not_merged_again(bot, small, meanwhile):
    pull = approved(small, files={"a.txt": "a\n"})
    landed = pull.land("push")
    if meanwhile != "closed":
        pull.reopen()
    tip = small.commit({"a.txt": "b\n"}) if meanwhile == "changed again" else landed

    assert f"Already landed: {landed}" in bot.ask(pull, "@bot merge")
    assert (bot.status, small.sha("main")) == ("unchanged", tip)
    if meanwhile == "open":
        assert "Opened" in bot.ask(pull, "/revert")


@pytest.mark.parametrize(
    ("pushes", "message", "is_reverted"),
    [
        ([{"a": "1\n", "b": "1\n"}], "Take Alice's change", True),
        ([{"a": "1\n"}, {"b": "1\n"}], "Take a part", True),
        ([{"a": "1\n", "b": "1\n", "c": "1\n"}], "Take it and more", False),
        ([{"a": "1\n", "c": "1\n"}, {"b": "1\n"}], "Take a part and more", False),
        ([{"a": "1\n", "b": "1\n"}], "The same by another PR (#1)", False),
    ],
)
def test_what_was_pushed_with_no_word_of_its_pull_can_be_reverted(bot, small, pushes, message, is_reverted):
    pull = approved(small, files={"a": "1\n", "b": "1\n"})
    small.webhooks = False
    before = small.commit({"earlier": "1\n"})
    for files in pushes:
        small.commit(files, message)
    small.commit({"later": "1\n"})
    small.webhooks = True

    assert "Already landed" in bot.ask(pull, "@bot merge")
    pull.close()
    bot.ask(pull, "/revert")

    assert [small.changed_files(each.head, before) for each in small.open_pulls] == [["later"]] * is_reverted


def test_a_wait_ends_once_the_base_has_the_change(bot, small):
    pull = waiting(bot, small, files={"a.txt": "a\n"})
    tip = small.commit({"a.txt": "a\n"})
    passes(bot, pull)
    assert small.sha("main") == tip
    assert "Already landed" in endings(pull)[0]


def test_what_landed_and_was_reverted_may_merge_again(bot, small):
    pull = approved(small, files={"a.txt": "a\n"})
    small.commit({"a.txt": None}, f"Revert it\n\nThis reverts commit {pull.land('push')}.")
    pull.reopen()
    bot.ask(pull, "@bot merge")
    assert pull.merged


@pytest.mark.parametrize("place", ["comment", "review_comment"])
def test_a_deleted_command_does_not_run(bot, small, github, place):
    pull = approved(small)
    getattr(pull, place)("alice", "@bot merge").delete()
    bot.settle()
    assert github.writes == []


@pytest.mark.parametrize("place", ["comment", "review_comment"])
@pytest.mark.parametrize("text", ["Not yet.", "`@bot merge`", "@bot merge -i"])
def test_a_command_that_was_edited_out_does_not_run(bot, small, github, place, text):
    getattr(approved(small), place)("alice", "@bot merge").edit(text)
    bot.settle()
    assert github.writes == []


def test_only_the_commands_that_an_edit_kept_run(bot, small):
    pull = approved(small)
    comment = pull.comment("alice", "@bot merge\n@bot help")
    comment.edit("On second thoughts:\n\n@bot help")
    review = pull.review("alice", "comment", "@bot merge")
    review.body = "Not yet."
    bot.settle()
    assert (len(pull.replies), len(bot.replies_to(pull, comment)), pull.merged) == (1, 1, False)


@pytest.mark.parametrize("branch", ["gh/alice/1/head", "gh/alice/1/orig"])
def test_a_ghstack_pull_is_not_rebased(bot, small, branch):
    pull = approved(small, branch=branch)
    head = pull.head
    small.commit({"other.txt": "1\n"})
    assert "part of a stack" in bot.ask(pull, "@bot rebase -b main")
    assert pull.head == head
