"""What a check that changes nothing asks of GitHub."""

import pytest

from bot.core.model import Request
from tests.pinned_packages import host, packages
from tests.standin import Pull


def add_closed_pulls(repo, how_many):
    for _ in range(how_many):
        pull = Pull(repo, "alice", "Old", "", None, repo, "main", "main")
        pull.open = False
        repo.threads.append(pull)


@pytest.mark.parametrize(("history", "most"), [(0, 5), (201, 6)])
def test_its_requests_do_not_grow_with_the_dependencies_and_a_decline_still_holds(
    bot, github, index, history, most
):
    github.validate = False
    names = [f"p{number:02}" for number in range(20)]
    repo = host(github, index, *names)
    keys = {"shipped": False, "dependencies": packages(*names), "max_open_prs": 3}
    bot.configure(**keys)
    bot.tick("schedule")
    repo.open_pulls[0].close(by="alice")
    add_closed_pulls(repo, history)
    assert "`1.1` is declined: [#1]" in bot.tick("schedule").message

    bot.configure(**keys)  # as cold as a one-shot run
    github.clear_logs()
    assert bot.tick("schedule").status in ("unchanged", "waiting")
    assert github.writes == []
    assert len(github.requests) <= most


def test_a_forks_branch_of_the_same_name_is_not_listed(bot, small):
    own = small.open_pull("alice", {"a": "a"}, branch="one")
    small.open_pull("bob", {"b": "b"}, branch="two", fork=True)
    with bot.services.open(small.name, Request("test", "event")) as ctx:
        listed = ctx.forge.pulls_by_branch(["one", "two", "three"], "open")
    numbers = {branch: [pull.number for pull in pulls] for branch, pulls in listed.items()}
    assert numbers == {"one": [own.number], "two": [], "three": []}
