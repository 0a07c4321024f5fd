"""Checks of one repository's configuration against its files, its sources and its people."""

import shlex
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from functools import partial

from bot.config import SourceConfig
from bot.config.document import ConfigDocument
from bot.config.loading import describe
from bot.context import Context, HostedContext
from bot.core import labels as label_rules
from bot.core.errors import Outage, RelbotError
from bot.core.markdown import code, codes, count, suggestion
from bot.core.model import Finding, Role
from bot.dependencies.validation import mistakes_in
from bot.doctor.findings import attempt, failed

_LOOK_UPS_AT_ONCE = 16


def contents(ctx: Context) -> Iterator[Finding]:
    """Checks the configuration, its pins and its sources, which apply to a local clone too."""
    config, (file, data) = ctx.config, ctx.config_file
    if config.dependencies:
        listed = count(len(config.dependencies), "dependency", "dependencies")
        yield Finding(
            "configuration",
            "pass",
            f"I found {listed}." if config.discover else f"{code(file)} declares {listed}.",
        )
    else:
        yield Finding("configuration", "review", "It declares no dependency. `relbot init` finds them.")
    for switch, is_on in (("paused", ctx.paused), ("dry_run", ctx.dry_run)):
        if is_on:
            yield Finding(switch, "review", f"The bot changes nothing here until you remove {code(switch)}.")
    yield from attempt("pins", _pins(ctx, file, ConfigDocument.read(data or b"")))
    yield from _sources(ctx)


def _pins(ctx: Context, file: str, document: ConfigDocument) -> Iterator[Finding]:
    branch = ctx.current_branch
    mistakes = list(mistakes_in(ctx, ctx.config, ctx.tip(branch)))
    for key, message in mistakes:
        rule = f"pins of {key[1]}" if key[0] == "dependencies" else str(key[0])
        yield Finding(rule, "fail", f"{describe(file, document.mistake(key, message))} Correct that entry.")
    if ctx.config.dependencies and not any(key[0] == "dependencies" for key, _ in mistakes):
        yield Finding("pins", "pass", f"Every pin matches something on {code(branch)}.")


def _sources(ctx: Context) -> list[Finding]:
    named = [
        (name, source)
        for name, dependency in ctx.config.dependencies.items()
        for source in dict.fromkeys(
            [
                dependency.source,
                *(each for kind in dependency.all_variants.values() for each in kind.requires),
            ]
        )
        if source
    ]
    with ThreadPoolExecutor(_LOOK_UPS_AT_ONCE) as pool:
        return list(pool.map(partial(_source, ctx), named))


def _source(ctx: Context, named: tuple[str, SourceConfig]) -> Finding:
    name, config = named
    rule = f"source of {name}"
    try:
        source, upstream = ctx.sources.get(config), ctx.sources.git(config)
        if upstream and upstream.branch:
            return Finding(rule, "pass", f"{code(source.name)} is at {code(upstream.tip()[:7])}.")
        releases = source.releases()
    except Outage as outage:
        return failed(rule, outage, "Check its address, and that this machine can reach it.")
    except RelbotError as error:
        return failed(rule, error, f"Correct it under {code(f'dependencies.{name}')}.")
    fix = source.advice_if_empty
    if releases:
        return Finding(rule, "pass", f"{code(source.name)} has {count(len(releases), 'release')}.")
    return Finding(rule, "fail", f"{code(source.name)} has no release that relbot can read. {fix}")


def labels(ctx: HostedContext) -> Iterator[Finding]:
    wanted = label_rules.distinct([*ctx.config.named_labels, *ctx.config.allowed_ciflow_labels])
    present = ctx.forge.labels() if wanted else []
    missing = label_rules.lacking(wanted, present)
    for label in missing:
        create = code(shlex.join(["gh", "label", "create", label, "--repo", ctx.name]))
        hint = suggestion(label, label_rules.lacking(present, wanted))
        yield Finding("labels", "fail", f"There is no label {code(label)}.{hint} To create it, run {create}")
    if wanted and not missing:
        yield Finding("labels", "pass", "Every label that the configuration names exists.")


def reviewers(ctx: HostedContext) -> Iterator[Finding]:
    config = ctx.config
    named = {
        "reviewers": [name for dependency in config.dependencies.values() for name in dependency.reviewers],
        "merge.rules": [name for rule in config.merge.rules for name in rule.approvers],
        "release.managers": list(config.release.managers),
    }
    for name in label_rules.distinct(name for names in named.values() for name in names):
        keys = codes(key for key, names in named.items() if name in names)
        yield from attempt(f"reviewer {name}", _reviewer(ctx, name, keys))


def _reviewer(ctx: HostedContext, name: str, keys: str) -> Iterator[Finding]:
    organisation = name.rpartition("/")[0]
    problem = None
    if organisation and organisation.lower() != ctx.name.partition("/")[0].lower():
        problem = f"A team of another organisation cannot review here. Take it out of {keys}."
    elif organisation and not ctx.forge.team_exists(name):
        problem = f"There is no such team. Correct {keys}, or let the bot read the organisation's members."
    elif not organisation and ctx.is_bot(name):
        problem = f"The bot's own review never counts. Name someone else in {keys}."
    elif not organisation and ctx.role_of(name) is Role.NONE:
        problem = f"Nobody of that name has access here. Invite them, or correct {keys}."
    elif not organisation and ctx.role_of(name) is Role.READ and not ctx.forge.info().private:
        doubt = (
            "Anyone can read a public repository. Check that they are a collaborator, as reviewers must be."
        )
        yield Finding(f"reviewer {name}", "unknown", doubt)
        return
    yield Finding(f"reviewer {name}", "fail" if problem else "pass", problem or "Found.")


def companions(ctx: Context) -> Iterator[Finding]:
    for name, dependency in ctx.config.dependencies.items():
        for repo in dependency.companions:
            if not ctx.operator.repository(repo):
                reason = f"{code(repo)} is not configured. Add it to the operator's `repositories`."
                yield Finding(f"companions of {name}", "fail", reason)
