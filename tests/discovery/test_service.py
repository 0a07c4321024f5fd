"""Discovery in the service, on its blobless mirror."""

import pytest

from bot.git import Mirror


@pytest.fixture
def repo(bot, small, index):
    index.add("gizmo", "1.0", "2.0")
    small.commit({"requirements.txt": "gizmo==1.0\n", ".github/relbot.yaml": "discover: true\n"})
    return small


def test_a_file_that_was_added_since_the_last_run_moves_too(bot, repo):
    issue = repo.open_issue("alice", "Bumps", "")
    assert "`gizmo`" in bot.ask(issue, "@bot status")
    repo.commit({"ci.sh": "pip install gizmo==1.0\n"})
    assert "Bump gizmo from 1.0 to 2.0" in bot.ask(issue, "@bot bump Gizmo")
    assert repo.git("show", "relbot/bump-gizmo:ci.sh").strip() == "pip install gizmo==2.0"


@pytest.mark.parametrize(("text", "state"), [("gizmo==3.0\n", "failure"), ("# none\n", "success")])
def test_a_pull_may_remove_a_found_pin_but_not_name_a_missing_version(bot, repo, text, state):
    pull = repo.open_pull("bob", {"requirements.txt": text})
    bot.settle()
    assert repo.latest_status(pull.head, "relbot/pins").state == state


def test_the_files_to_scan_and_to_search_are_fetched_in_batches(bot, repo, monkeypatch):
    files = {f"ci/{number}.sh": f"pip install gizmo==1.0 # {number}\n" for number in range(20)}
    repo.commit(files | {f"docs/{number}.md": f"Page {number}\n" for number in range(20)})
    batches, fetch = [], Mirror.fetch_objects

    def counted(mirror, oids):
        batches.append(list(oids))
        fetch(mirror, batches[-1])

    monkeypatch.setattr(Mirror, "fetch_objects", counted)
    assert "Bump gizmo" in bot.ask(repo.open_issue("alice", "Bumps", ""), "@bot bump gizmo 2.0")
    assert len([batch for batch in batches if len(batch) >= 20]) == 2
    assert len(batches) < 6
