import json
from pathlib import Path

import pytest
import yaml

from bot.doctor import access
from bot.jobs import heartbeat
from tests.harness import run_relbot
from tests.jobs.samples import open_queue
from tests.standin import faults
from tests.standin.accounts import PERMISSIONS

MANIFEST = json.loads((Path(__file__).parents[2] / "examples" / "app-manifest.json").read_text())
PILLOW = {"source": {"pypi": "pillow"}, "pins": [{"requirement": "requirements.txt", "package": "pillow"}]}


@pytest.fixture
def repo(github, index):
    index.add("pillow", "8.1.0")
    return github.create_repo("acme/torchlet", {"requirements.txt": "pillow==8.1.0\n"}, private=True)


@pytest.fixture
def doctor(github, repo, tmp_path, monkeypatch, no_faults):
    """Runs where the service would, with `config.yaml` in the current folder."""
    monkeypatch.chdir(tmp_path)

    def run(*options, environment=None, **config):
        Path("config.yaml").write_text(yaml.safe_dump({"repositories": [repo.name]} | config))
        for name, value in (github.environment() | {"RELBOT_PACING": "off"} | (environment or {})).items():
            monkeypatch.setenv(name, value)
        done = run_relbot("doctor", "--json", *options)
        answer = json.loads(done.out)
        assert done.code == (1 if results(answer, "fail") else 0), answer["message"]
        assert github.writes == []
        return answer

    return run


def results(answer, result):
    return {
        each["rule"].removeprefix("acme/torchlet: "): each["reason"]
        for each in answer["findings"]
        if each["result"] == result
    }


def test_it_asks_for_what_the_manifest_does():
    assert {name: level for name, (level, _) in access.PERMISSIONS.items()} == MANIFEST["default_permissions"]
    assert sorted(access.EVENTS) == MANIFEST["default_events"]


def test_a_sound_installation_passes_and_nothing_is_written(github, repo, doctor, tmp_path):
    github.install_app(events=tuple(MANIFEST["default_events"]))
    github.create_team("acme/imaging")
    repo.grant("alice", "write")
    repo.create_labels("Dependencies")

    answer = doctor(
        labels={"bump": ["dependencies"]},
        dependencies={"pillow": PILLOW | {"reviewers": ["alice", "acme/imaging"]}},
    )

    assert {each["result"] for each in answer["findings"]} == {"pass"}
    expected = {"git", "database", "credentials", "permission workflows", "event push", "labels", "pins"}
    assert expected | {"source of pillow", "reviewer acme/imaging"} <= results(answer, "pass").keys()
    assert not (tmp_path / "data").exists()


def test_every_failure_is_listed_with_its_fix(github, repo, doctor):
    github.create_repo("acme/second", {".github/relbot.yaml": "lables: {}\n"})
    github.install_app(
        repos=["acme/torchlet", "acme/second"],
        permissions={name: level for name, level in PERMISSIONS.items() if name != "workflows"}
        | {"actions": "read"},
        events=tuple(set(MANIFEST["default_events"]) - {"issue_comment"}),
    )
    repo.create_labels("dependencies")
    broken = {
        "source": {"git": repo.clone_url + "-gone"},
        "pins": [{"file": "absent.txt"}],
        "reviewers": ["nobody", "acme/gone", "other/team"],
        "companions": ["acme/images"],
    }

    answer = doctor(
        environment={"GITHUB_WEBHOOK_SECRET": "", "DATABASE_URL": "mysql://db/jobs"},
        repositories=["acme/absent", "acme/torchlet", "acme/second"],
        labels={"bump": ["dependency s"]},
        dependencies={"pillow": PILLOW, "nccl": broken},
        merge={"rules": [{"approvers": ["acme/lost"]}]},
        run={"commands": {"nccl": [["true"]]}},
    )

    fixes = {
        "webhook secret": "openssl rand",
        "database": "postgresql://",
        "sandbox": "Set it to",
        "acme/absent: credentials": "not installed",
        "permission workflows": "Grant it",
        "permission actions": "`actions: write`",
        "event issue_comment": "Subscribe",
        "pins of nccl": "`config.yaml:",
        "source of nccl": "Correct it under `dependencies.nccl`",
        "labels": "Did you mean `dependencies`? To create it, run `gh label create 'dependency s'",
        "reviewer nobody": "Invite them",
        "reviewer acme/gone": "no such team",
        "reviewer acme/lost": "Correct `merge.rules`",
        "reviewer other/team": "another organisation",
        "companions of nccl": "Add it",
        "acme/second: permission workflows": "Grant it",
        "acme/second: permission actions": "Grant it",
        "acme/second: event issue_comment": "Subscribe",
        "acme/second: configuration": "Did you mean `labels`",
    }
    failures = results(answer, "fail")
    assert failures.keys() == fixes.keys()
    assert [failures[rule] for rule, fix in fixes.items() if fix not in failures[rule]] == []
    assert "source of pillow" in results(answer, "pass")


