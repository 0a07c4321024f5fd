"""Each scene goes on from where the last one left the project."""

import yaml

from demo.stage import Stage
from tests.sample import SHIPPED_CONFIG, release_nccl


def bump(stage: Stage) -> None:
    """Bump a dependency"""
    stage.repo.create_branch("release/2.0", "main")
    stage.repo.tag("v2.0.0", stage.repo.sha("main"))
    stage.narrate("NCCL is pinned in a submodule, per-CUDA pin files, a script and a generated workflow.")
    stage.ask("alice", stage.project.issue, "@bot bump nccl 2.16.5")
    stage.ask("alice", stage.project.issue, '@bot bump nccl 2.17.1 -m "fixes the hang"')
    stage.show_pull(stage.pull_from("relbot/bump-nccl"))


def merge(stage: Stage) -> None:
    """See it through CI, and merge it"""
    pull = stage.pull_from("relbot/bump-nccl")
    stage.narrate("Bob approves. One job is still running; another fails, as it does on main.")
    stage.repo.check(stage.repo.sha("main"), "docs", "failure")
    stage.repo.check(pull.head, "docs", "failure")
    stage.repo.check(
        pull.head, "inductor", "success", workflow="inductor", ref=f"ciflow/inductor/{pull.number}"
    )
    stage.repo.check(pull.head, "periodic", None, workflow="periodic", ref=f"ciflow/periodic/{pull.number}")
    pull.review("bob", "approve")
    stage.show_comment(pull, "roken trunk")
    stage.ask("alice", pull, "@bot merge")
    stage.narrate("The last job passes.")
    stage.repo.check(
        pull.head, "periodic", "success", workflow="periodic", ref=f"ciflow/periodic/{pull.number}"
    )
    stage.show_comment(pull, "Merged")


def point_release(stage: Stage) -> None:
    """Should it go into 2.0.1?"""
    repo, issue = stage.repo, stage.project.issue
    bumped = repo.pulls[0]
    stage.ask("alice", bumped, f"@bot eligible --release 2.0.1 -c critical --fixes #{issue.number}")
    stage.narrate("A one-line fix for the same hang lands on main.")
    repo.create_milestone("2.0.1")
    fix = repo.open_pull("bob", {"torchlet/comms.py": "TIMEOUT = 600\n"}, "Time out a stuck collective")
    fix.land("squash")
    stage.ask("bob", fix, f"@bot cherry-pick --onto release/2.0 -c critical --fixes #{issue.number}")
    stage.ask("rita", issue, "@bot where nccl")


def release(stage: Stage) -> None:
    """Release 2.0.1"""
    repo, issue = stage.repo, stage.project.issue
    stage.ask("maya", issue, "@bot release cut 2.0.1")
    stage.ask("maya", issue, "@bot release rc 2.0.1")
    stage.narrate("Maya merges the cherry-pick, and CI passes on the release branch.")
    next(pull for pull in repo.open_pulls if pull.base == "release/2.0").land("squash")
    repo.check(repo.sha("release/2.0"), "tests", "success")
    stage.ask("maya", issue, "@bot release rc 2.0.1")
    stage.ask("rita", issue, "@bot release notes 2.0.1")
    stage.ask("maya", issue, "@bot release publish 2.0.1")


def _requirements(cu12: str, cu13: str, cudnn: str) -> dict[str, str]:
    wheels = f"nvidia-cudnn-cu12=={cudnn}\nnvidia-nccl-cu12=={cu12}\nnvidia-nccl-cu13=={cu13}\n"
    return {
        "scripts/wheels.txt": wheels,
        ".ci/pins/nccl-cu12.txt": f"v{cu12}-1\n",
        ".ci/pins/nccl-cu13.txt": f"v{cu13}-1\n",
    }


