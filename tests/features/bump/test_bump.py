"""Bumps asked for in comments, from the webhook to the PR."""

from tests.harness import Terminal
from tests.sample import matrix, nightly, release_nccl
from tests.standin import faults


def test_a_comment_becomes_a_labelled_pull_request_with_ci_started(bot, sample, github):
    repo = sample.repo
    comment = sample.issue.comment("alice", '@bot bump nccl 2.17.1 -m "fixes the hang"')
    bot.settle()

    (pull,) = repo.open_pulls
    assert bot.replies_to(sample.issue, comment) == [
        '> ✅ `bump nccl 2.17.1 -m "fixes the hang"`\n\n'
        f"Opened [#2]({pull.url}): **Bump nccl submodule from 2.14.3 to 2.17.1**\n\n"
        "Started CI with `ciflow/periodic/2` and `ciflow/inductor/2`."
    ]
    assert len(comment.reactions) == 1
    assert (pull.branch, pull.base) == ("relbot/bump-nccl", "main")
    assert repo.gitlink("third_party/nccl/nccl", pull.head) == sample.nccl.sha("v2.17.1-1")
    assert pull.read(".ci/pins/nccl-cu12.txt") == "v2.17.1-1\n"
    assert pull.read(".ci/pins/nccl-cu11.txt") == "v2.14.3-1\n"
    assert pull.read("scripts/matrix.py") == matrix(cu11="2.14.3", cu12="2.17.1")
    assert pull.read(".github/workflows/generated-nightly.yml") == nightly("2.17.1")
    assert pull.labels == ["dependencies", "topic: not user facing", "ciflow/periodic", "ciflow/inductor"]
    assert pull.reviewers == ["acme/distributed"]
    assert repo.ci_tags == [("ciflow/periodic/2", pull.head), ("ciflow/inductor/2", pull.head)]
    for expected in [
        "by @alice. Reason: fixes the hang",
        "| `nccl (cu12)` | `2.14.3` | `2.17.1` |",
        "`nccl (cu11)` stays frozen: CUDA 11 stays on 2.14",
        "- `scripts/matrix.py`",
        "`nvidia-nccl-cu12` has `2.17.1`.",
        "[Compare](https://github.com/NVIDIA/nccl/compare/v2.14.3-1...v2.17.1-1)",
        "3 files, +3 −1",
        "`NCCL 2.16.5-1`",
        "Adds NVLink SHARP.",
    ]:
        assert expected in pull.body
    assert len(github.requests) <= 13  # with the webhooks it causes; a warm process needs two fewer
    assert "#712" not in pull.body
    assert "@octocat" not in pull.body
    assert "Warnings" not in pull.body
    for config in (bot.folder / "data").glob("mirrors/*/config"):
        assert github.token not in config.read_text()


def test_a_repeat_is_unchanged_and_a_new_version_updates_the_same_pull(bot, sample, index, github):
    bot.ask(sample.issue, "@bot bump nccl 2.17.1")
    (pull,) = sample.repo.open_pulls
    sample.repo.commit({"README.md": "main moves on\n"}, "Add a README")
    bot.settle()
    github.clear_logs()

    assert "already does that" in bot.ask(sample.issue, "/bump NCCL v2.17.1-1")
    assert bot.status == "unchanged"
    assert len(github.writes) == 2  # the reaction and the reply

    release_nccl(sample.nccl, "2.18.1")
    index.add("nvidia-nccl-cu12", "2.18.1")
    assert "Updated [#2]" in bot.ask(sample.issue, "@bot bump nccl", by="bob")
    assert sample.repo.open_pulls == [pull]
    assert pull.title == "Bump nccl submodule from 2.14.3 to 2.18.1"
    assert len(pull.commits()) == 1
    assert sample.repo.sha("ciflow/periodic/2") == pull.head


def test_a_persons_push_is_left_alone_until_the_pull_is_closed(bot, sample):
    bot.ask(sample.issue, "@bot bump pillow 8.2.0")
    (pull,) = sample.repo.open_pulls
    pull.push({"torchlet/core.py": "adapted\n"}, by="bob")
    theirs = pull.head
    bot.configure(
        dependencies={"pillow": {"pins": [{"requirement": "requirements.txt", "package": "pillow"}]}}
    )

    assert "Someone has pushed to [#2]" in bot.ask(sample.issue, "@bot bump pillow 8.3.0")
    assert (bot.status, pull.head) == ("refused", theirs)

    pull.close()
    assert "Opened [#3]" in bot.ask(sample.issue, "@bot bump pillow 8.3.0")


