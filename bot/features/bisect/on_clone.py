"""Bisects with a shell command, which runs in a temporary work tree for each probe."""

import math
import os
import shutil
from collections.abc import Mapping
from pathlib import Path

from bot.core.cleanup import scratch_folder
from bot.core.errors import Refused
from bot.core.markdown import code
from bot.core.model import Outcome, Status
from bot.dependencies import processes
from bot.features.bisect.answer import answer
from bot.features.bisect.messages import answer as say
from bot.features.bisect.rules.search import Point, Result, Span, position
from bot.features.bisect.subject import Subject
from bot.git import Repository
from bot.git.runner import HOOK_VARIABLES, GitRunner

_SKIP = 125


def bisect_with(subject: Subject, span: Span, command: str) -> Outcome:
    results: list[Result] = []
    while (found := position([span], subject.listed, results)).probes:
        if subject.ctx.dry_run:
            return Outcome(Status.PLANNED, say.planned([span], found))
        results.append(_probe(subject, span, found.probes[0], command, say.testing([span], found)))
    return answer(subject, [span], results, found, ["--run", command])


def _probe(subject: Subject, span: Span, point: Point, command: str, doing: str) -> Result:
    ctx, value = subject.ctx, subject.value(span, point.at)
    try:
        tree = subject.tree([span], point)
    except Refused as refusal:
        return Result(point, "skip", str(refusal), was_run=False)
    commit = ctx.git.write_commit(tree, [subject.base], f"Probe {say.named([span], point)}", ctx.committer)
    with scratch_folder() as folder:
        _check_out(ctx.git, commit, folder)
        for place in subject.pinned(span.name).places:
            if place.pin.kind == "submodule" and place.variant in span.variants and value.sha:
                _check_out(subject.upstream(span)[1], value.sha, folder / place.path)
        ctx.progress(doing)
        variables = {"RELBOT_VERSION": value.version or "", "RELBOT_SHA": value.sha or ""}
        status, output = processes.run(["/bin/sh", "-c", command], folder, _environment(variables), math.inf)
    if status == 0:
        return Result(point, "good")
    failure = processes.failure_of(status, output, math.inf, folder)
    return Result(
        point, "skip" if status == _SKIP else "bad", failure.worded(f"{code(command)} {failure.ending}.")
    )


def _environment(variables: Mapping[str, str]) -> dict[str, str]:
    """The user's own, less what would aim the command's git at their repository."""
    return {**{name: text for name, text in os.environ.items() if name not in HOOK_VARIABLES}, **variables}


def _check_out(repository: Repository, commit: str, folder: Path) -> None:
    """Makes a repository that borrows the other's objects, so git works in it and changes nothing there."""
    files = repository.entries(commit, [""]).values()
    repository.sizes(entry.oid for entry in files if entry.kind == "blob")  # a mirror fetches them in one go
    git, algorithm = GitRunner(folder), repository.git("rev-parse", "--show-object-format").text
    git("init", "--quiet", "--template=", f"--object-format={algorithm}")
    (folder / ".git/objects/info/alternates").write_text(f"{repository.git_dir.absolute() / 'objects'}\n")
    if repository.is_shallow():
        shutil.copy(repository.git_dir / "shallow", folder / ".git")
    git("checkout", "--quiet", "--no-recurse-submodules", "--detach", commit)
