"""`rebase` rewrites a branch, so most of these are about when it must not."""

import pytest

from bot.core.model import Request
from bot.features.rebase.rebase import rebased_from
from bot.pulls.provenance import provenance
from tests.standin import faults


@pytest.fixture
def pull(github, small):
    """A writer's PR, one commit behind."""
    pull = small.open_pull("alice", {"a.txt": "a\n"}, "Add a")
    small.commit({"trunk.txt": "1\n"}, "Move on")
    github.outbox.clear()
    return pull


def earlier_heads(bot, pull):
    with bot.services.open(pull.repo.name, Request("test", "event")) as ctx:
        return rebased_from(ctx, ctx.pull(pull.number))


def test_it_replays_only_the_pulls_own_commits_onto_the_stable_branch(bot, github, small):
    bot.configure(shipped=False, stable_branch="viable/strict", ciflow={"allowed": ["trunk"]})
    stable = small.commit({"green.txt": "1\n"})
    small.create_branch("viable/strict", stable)
    small.commit({"red.txt": "1\n"})
    pull = small.open_pull("alice", {"a.txt": "a\n"}, "Add a\n\nBecause.", labels=["ciflow/trunk"])
    small.commit(
        {"b.txt": "b\n"}, "Add b", branch=pull.branch, author="carol", date="2020-02-03T04:05:06+02:00"
    )
    old, identity = pull.head, ("log", "-2", "--format=%an %ae %aI %B")
    github.outbox.clear()

    reply = bot.ask(pull, "@bot rebase")

    assert small.sha(f"{pull.head}~2") == stable
    assert small.changed_files(pull.head, stable) == ["a.txt", "b.txt"]
    assert small.git(*identity, pull.head) == small.git(*identity, old)
    assert small.tags() == {"ciflow/trunk/2": pull.head}
    assert "@alice" in reply
    assert "git pull --rebase" in reply
    assert "already up to date" in bot.ask(pull, "@bot rebase --stable")
    assert bot.status == "unchanged"

    first = pull.head
    bot.ask(pull, "@bot rebase -b main")
    assert small.sha(f"{pull.head}~2") == small.sha("main")
    assert earlier_heads(bot, pull) == {old, first}

    pull.push({"c.txt": "c\n"})
    assert earlier_heads(bot, pull) == set()


def test_a_pull_to_a_release_branch_is_not_put_on_the_stable_branch(bot, github, small):
    bot.configure(shipped=False, stable_branch="viable/strict")
    small.commit({"next.txt": "1\n"}, branch="viable/strict")
    small.create_branch("release/1.0", "main")
    pull = small.open_pull("alice", {"a.txt": "a\n"}, base="release/1.0")
    tip = small.commit({"fix.txt": "1\n"}, branch="release/1.0")
    github.outbox.clear()

    bot.ask(pull, "@bot rebase")

    assert small.sha(f"{pull.head}^") == tip


def test_no_approval_carries_over_a_rebase_that_brings_in_other_commits(bot, small, pull):
    small.commit({"unreviewed.txt": "1\n"}, branch="side")
    assert "needs a new approval" in bot.ask(pull, "@bot rebase -b side")
    assert earlier_heads(bot, pull) == set()


def test_an_author_may_rebase_their_own_fork_which_approves_no_ci(bot, github, small):
    bot.configure(shipped=False, ciflow={"allowed": ["trunk"]})
    pull = small.open_pull("mallory", {"a.txt": "a\n"}, fork=True, labels=["ciflow/trunk"])
    old, tip = pull.head, small.commit({"trunk.txt": "1\n"})
    github.outbox.clear()
    assert "needs write access" in bot.ask(pull, "@bot rebase", by="eve")

    bot.ask(pull, "@bot rebase", by="mallory")

    assert small.sha(f"{pull.head}^") == tip
    assert earlier_heads(bot, pull) == {old}
    assert pull.branch not in small.branches()
    assert small.tags() == {}


def test_opening_a_pull_from_someone_elses_branch_gives_no_right_to_it(bot, github, small):
    old = small.commit({"a.txt": "a\n"}, branch="alices-work")
    pull = small.open_pull("mallory", branch="alices-work")
    small.commit({"trunk.txt": "1\n"})
    github.outbox.clear()

    assert "only a branch in their own fork" in bot.ask(pull, "@bot rebase", by="mallory")
    assert pull.head == old