def test_a_token_is_checked_as_far_as_github_tells(github, repo, doctor):
    repo.grant("reader", "read")
    classic = doctor(environment={"GITHUB_TOKEN": github.personal_token("reader", ("public_repo",))})
    assert results(classic, "fail").keys() == {"write access", "scope repo", "scope workflow"}
    assert results(classic, "unknown").keys() == {"events"}

    repo.grant("owner", "admin")
    repo.hook_events = ["*"]
    fine_grained = doctor(environment={"GITHUB_TOKEN": github.personal_token("owner", None)})
    assert results(fine_grained, "unknown").keys() == {"permissions"}
    assert "event issue_comment" in results(fine_grained, "pass")


@pytest.mark.parametrize(
    ("environment", "rule", "fix"),
    [
        ({"GITHUB_TOKEN": ""}, "credentials", "Set GITHUB_TOKEN"),
        ({"GITHUB_TOKEN": "ghp_wrong"}, "credentials", "Check GITHUB_TOKEN"),
        ({"RELBOT_CONFIG": "absent.yaml"}, "configuration", "Cannot read the configuration"),
        ({"RELBOT_DATA_DIR": "config.yaml/data"}, "data folder", "Set RELBOT_DATA_DIR"),
        ({"RELBOT_SWEEP_SECONDS": "soon"}, "timing", "must be a number"),
        ({"DYNO": "web.1"}, "database", "Set DATABASE_URL"),
    ],
)
def test_a_mistake_in_the_environment_is_named(doctor, environment, rule, fix):
    assert fix in results(doctor(environment=environment), "fail")[rule]


def test_an_outage_is_no_clean_bill(github, doctor):
    github.before("", faults.BAD_GATEWAY, times=None)
    assert "GITHUB_API_URL" in results(doctor(), "fail")["credentials"]


def test_it_tells_whether_a_worker_is_alive(doctor, tmp_path):
    queue = open_queue(tmp_path / "data")
    assert "relbot worker" in results(doctor(), "review")["workers"]
    heartbeat.beat(queue.database, "one", good_for=600)
    assert results(doctor(), "pass")["workers"] == "1 worker alive."
    queue.close()


def test_a_local_clone_needs_no_token_or_database(clone, index, terminal):
    clone.commit({"requirements.txt": "pillow==8.1.0\n"}, "Start")
    index.add("pillow", "8.1.0")
    terminal.configure(dependencies={"pillow": PILLOW})
    rules = ["git", "data folder", "clone", "configuration", "pins", "source of pillow"]
    assert list(results(terminal("doctor"), "pass")) == rules

    index.down = True
    clone.commit({"requirements.txt": "numpy\n"}, "Drop pillow")
    run = run_relbot("doctor", *terminal.options)
    to_fix = run.err.partition("## To fix")[2]
    assert (run.code, "pins of pillow" in to_fix, "source of pillow" in to_fix) == (1, True, True)
    assert to_fix.endswith("6 checks: 2 failed.\n")


@pytest.mark.parametrize("is_app", [True, False])
def test_required_signatures_need_an_app_and_no_rebase_merges(github, repo, doctor, is_app):
    repo.add_rule("main", "required_signatures")
    if is_app:
        github.install_app()
    failures = results(doctor(merge={"method": "rebase"}), "fail")
    assert ("signatures" in failures, "merge method" in failures) == (not is_app, True)


def test_a_merge_queue_needs_more_than_the_actions_token(github, repo, doctor):
    repo.protect("main", merge_queue=True)
    answer = doctor(environment={"GITHUB_TOKEN": github.actions_token(repo)})
    assert "Actions token" in results(answer, "fail")["merge queue"]