def _move_to_cuda_13(stage: Stage) -> None:
    for version in ("2.27.5", "2.27.7", "2.28.3"):
        release_nccl(stage.project.nccl, version)
    stage.index.add("nvidia-nccl-cu12", "2.27.5", "2.27.7", "2.28.3")
    stage.index.add("nvidia-nccl-cu13", "2.27.7", "2.28.3")
    dependencies = yaml.safe_load(SHIPPED_CONFIG.read_text())["dependencies"]
    del dependencies["nccl"]["pins"]
    dependencies["nccl"]["variants"] = {
        cuda: {
            "requires": [{"pypi": f"nvidia-nccl-{cuda}"}],
            "pins": [
                {"file": f".ci/pins/nccl-{cuda}.txt", "value": "{tag}"},
                {"requirement": "scripts/wheels.txt", "package": f"nvidia-nccl-{cuda}"},
            ],
        }
        for cuda in ("cu12", "cu13")
    }
    own_config = {".github/relbot.yaml": yaml.safe_dump({"dependencies": dependencies})}
    stage.repo.commit(own_config | _requirements("2.27.5", "2.27.7", "9.10"), "Support CUDA 13")


def revert(stage: Stage) -> None:
    """Revert a bump that broke H100"""
    repo = stage.repo
    stage.narrate("Later, CUDA 12 is on NCCL 2.27.5 and CUDA 13 on 2.27.7, its first wheel.")
    _move_to_cuda_13(stage)
    stage.ask("alice", stage.project.issue, "@bot bump nccl 2.28.3")
    bumped = stage.pull_from("relbot/bump-nccl")
    bumped.land("squash")
    repo.commit(_requirements("2.28.3", "2.28.3", "9.13"), "Update cuDNN")
    stage.narrate("It lands, and cuDNN moves on the next line. Then H100 breaks, and Bob reverts by hand.")
    by_hand = repo.open_pull("bob", _requirements("2.27.5", "2.27.5", "9.13"), "Go back to NCCL 2.27.5")
    stage.show_comment(by_hand, "nvidia-nccl-cu13")
    by_hand.close()
    stage.ask("bob", bumped, '/revert -c nosignal -m "breaks H100"')
    undo = stage.pull_from(f"relbot/revert-{bumped.number}")
    stage.show_pull(undo)
    undo.land("squash")


def bisect(stage: Stage) -> None:
    """Find the upstream commit that broke a bump"""
    repo, vision = stage.repo, stage.project.vision
    subjects = [
        "Add a rotated box type",
        "Fix a typo",
        "Drop the FP16 fallback",
        "Tidy imports",
        "Speed up RoI",
    ]
    commits = [vision.commit({f"ops/{at}.py": "\n"}, subject) for at, subject in enumerate(subjects)]
    stage.ask("alice", stage.project.issue, "@bot bump vision")
    pull = stage.pull_from("relbot/bump-vision")
    stage.narrate("The bump takes five upstream commits, and one of them breaks a test.")
    repo.check(pull.head, "linux-h100", "failure")
    stage.ask("alice", pull, "@bot bisect")
    stage.narrate("CI tests each probe that the bot pushes to its draft PR.")
    probes, tested = stage.pull_from(f"relbot/bisect-{pull.number}"), set()
    while stage.until(lambda: not probes.open or probes.head not in tested) and probes.open:
        tested.add(head := probes.head)
        is_broken = repo.gitlink("third_party/vision", head) in commits[2:]
        repo.check(head, "linux-h100", "failure" if is_broken else "success")
    stage.show_comment(pull, "To keep it out")
    pull.close()


def check(stage: Stage) -> None:
    """The scheduled check, run now"""
    stage.project.vision.commit({"ops.py": "# faster\n"}, "Speed up NMS")
    stage.narrate("vision's main has moved, and pillow has two new releases. NCCL 2.28.3 stays reverted.")
    stage.ask("alice", stage.project.issue, "@bot check")
    stage.show_pull(stage.pull_from("relbot/bump-vision"), with_body=False)
    pillow = stage.pull_from("relbot/bump-pillow")
    (dashboard,) = stage.until(
        lambda: [each for each in stage.repo.issues if f"#{pillow.number}" in each.body]
    )
    stage.show_issue(dashboard)


SCENES = [bump, merge, point_release, release, revert, bisect, check]