def test_shared_branches_are_never_rebased(bot, github, small):
    bot.configure(shipped=False, stable_branch="viable/strict")
    small.protect("lts/*", ruleset=True)
    small.create_branch("target", "main")
    kinds = {
        "main": "a default branch",
        "release/2.1": "a release branch",
        "viable/strict": "the stable branch",
        "lts/1": "a protected branch",
        "relbot/state": "where I keep holds",
    }
    pulls = {
        branch: small.open_pull("alice", {"a.txt": branch}, base="target", branch=branch) for branch in kinds
    }
    small.commit({"trunk.txt": "1\n"}, branch="target")
    before = {branch: small.tip(branch) for branch in kinds}
    github.outbox.clear()

    for branch, kind in kinds.items():
        assert kind in bot.ask(pulls[branch], "@bot rebase")
    assert {branch: small.tip(branch) for branch in kinds} == before


def test_refusals_and_dry_runs_change_nothing(bot, github, small, pull):
    old = pull.head
    small.commit({"a.txt": "other\n"}, branch="clash")
    small.commit({"a.txt": "a\n"}, "Land a", branch="landed")
    github.outbox.clear()
    expected = {
        "-b clash": "conflicts with `clash` in:\n\n- `a.txt`",
        "-b landed": "would leave it empty",
        "-b mian": "Did you mean `main`?",
        "-b main~1": "not a valid branch",
        f"-b {pull.branch}": "own branch",
        "--stable": "No `stable_branch`",
        "--dry-run": "would replay 1 commit onto `main`",
    }

    reply = bot.ask(pull, "\n".join(f"@bot rebase {options}" for options in expected))

    assert [words for words in expected.values() if words not in reply] == []
    assert pull.head == old
    assert len(pull.replies) == 1
    pull.close()
    assert "is closed" in bot.ask(pull, "@bot rebase")


def test_a_fork_that_forbids_the_push(bot, github, small):
    pull = small.open_pull("mallory", {"a.txt": "a\n"}, fork=True, maintainer_can_modify=False)
    old = pull.head
    small.commit({"trunk.txt": "1\n"})
    github.outbox.clear()
    assert "Allow edits by maintainers" in bot.ask(pull, "@bot rebase")

    pull.maintainer_can_modify = True
    github.before("git-receive-pack", lambda call: setattr(pull, "maintainer_can_modify", False))
    assert "I changed nothing. GitHub refused my push" in bot.ask(pull, "@bot rebase")
    assert (pull.head, bot.status) == (old, "refused")


def test_a_push_during_the_rebase_is_not_overwritten(bot, github, pull):
    github.before("POST .*/comments$", lambda call: pull.push({"late.txt": "1\n"}) and None)

    assert "Someone pushed" in bot.ask(pull, "@bot rebase")
    assert pull.read("late.txt") == "1\n"
    assert earlier_heads(bot, pull) == set()


def test_a_job_that_dies_after_its_push_finishes_on_the_second_try(bot, github, small, pull):
    old = pull.head
    github.before("POST .*/comments$", faults.BAD_GATEWAY, skip=1)
    comment = pull.comment("alice", "@bot rebase")
    bot.settle()
    rebased = pull.head
    small.commit({"trunk.txt": "2\n"})
    bot.wait(minutes=1)

    (reply,) = bot.replies_to(pull, comment)
    assert f"`{old[:7]}` is now `{rebased[:7]}`" in reply
    assert pull.head == rebased
    assert earlier_heads(bot, pull) == {old}


def test_merge_commits_are_left_out_unless_they_hold_changes(bot, github, small, pull):
    def merge_main(files):
        small.commit(files, "Merge main", branch=pull.branch, parents=[pull.head, small.sha("main")])

    merge_main({"trunk.txt": "1\n"})
    tip = small.commit({"trunk.txt": "2\n"})
    assert "a merge commit" in bot.ask(pull, "@bot rebase")
    assert small.sha(f"{pull.head}^") == tip
    assert pull.changed_files() == ["a.txt"]

    small.commit({"trunk.txt": "3\n"})
    merge_main({"trunk.txt": "3\n", "a.txt": "adapted\n"})
    small.commit({"trunk.txt": "4\n"})
    assert "would lose changes" in bot.ask(pull, "@bot rebase")
    assert pull.read("a.txt") == "adapted\n"


def test_a_persons_commit_on_the_bots_pull_stays_theirs_after_a_rebase(bot, small):
    def record():
        with bot.services.open(small.name, Request("test", "event")) as ctx:
            return provenance(ctx, ctx.pull(pull.number))

    bot.ask(small.thread(1), "@bot bump tool 2.0")
    (pull,) = small.pulls
    small.commit({"trunk.txt": "1\n"})
    bot.ask(pull, "@bot rebase")
    assert (record().head, record().touched, record().requesters) == (pull.head, False, ["alice"])

    pull.push({"fix.txt": "1\n"}, by="alice")
    small.commit({"trunk.txt": "2\n"})
    bot.ask(pull, "@bot rebase")
    assert (record().head, record().touched) == (pull.head, True)

    bot.ask(small.thread(1), "@bot bump tool 3.0")
    assert bot.status == "refused"
    assert pull.read("fix.txt") == "1\n"
