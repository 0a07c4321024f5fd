"""Decides which checks apply, and runs them all."""

import os
import re
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path
from tempfile import TemporaryDirectory

from bot.config import Config, load_file
from bot.context import HostedContext, LocalContext
from bot.core.errors import Invalid, Outage, RelbotError
from bot.core.markdown import code
from bot.core.model import Finding, Outcome, Request
from bot.core.settings import Settings
from bot.doctor import access, branch_rules, locks, machine, repository
from bot.doctor.findings import about, attempt, failed, report
from bot.forge.records import Access
from bot.pulls.messages import actions
from bot.wiring import build_services

_REQUEST = Request("doctor", "terminal")
_UNREACHABLE = "Check GITHUB_API_URL, and that this machine can reach it."


def examine(repo: str | None, config_path: Path | None) -> Outcome:
    """Runs every check that applies, and reports them.

    With no `repo`, it checks the service if there is an operator's file, else the clone in this folder.
    """
    settings = Settings.from_environment()
    operator_file = _operator_file(settings, config_path)
    is_clone = Path(repo).exists() if repo else operator_file is None
    findings = [
        *attempt("git", machine.git(), "Install a recent one, and put it first on PATH."),
        *machine.data_folder(settings),
    ]
    with TemporaryDirectory(prefix="relbot-doctor-") as scratch:  # for mirrors, so that none is left behind
        if is_clone:
            findings += attempt("clone", _clone(Path(repo or "."), config_path, Path(scratch)))
        elif repo and not re.fullmatch(r"[\w-]+/[\w.-]+", repo):
            raise Invalid(f"{code(repo)} is neither a folder nor OWNER/NAME.")
        else:
            findings += _on_github(settings, operator_file or config_path, repo, Path(scratch))
    return report(findings)


def _operator_file(settings: Settings, given: Path | None) -> Path | None:
    """Finds the operator's file, if there is one.

    A project may have a `config.yaml` of its own. The operator's names `repositories`.
    """
    path = given or settings.config_path
    if not given and os.environ.get("RELBOT_CONFIG"):
        return path
    try:
        return path if re.search(rb"(?m)^\W{0,4}repositories\W?\s*:", path.read_bytes()) else None
    except OSError:
        return path if given else None


def _clone(path: Path, config_path: Path | None, scratch: Path) -> Iterator[Finding]:
    ctx = LocalContext(path, config_path, scratch, _REQUEST)
    yield Finding("clone", "pass", f"{code(ctx.name)} is on {code(ctx.current_branch)}.")
    yield from attempt("configuration", repository.contents(ctx))
    yield from attempt("lock tools", locks.tools(ctx, is_service=False))
    yield from machine.sandbox(ctx.readable_config, is_service=False)


def _on_github(settings: Settings, file: Path | None, repo: str | None, scratch: Path) -> Iterator[Finding]:
    try:
        operator = load_file(file) if file else Config()
    except Invalid as mistakes:
        operator = Config()
        yield failed("configuration", mistakes, "Correct it, or name another file in RELBOT_CONFIG.")
    else:
        if not repo and not operator.repositories:
            yield Finding("configuration", "fail", "It names no repository. List yours under `repositories`.")
    is_service = repo is None or operator.repository(repo) is not None
    if is_service:
        yield from machine.webhook_secret(settings)
        yield from machine.switches(operator)
        yield from attempt("timing", machine.timing())
        yield from attempt("database", machine.database(settings))
    yield from machine.sandbox(operator, is_service=is_service)
    try:
        scratched = replace(settings, data_dir=scratch, config_path=file or settings.config_path)
        services = build_services(scratched, operator=operator)
    except Invalid as mistake:
        yield failed("credentials", mistake)
        return
    sources = services.new_catalogue(repo or next(iter(operator.repositories), None))
    for name in [repo] if repo else operator.repositories:
        with services.open(name, _REQUEST, sources) as ctx:
            yield from about(name, _repository(ctx, is_service))


def _repository(ctx: HostedContext, is_service: bool) -> Iterator[Finding]:
    try:
        login = ctx.forge.account().login
    except RelbotError as error:
        yield failed("credentials", error, _fix(error, "Give relbot credentials that cover this repository."))
        return
    if login == actions.DEFAULT_LOGIN:
        yield Finding("credentials", "review", actions.starts_no_ci())
    else:
        yield Finding("credentials", "pass", f"They are those of {code(login)}.")
    try:
        granted, is_private = ctx.forge.access(), ctx.forge.info().private
    except RelbotError as error:
        yield failed("access", error, _fix(error, f"Check its name, and give {code(login)} access to it."))
        return
    if (name := ctx.forge.info().name).lower() != ctx.name.lower():
        yield Finding(
            "name", "fail", f"It has moved to {code(name)}. Use that name: the old one gets no webhooks."
        )
        return
    yield from access.permissions(granted, login, is_private=is_private)
    if is_service:
        yield from access.events(granted)
    try:
        tip = ctx.tip(ctx.default_branch)
    except RelbotError as error:
        yield failed(
            "fetch", error, "Check that it has a commit, and that git can reach it from this machine."
        )
        return
    if granted.permissions is None and granted.scopes is None:
        yield from attempt("reading CI", access.reads_ci(ctx.forge, tip))
    yield from attempt("configuration", _configured(ctx, granted, is_service))


def _configured(ctx: HostedContext, granted: Access, is_service: bool) -> Iterator[Finding]:
    yield from repository.contents(ctx)
    yield from attempt("lock tools", locks.tools(ctx, is_service=is_service))
    yield from attempt("labels", repository.labels(ctx))
    yield from repository.reviewers(ctx)
    yield from repository.companions(ctx)
    yield from attempt("branch rules", branch_rules.default_branch(ctx, granted))


def _fix(error: RelbotError, if_refused: str) -> str:
    return _UNREACHABLE if isinstance(error, Outage) else if_refused