def test_a_dead_workers_push_that_arrives_late_still_ends_in_a_pull(bot, sample, github):
    repo, branch = sample.repo, "relbot/bump-pillow"
    github.after("POST .*/git-receive-pack", faults.BAD_GATEWAY)
    comment = sample.issue.comment("alice", "@bot bump pillow 8.2.0")
    bot.settle()
    late = repo.tip(branch)
    repo.delete_branch(branch)
    github.before("git-receive-pack", lambda _: repo.create_branch(branch, late))
    repo.commit({"README.md": "main moves on\n"})

    bot.wait(minutes=1)
    bot.wait(minutes=1)

    (reply,), (pull,) = bot.replies_to(sample.issue, comment), repo.open_pulls
    assert ("Opened" in reply, pull.head) == (True, late)


def test_a_persons_push_that_wins_the_race_is_left_alone(bot, sample, github):
    repo, branch = sample.repo, "relbot/bump-pillow"
    github.before("git-receive-pack", lambda _: repo.commit({"a": "mine\n"}, "Mine", branch=branch))
    comment = sample.issue.comment("alice", "@bot bump pillow 8.2.0")

    bot.settle()
    bot.wait(minutes=1)

    (reply,) = bot.replies_to(sample.issue, comment)
    assert "holds someone's commits" in reply
    assert (repo.git("log", "-1", "--format=%s", branch).strip(), repo.open_pulls) == ("Mine", [])


def test_a_tag_without_a_wheel_is_refused_with_commands_to_paste(bot, sample):
    reply = bot.ask(sample.issue, "@bot bump nccl 2.16.5")

    assert "`cu12`: `nvidia-nccl-cu12` has no `2.16.5`. The nearest are `2.14.3` and `2.17.1`." in reply
    assert "\n@bot bump nccl 2.17.1\n" in reply
    assert bot.status == "refused"
    assert list(sample.repo.branches()) == ["main"]


def test_notes_reviewers_and_the_reaction_may_all_fail(bot, sample, github):
    config = {"source": {"git": "https://github.com/NVIDIA/nccl"}, "reviewers": ["nobody", "bob"]}
    bot.configure(dependencies={"nccl": config | {"pins": [{"submodule": "third_party/nccl/nccl"}]}})
    github.before("/releases/|/reactions", faults.BAD_GATEWAY, times=None)
    github.before("GET /NVIDIA/nccl/info/refs", faults.BAD_GATEWAY, skip=1, times=None)

    reply = bot.ask(sample.issue, "@bot bump nccl 2.17.1")

    (pull,) = sample.repo.open_pulls
    assert "GitHub would not ask `nobody` to review" in reply
    assert pull.reviewers == ["bob"]
    assert "I could not read what changed upstream" in pull.body


def test_an_outage_delays_the_bump_and_finally_fails_visibly(bot, sample, index):
    index.down = True
    first = sample.issue.comment("alice", "@bot bump pillow 8.2.0")
    bot.settle()
    assert sample.issue.replies == []

    bot.give_up()
    assert "❌" in bot.replies_to(sample.issue, first)[0]

    second = sample.issue.comment("alice", "@bot bump pillow 8.2.0")
    bot.settle()
    index.down = False
    bot.wait(minutes=1)
    assert "Opened [#2]" in bot.replies_to(sample.issue, second)[0]


def test_a_release_branch_brings_its_own_pins_but_not_its_own_policy(bot, sample):
    own = "labels: {bump: [sneaky]}\ndependencies: {pillow: {pins: [{file: PILLOW}]}}\n"
    sample.repo.create_branch("release/2.0", "main")
    sample.repo.commit({".github/relbot.yaml": own, "PILLOW": "8.1.0\n"}, "Old layout", branch="release/2.0")

    bot.ask(
        sample.issue, '@bot bump pillow 8.2.0 --base release/2.0 -c release --override "needed"', by="maya"
    )

    (pull,) = sample.repo.open_pulls
    assert (pull.branch, pull.base) == ("relbot/bump-pillow--release/2.0", "release/2.0")
    assert pull.changed_files() == ["PILLOW"]
    assert "sneaky" not in pull.labels


def test_the_terminal_does_the_same_against_github(bot, sample, monkeypatch):
    for name, value in bot.environment.items():
        monkeypatch.setenv(name, value)

    answer = Terminal("acme/torchlet", bot.config_path)("bump", "nccl", "2.17.1")

    (pull,) = sample.repo.open_pulls
    assert (answer["status"], answer["changes"][0]["url"]) == ("done", pull.url)
    assert len(sample.repo.ci_tags) == 2
