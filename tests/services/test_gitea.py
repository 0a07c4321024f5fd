"""One story against an independent forge. Gitea signs and delivers the webhooks, serves git and merges."""

import base64
from contextlib import ExitStack

import pytest
import yaml

from bot.core.markers import tag, without_markers
from bot.pulls.rules.timing import LABEL as MERGING
from tests.jobs.samples import eventually
from tests.live import QUICK
from tests.services.gitea import Gitea
from tests.services.gitea_adapter import GiteaAdapter
from tests.web.processes import Process

pytestmark = pytest.mark.services

REPO = "/repos/acme/torchlet"
SECRET = "gitea webhook secret"
PINNED = "numpy==1.24.0\npillow==8.1.0\n"
CONFIG = {
    "repositories": ["acme/torchlet"],
    "labels": {"bump": ["dependencies"]},
    "dependencies": {
        "pillow": {
            "source": {"pypi": "pillow"},
            "ciflow": ["trunk"],
            "pins": [{"requirement": "requirements.txt", "package": "pillow"}],
        }
    },
}


class Project:
    """acme/torchlet on Gitea, where alice and bob can write, with the service behind its webhook."""

    def __init__(self, stack, index, folder):
        gitea = stack.enter_context(Gitea())
        self.adapter = stack.enter_context(GiteaAdapter(gitea.url))
        bot = gitea.add_user("relbot", admin=True)  # only an admin may ask for another's role
        self.alice, self.bob = gitea.add_user("alice"), gitea.add_user("bob")
        bot("POST", "/orgs", username="acme")
        bot("POST", "/orgs/acme/repos", name="torchlet", private=True, auto_init=True, default_branch="main")
        for login in ("alice", "bob"):
            bot("PUT", f"{REPO}/collaborators/{login}", permission="write")
        for label in ("dependencies", "ciflow/trunk", MERGING):  # Gitea creates none by itself
            bot("POST", f"{REPO}/labels", name=label, color="#cccccc")
        self.alice(
            "POST", f"{REPO}/contents/requirements.txt", content=base64.b64encode(PINNED.encode()).decode()
        )

        (folder / "config.yaml").write_text(yaml.safe_dump(CONFIG))
        settings = QUICK | {
            "GITHUB_API_URL": self.adapter.url,
            "GITHUB_TOKEN": bot.token,
            "GITHUB_WEBHOOK_SECRET": SECRET,
            "PIP_INDEX_URL": index.url,
            "RELBOT_SWEEP_SECONDS": "86400",
        }
        self.service = stack.enter_context(
            Process("relbot serve --host 127.0.0.1 --port 0", settings, folder)
        )
        hook = {"url": f"{self.service.url}/webhook", "content_type": "json", "secret": SECRET}
        events = ["push", "status", "issue_comment", "pull_request", "pull_request_comment"]
        bot("POST", f"{REPO}/hooks", type="gitea", active=True, config=hook, events=events)

    def ask(self, number, command):
        comments = f"{REPO}/issues/{number}/comments"
        job = f"issue_comment-{self.alice('POST', comments, body=command)['id']}"
        [reply] = eventually(
            lambda: [each for each in self.alice("GET", comments) if tag("reply", job) in each["body"]]
        )
        assert job in {line["job"] for line in self.service.log if line["message"] == "Job stored"}
        return without_markers(reply["body"])

    def pins(self, ref="main"):
        return self.alice("GET", f"{REPO}/raw/requirements.txt?ref={ref}")

    def tags(self):
        return {each["name"]: each["commit"]["sha"] for each in self.alice("GET", f"{REPO}/tags")}

    def open_pull(self, reply):
        pulls = self.alice("GET", f"{REPO}/pulls?state=open")
        assert len(pulls) == 1, reply
        return pulls[0]

    def is_merged(self, pull):
        return self.alice("GET", f"{REPO}/pulls/{pull['number']}")["merged"]

    def report_ci(self, pull, state):
        self.bob("POST", f"{REPO}/statuses/{pull['head']['sha']}", context="build", state=state)

    def approve(self, pull):
        self.bob("POST", f"{REPO}/pulls/{pull['number']}/reviews", event="APPROVED")


@pytest.fixture
def project(index, tmp_path):
    index.add("pillow", "8.1.0", "8.2.0")
    with ExitStack() as stack:
        project = Project(stack, index, tmp_path)
        yield project
        print(project.service.output, *project.adapter.refusals, sep="\n")  # shown if the story fails


def test_a_bump_is_opened_merged_and_reverted(project):
    issue = project.alice("POST", f"{REPO}/issues", title="Update pillow")["number"]

    bump = project.open_pull(project.ask(issue, "@bot bump pillow 8.2.0"))
    assert project.pins(bump["head"]["sha"]) == PINNED.replace("8.1.0", "8.2.0")
    assert {label["name"] for label in bump["labels"]} == {"dependencies", "ciflow/trunk"}
    assert project.tags() == {f"ciflow/trunk/{bump['number']}": bump["head"]["sha"]}

    # No workflow starts from the tag here, and a merge would wait for one.
    [ciflow] = (label["id"] for label in bump["labels"] if label["name"] == "ciflow/trunk")
    project.alice("DELETE", f"{REPO}/issues/{bump['number']}/labels/{ciflow}")
    project.approve(bump)
    project.report_ci(bump, "pending")
    assert "`build` must finish" in project.ask(bump["number"], "@bot merge")
    assert project.pins() == PINNED
    project.report_ci(bump, "success")
    eventually(lambda: project.is_merged(bump))
    assert project.pins() == PINNED.replace("8.1.0", "8.2.0")

    revert = project.open_pull(project.ask(bump["number"], '@bot revert -m "It breaks decoding" -c nosignal'))
    project.approve(revert)
    project.report_ci(revert, "success")
    reply = project.ask(revert["number"], "@bot merge")
    assert project.is_merged(revert), reply
    assert project.pins() == PINNED

    assert project.service.stop() == 0
    assert [line for line in project.service.log if line["level"] == "error"] == []
