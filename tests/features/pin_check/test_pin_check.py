"""The `relbot/pins` status on people's PRs."""

import pytest

CONFIG = ".github/relbot.yaml"
NCCL = {
    "variants": {
        cuda: {
            "requires": [{"pypi": f"nccl-{cuda}"}],
            "pins": [{"file": f"{cuda}.txt"}, {"requirement": "matrix.py", "package": f"nccl-{cuda}"}],
        }
        for cuda in ("cu12", "cu13")
    }
}


def pins(cu12, cu13):
    return {"cu12.txt": cu12, "cu13.txt": cu13, "matrix.py": f"nccl-cu12=={cu12}\nnccl-cu13=={cu13}\n"}


@pytest.fixture
def repo(bot, small, index):
    index.add("nccl-cu12", "2.27.5", "2.28.3")
    index.add("nccl-cu13", "2.27.7", "2.28.3")
    small.commit(pins("2.28.3", "2.28.3"))
    bot.configure(shipped=False, dependencies={"nccl": NCCL})
    return small


def state(bot, pull):
    bot.settle()
    status = pull.repo.latest_status(pull.head, "relbot/pins")
    return status and status.state


def test_the_hand_made_revert_is_caught_and_one_comment_follows_the_fix(bot, repo):
    pull = repo.open_pull("bob", pins("2.27.5", "2.27.5"), fork=True)
    assert state(bot, pull) == "failure"
    assert (
        "- `nccl (cu13)`: `nccl-cu13` has no `2.27.5`. The nearest is `2.27.7`. "
        "Change it in `cu13.txt:1` and `matrix.py:2`.\n\n"
    ) in bot.sticky(pull, "pins")

    pull.push({"cu13.txt": "2.27.7"})
    assert state(bot, pull) == "failure"
    assert "`2.27.5` in `matrix.py:2`; `2.27.7` in `cu13.txt:1`" in bot.sticky(pull, "pins")

    pull.push(pins("2.27.5", "2.27.7"))
    assert state(bot, pull) == "success"
    assert bot.sticky(pull, "pins") == f"The check of pins passes at {pull.head[:12]}."


def test_a_pull_answers_only_for_the_variants_that_it_touches(bot, repo):
    repo.commit({"cu13.txt": "0.1"})
    beside = repo.open_pull("bob", {"matrix.py": pins("2.28.3", "2.28.3")["matrix.py"] + "numpy\n"})
    sound = repo.open_pull("bob", {"cu12.txt": "2.27.5", "matrix.py": pins("2.27.5", "2.28.3")["matrix.py"]})
    assert (state(bot, beside), state(bot, sound)) == (None, "success")
    assert bot.sticky(sound, "pins") is None


def test_a_complaint_is_withdrawn_with_the_change(bot, repo):
    pull = repo.open_pull("bob", {"cu12.txt": None})
    assert state(bot, pull) == "failure"
    pull.push({"other": "x"}, force=True)
    assert state(bot, pull) == "success"
    assert "passes" in bot.sticky(pull, "pins")


def test_an_index_that_is_down_is_asked_again(bot, repo, index):
    index.down = True
    pull = repo.open_pull("bob", pins("2.27.5", "2.28.3"))
    assert state(bot, pull) == "pending"
    index.down = False
    bot.wait(minutes=5)
    assert state(bot, pull) == "success"


def test_a_changed_configuration_is_validated(bot, repo):
    repo.commit({CONFIG: "mention: [\n"})
    pull = repo.open_pull("bob", {CONFIG: "labels: {}\nlables: {}\n"})
    assert state(bot, pull) == "failure"
    assert f"`{CONFIG}:2`, `lables`" in bot.sticky(pull, "pins")

    pull.push({CONFIG: "dependencies:\n  tool:\n    pins: [{file: nowhere}]\n"})
    assert state(bot, pull) == "failure"
    assert f"`{CONFIG}:3`" in bot.sticky(pull, "pins")

    pull.push({"nowhere": "1.0\n"})
    assert state(bot, pull) == "success"


def test_the_sweep_restores_a_status_whose_webhook_was_lost(bot, repo, github):
    pull = repo.open_pull("bob", pins("2.27.5", "2.27.5"))
    github.outbox.clear()
    pull.label("bug")  # this one is delivered
    assert state(bot, pull) is None
    bot.tick("sweep")
    assert state(bot, pull) == "failure"

    github.advance(minutes=1)
    pull.comment("bob", "Why?")
    bot.tick("sweep")
    assert len(repo.statuses) == 1


@pytest.mark.parametrize("ref_lags", [False, True])
def test_a_stale_read_of_the_head_loses_no_status(bot, repo, ref_lags):
    pull = repo.open_pull("bob", {"other": "x"})
    bot.settle()
    old, new = pull.head, pull.push(pins("2.27.5", "2.27.5"))
    pull.head = old
    repo.git("update-ref", f"refs/pull/{pull.number}/head", old if ref_lags else new)
    bot.settle()
    pull.head = new
    repo.git("update-ref", f"refs/pull/{pull.number}/head", new)
    bot.wait(minutes=2)
    assert state(bot, pull) == "failure"
