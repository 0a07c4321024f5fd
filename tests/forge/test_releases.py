import pytest

from bot.core.errors import Rejected


def test_a_missing_tag_is_made_on_the_default_branch_and_is_released_once(forge, repo):
    forge.publish_release("v1.0.0", "x\n" * 100_000, is_latest=True, draft=None)
    assert repo.sha("v1.0.0") == repo.sha("main")
    assert forge.release("v1.0.0").notes.rstrip().endswith("(cut to fit GitHub's limit)")
    with pytest.raises(Rejected, match="already_exists"):
        forge.publish_release("v1.0.0", "", is_latest=True, draft=None)


def test_a_404_for_differing_workflows_is_explained(github, repo, connect, sign_in):
    repo.tag("v1.0.0", repo.commit({".github/workflows/ci.yml": "on: push\n"}, branch="release/1.0"))
    forge = connect(sign_in(GITHUB_TOKEN=github.personal_token(github.bot_login, ("repo",))))
    with pytest.raises(Rejected, match="needs the Workflows permission"):
        forge.publish_release("v1.0.0", "", is_latest=True, draft=None)
    assert repo.releases == []
