"""Each story is broken after each of its writes in turn, and must end as it does when nothing breaks."""

import tempfile
from contextlib import closing
from dataclasses import dataclass
from pathlib import Path

import pytest

from tests.features.merge.merging import approved, merge_calls
from tests.features.release.releasing import release_2_1
from tests.sample import ROLES
from tests.services.end_state import EndState
from tests.services.mortal import MortalBot
from tests.standin import GitHub, faults

pytestmark = pytest.mark.services

CONFIG = {
    "labels": {"bump": ["dependencies"], "revert": ["ci-no-td"]},
    "ciflow": {"allowed": ["trunk", "periodic"]},
    "dependencies": {
        "tool": {"pins": [{"file": "VERSION"}], "ciflow": ["trunk", "periodic"], "reviewers": ["bob"]}
    },
}
PICK = "@bot cherry-pick --onto release/2.1 -c regression --fixes #1"


# A story sets the scene, yields, and acts. Only the writes after the yield are broken.


def ask(bot, thread, text):
    comment = thread.comment("alice", text)
    bot.finish()
    assert len(bot.replies_to(thread, comment)) == 1


def bump(bot, repo):
    yield
    ask(bot, repo.thread(1), "@bot bump tool 1.1")
    (pull,) = repo.pulls
    assert (pull.read("VERSION"), pull.reviewers) == ("1.1\n", ["bob"])
    assert sorted(repo.ci_tags) == [("ciflow/periodic/2", pull.head), ("ciflow/trunk/2", pull.head)]


def bump_of_an_open_pull(bot, repo):
    ask(bot, repo.thread(1), "@bot bump tool 1.1")
    repo.ci_tags.clear()
    yield
    ask(bot, repo.thread(1), "@bot bump tool 1.2")
    (pull,) = repo.pulls
    assert (pull.read("VERSION"), len(pull.commits())) == ("1.2\n", 1)
    assert sorted(repo.ci_tags) == [("ciflow/periodic/2", pull.head), ("ciflow/trunk/2", pull.head)]


def revert(bot, repo):
    original = repo.open_pull("bob", {"VERSION": "2.0\n"}, "Use 2.0", labels=["ciflow/trunk"])
    original.land()
    yield
    ask(bot, original, "@bot revert -m it breaks the build")
    (pull,) = repo.open_pulls
    assert (pull.read("VERSION"), repo.ci_tags) == ("1.0\n", [("ciflow/trunk/3", pull.head)])


def fix_for_a_release(repo):
    release_2_1(repo).open_issue("maya", "[v.2.1.1] Release Tracker", "")
    return repo.open_pull("bob", {"a.py": "fixed\n"}, "Fix a hang", labels=["module: core"])


def assert_picked(repo):
    (pick,) = repo.open_pulls
    assert (pick.base, pick.read("a.py"), pick.milestone) == ("release/2.1", "fixed\n", "2.1.1")
    assert len(repo.thread(2).replies) == 1


def cherry_pick(bot, repo):
    fix = fix_for_a_release(repo)
    fix.land()
    yield
    ask(bot, fix, PICK)
    assert_picked(repo)


def cherry_pick_after_the_landing(bot, repo):
    fix = fix_for_a_release(repo)
    yield
    ask(bot, fix, PICK)
    assert repo.open_pulls == [fix]
    fix.land()
    bot.finish()
    assert_picked(repo)


def assert_merged(pull):
    assert (pull.merged, len(merge_calls(pull.github))) == (True, 1)
    assert "merging" not in pull.labels


def merge(bot, repo):
    pull = approved(repo)
    yield
    ask(bot, pull, "@bot merge")
    assert_merged(pull)


def merge_after_a_wait(bot, repo):
    pull = approved(repo, None)
    yield
    ask(bot, pull, "@bot merge")
    assert not pull.merged
    repo.check(pull.head, "test")
    bot.finish()
    assert_merged(pull)


def merge_after_a_rebase(bot, repo):
    pull = approved(repo, labels=["ciflow/trunk"])
    repo.tag("ciflow/trunk/2", pull.head)
    repo.ci_tags.clear()
    trunk = repo.commit({"trunk.txt": "1\n"})
    yield
    ask(bot, pull, "@bot merge -r")
    assert (pull.merged, repo.sha(f"{pull.head}^")) == (False, trunk)
    repo.check(pull.head, "test", ref="ciflow/trunk/2")
    bot.finish()
    assert_merged(pull)
    assert (repo.ci_tags, repo.tags()) == ([("ciflow/trunk/2", pull.head)], {})


STORIES = [
    bump,
    bump_of_an_open_pull,
    revert,
    cherry_pick,
    cherry_pick_after_the_landing,
    merge,
    merge_after_a_wait,
    merge_after_a_rebase,
]


def killed(bot):
    bot.kill()
    return faults.DROPPED


def answer_lost(_):
    return faults.DROPPED


@dataclass
class Ending:
    writes: list[str]
    facts: dict


def play(story, folder, fault=None, nth=None):
    with (
        tempfile.TemporaryDirectory(dir=folder, ignore_cleanup_errors=True) as own,
        GitHub(Path(own, "github"), validate=fault is None) as github,
        closing(MortalBot(github, Path(own))) as bot,
    ):
        bot.configure(shipped=False, **CONFIG)
        repo = github.create_repo("acme/torchlet", {"VERSION": "1.0\n"})
        for login, role in ROLES.items():
            repo.grant(login, role)
        repo.open_issue("alice", "Chat", "")
        github.outbox.clear()
        steps = story(bot, repo)
        next(steps)
        github.outbox.clear()
        github.clear_logs()
        hook = fault and github.after_write(nth, lambda _: fault(bot))
        next(steps, None)
        assert not hook or hook.fired == 1
        assert (bot.deaths, github.violations) == (int(fault is killed), [])
        assert [outcome.message for _, outcome in bot.outcomes if outcome.status.exit_code] == []
        return Ending([" ".join([str(call), *call.refs]) for call in github.writes], EndState(repo).facts())


@pytest.fixture(scope="module")
def clean_endings():
    return {}


@pytest.mark.parametrize("fault", [killed, answer_lost])
@pytest.mark.parametrize("story", STORIES)
def test_a_fault_after_any_write_changes_nothing(story, fault, clean_endings, tmp_path):
    if story not in clean_endings:
        clean_endings[story] = play(story, tmp_path)
    clean = clean_endings[story]
    assert clean.writes
    differences = []
    for nth, write in enumerate(clean.writes, 1):
        print(where := f"write {nth} of {len(clean.writes)}, {write}")
        facts = play(story, tmp_path, fault, nth).facts
        differences += [
            f"After {where}: {key}\n  clean:  {clean.facts.get(key)}\n  broken: {facts.get(key)}"
            for key in sorted(clean.facts.keys() | facts.keys())
            if clean.facts.get(key) != facts.get(key)
        ]
    assert not differences, "\n".join(differences)
