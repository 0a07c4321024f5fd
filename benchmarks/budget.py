"""An hour of PyTorch's traffic, replayed on the stand-in. It counts requests, so its clock may run fast."""

import os
import random
from collections import Counter
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path
from re import sub
from unittest import mock

from benchmarks.measure import Row
from tests.harness import Bot
from tests.standin import GitHub, Pull, Repo
from tests.standin.gitrepo import GIT_ENVIRONMENT

_OPEN_PULLS, _PUSHES, _CHECKS, _COMMENTS = 1500, 150, 5000, 500
_COMMANDS = {"@bot merge": 10, "@bot ci": 5, "@bot label ciflow/periodic": 10}  # among the comments
_WINDOWS = 360  # of ten seconds
_BURSTS = 8  # in which a head's checks report, over twenty minutes
_SWEEP_EVERY = 30  # windows
_MOST = 1500

Step = Callable[[], object]


def run(folder: Path) -> Iterator[Row]:
    with GitHub(folder / "github", validate=False) as github, mock.patch.dict(os.environ, GIT_ENVIRONMENT):
        repo = github.create_repo("acme/torchlet", {"VERSION": "1.0\n"})
        pulls = _open_pulls(repo)
        github.advance(hours=1)
        bot = Bot(github, folder)
        bot.configure(
            shipped=False,
            ciflow={"allowed": ["trunk", "periodic"]},
            dependencies={"tool": {"pins": [{"file": "VERSION"}]}},
        )
        bot.marks["swept acme/torchlet"] = github.now().timestamp()
        github.outbox.clear()
        github.clear_logs()
        for window, steps in enumerate(_script(repo, pulls)):
            for step in steps:
                step()
            bot.wait(seconds=10)
            if (window + 1) % _SWEEP_EVERY == 0:
                bot.tick("sweep")
        counted = Counter(sub(r"/(\d+|[0-9a-f]{40})\b", "/N", str(call)) for call in github.counted)
        total, merged = counted.total(), sum(pull.merged for pull in pulls)
        yield Row(
            "Requests that count, in an hour of PyTorch from a cold start",
            str(total),
            f"{len(github.requests)} with the 304s",
            str(_MOST),
            total <= _MOST,
        )
        for request, times in counted.most_common(3):
            yield Row(f"Of those, `{request.replace('/repos/acme/torchlet', '')}`", str(times))
        wanted = _COMMANDS["@bot merge"]
        yield Row("Waiting merges that landed in that hour", f"{merged} of {wanted}", met=merged == wanted)


def _open_pulls(repo: Repo) -> list[Pull]:
    """Those that nobody will push to share a commit, which makes them quickly."""
    for login in ("alice", "bob"):
        repo.grant(login, "write")
    repo.webhooks = False
    active = [
        repo.open_pull(
            "alice", {f"{n}.txt": "1\n"}, fork=n % 2 == 1, labels=["ciflow/trunk"] * (n % 3 == 0 and n >= 10)
        )
        for n in range(_PUSHES)
    ]
    repo.commit({"idle.txt": "1\n"}, "Idle", branch="idle", parents=[repo.sha()])
    model = repo.open_pull("alice", branch="idle")
    for number in range(model.number + 1, _OPEN_PULLS + 1):
        idle = Pull(repo, "alice", "Idle", "", number, repo, "idle", "main")
        idle.branch = f"idle-{number}"
        idle.write_head_ref()
        repo.threads.append(idle)
    repo.webhooks = True
    return [*active, *repo.pulls[_PUSHES:]]


def _script(repo: Repo, pulls: list[Pull]) -> list[list[Step]]:
    """What happens in each window. Half of the talk is on PRs that are pushed to, and half on any PR."""
    chance, active = random.Random(0), pulls[:_PUSHES]
    windows: list[list[Step]] = [[] for _ in range(_WINDOWS)]
    commands = [text for text, times in _COMMANDS.items() for _ in range(times)]

    def report(pull: Pull, job: int, conclusion: str | None) -> None:
        repo.check(pull.head, f"test {job}", conclusion)

    for place, pull in enumerate(active):
        start = chance.randrange(_WINDOWS - 130)
        windows[start].append(partial(pull.push, {f"{place}.txt": "2\n"}))
        bursts = sorted(chance.sample(range(start + 10, start + 120), _BURSTS - 1))
        for job in range(place, _CHECKS // 2, _PUSHES):  # each starts and ends
            windows[start + 1].append(partial(report, pull, job, None))
            windows[chance.choice(bursts)].append(partial(report, pull, job, "success"))
        if place < len(commands):
            windows[start + 2].append(partial(pull.review, "bob", "approve"))
            windows[start + 3].append(partial(pull.comment, "alice", commands[place]))
    for _ in range(_COMMENTS - len(commands)):
        pull = chance.choice(chance.choice([active, pulls]))
        chance.choice(windows).append(partial(pull.comment, "bob", "Could this be simpler?"))
    return windows
