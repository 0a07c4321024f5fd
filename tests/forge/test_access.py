import inspect

import pytest

from bot.core.errors import Invalid, Outage, Rejected
from bot.core.model import Role
from bot.forge.github import GitHubForge
from bot.forge.protocol import HostedForge
from bot.forge.records import Access, BranchRules, RepoInfo
from tests.standin import faults
from tests.standin.accounts import EVENTS


def test_the_forge_is_a_whole_hub():
    for name, method in inspect.getmembers(HostedForge, inspect.isfunction):
        if not name.startswith("_"):
            assert inspect.signature(getattr(GitHubForge, name)) == inspect.signature(method)


def test_info_is_asked_for_once_and_only_when_needed(github, repo, forge):
    assert github.requests == []
    assert forge.info() == forge.info() == RepoInfo("acme/torchlet", "main", repo.url, repo.clone_url)
    assert len(github.requests) == 1


def test_roles(github, repo, forge):
    for role in list(Role)[1:]:
        repo.grant(f"plain-{role}", str(role))
        repo.grant(f"custom-{role}", str(role), custom_name="Release crew")
        assert forge.role(f"PLAIN-{role}") == forge.role(f"custom-{role}") == role
    assert forge.role(github.user("stranger")) == Role.READ
    assert forge.role("nobody") == forge.role(github.user("other[bot]")) == Role.NONE


def test_a_failed_role_look_up_raises(github, forge):
    github.before("/permission", faults.BAD_GATEWAY, times=None)
    with pytest.raises(Outage):
        forge.role("alice")


def test_teams(github, forge):
    github.create_team("acme/core", ["alice"])

    assert (forge.in_team("acme/core", "alice"), forge.in_team("acme/core", "bob")) == (True, False)
    assert (forge.team_exists("acme/core"), forge.team_exists("acme/other")) == (True, False)


def test_branch_rules_join_protection_and_rulesets(repo, forge):
    repo.create_branch("release/2.1")
    repo.protect("release/*", checks=["lint", "test"])
    repo.protect("release/2.1", checks=["test", "docs"], merge_queue=True)
    repo.fork("bob").protect("main", ruleset=True)

    assert forge.branch_rules("release/2.1") == BranchRules(True, ("lint", "test", "docs"), merge_queue=True)
    assert forge.branch_rules("main") == forge.branch_rules("absent") == BranchRules()
    assert forge.branch_rules("main", "bob/torchlet") == BranchRules(protected=True)


def test_a_plan_without_rulesets(github, repo, forge):
    repo.protect("main")
    github.before("/rules/", faults.error(403, "Upgrade to GitHub Pro to enable this feature."))
    assert forge.branch_rules("main") == BranchRules(protected=True)


def test_release_notes(github, forge):
    github.create_repo("NVIDIA/nccl").release("nccl/v2.17.1-1", "Fixes a hang.")

    assert forge.release_notes("NVIDIA/nccl", "nccl/v2.17.1-1") == "Fixes a hang."
    assert forge.release_notes("NVIDIA/nccl", "v1") is forge.release_notes("no/such", "v1") is None


@pytest.mark.parametrize("name", ["acme", "acme/..", "acme/a/b", "acme/a?b", "../user"])
def test_a_malformed_repository_name_reaches_no_url(github, forge, name):
    with pytest.raises(Invalid, match="OWNER/NAME"):
        forge.pull_elsewhere(name, 1)
    assert github.requests == []


def test_dots_are_no_label(github, forge):
    with pytest.raises(Invalid):
        forge.remove_label(1, "..")
    assert github.requests == []


def test_a_hidden_repository(github, connect):
    github.create_repo("acme/secret", private=True).grant("relbot", "none")
    with pytest.raises(Rejected, match="may not see"):
        connect(name="acme/secret").info()


def test_the_access_of_tokens(github, repo, connect, sign_in):
    assert connect().access() == Access(True, None, ("repo", "workflow"), None, None)

    repo.grant("boss", "admin")
    fine_grained = sign_in(GITHUB_TOKEN=github.personal_token("boss", scopes=None))
    assert connect(fine_grained).access() == Access(True, None, None, EVENTS, None)

    assert connect(sign_in(GITHUB_TOKEN=github.actions_token(repo))).access().can_push is None


def test_the_access_of_an_app(github, connect):
    app = github.install_app(permissions={"contents": "read"}, events=("push",))
    assert connect().access() == Access(False, {"contents": "read"}, None, ("push",), app.installed_at)
