"""The table of advisories."""

from collections.abc import Sequence
from contextlib import suppress

from bot.context import Context, Project
from bot.core.errors import Failed, Invalid
from bot.core.markdown import paragraphs
from bot.core.model import Finding, Outcome, Status
from bot.dependencies.advisories.advisor import Assessment
from bot.dependencies.advisories.holdings import Holding, holdings_in
from bot.features.audit import messages as say
from bot.features.audit.rules import Row
from bot.features.audit.survey import Survey, survey_named
from bot.features.release.releases import Releases
from bot.osv.matching import Subject, first_fixed, fixing_commits, last_affected
from bot.osv.records import GIT, Advisory

MOST_RELEASES = 30


def report(ctx: Context, words: Sequence[str]) -> Outcome:
    found, releases = survey_named(ctx, words), Releases(ctx)
    rows = rows_of(found)
    if rows:
        _add_releases(ctx, found, rows, releases)
    is_outage = any(each.is_outage for each in found.assessments)
    ignored = {advisory: found.advisor.ignoring(advisory) for _, _, advisory in found.exposures(ignored=True)}
    checked = {each.holding.name for each in found.assessments if not each.unchecked}
    message = paragraphs(
        say.headline(rows, list(found.branches), len(checked), is_outage=is_outage),
        say.table_of(rows, _held(found), is_whole=ctx.request.origin == "terminal"),
        say.only_newest(MOST_RELEASES) if rows and len(releases.tags) > MOST_RELEASES else None,
        say.ignored({advisory: entry for advisory, entry in ignored.items() if entry}),
        say.unchecked(found.unchecked),
        say.skipped([*ctx.config.ignore.names, *ctx.config.ignore.paths]),
        say.guessed_branches(releases.naming_hint()) if releases.misfits and not releases.branches else None,
        say.how_to_fix(ctx.command_prefix) if rows else None,
    )
    findings = [Finding(row.advisory.id, "fail", say.finding(row)) for row in rows]
    findings += [Finding(name, "unknown", f"Not checked. {why}") for name, why in found.unchecked.items()]
    status = Status.REFUSED if rows else Status.FAILED if is_outage else Status.DONE
    return Outcome(status, message, findings=tuple(findings))


def _held(found: Survey) -> dict[str, dict[str, list[str | None]]]:
    """By branch and dependency, the versions there. None is one that was not checked."""
    held: dict[str, dict[str, list[str | None]]] = {branch: {} for branch in found.branches}
    for branch, assessments in found.branches.items():
        for each in assessments:
            version = None if each.unchecked else str(each.holding)
            held[branch].setdefault(each.holding.name, []).append(version)
    return held


def rows_of(found: Survey) -> list[Row]:
    """The worst first."""
    rows: dict[tuple[Advisory, str], Row] = {}
    for branch, each, advisory in found.exposures():
        row = rows.setdefault((advisory, each.holding.name), Row(advisory, each.holding.name))
        row.affected.setdefault(branch, {})[str(each.holding)] = _lowest_fix(each, advisory)
    return sorted(rows.values(), key=lambda row: (row.advisory.severity.rank, row.name, row.advisory.id))


def _lowest_fix(assessment: Assessment, advisory: Advisory) -> str | None:
    fixes = (
        _fix_upstream(advisory, each) if each.package.ecosystem == GIT else first_fixed(advisory, each)
        for each in assessment.subjects
    )
    ends = (f">{end}" for each in assessment.subjects if (end := last_affected(advisory, each)))
    return next(filter(None, fixes), None) or next(ends, None)


def _fix_upstream(advisory: Advisory, subject: Subject) -> str | None:
    """The lowest later release that has a fixing commit; else the version or commit that the records name."""
    commits, upstream = fixing_commits(advisory, subject), subject.upstream
    with suppress(Failed, Invalid):
        if upstream and commits and subject.commit:
            older = upstream.names_before(subject.commit)
            for each in upstream.releases():
                is_past = each.tag in older or upstream.scheme.is_lower(each.version, subject.version or "")
                if is_past or each.prerelease or upstream.is_floating(each):
                    continue
                if any(upstream.is_ancestor(commit, str(each.sha)) for commit in commits):
                    return each.version
    return first_fixed(advisory, subject) or (commits[0][:7] if commits else None)


def _add_releases(project: Project, found: Survey, rows: Sequence[Row], releases: Releases) -> None:
    """Finds which of the newest releases shipped each advisory. It sends no further query."""
    names = {row.name for row in rows}
    held: list[tuple[str, Holding]] = []
    for version, commit in list(releases.tags.items())[-MOST_RELEASES:]:
        tag, branch = releases.tag_of(version), releases.branch_for(version)
        project.progress(f"Reading the pins of {tag}")
        is_declared_there = branch in found.branches and not project.config.discover
        config = project.config_on(branch) if is_declared_there else project.config_at(commit)
        held += [(tag, each) for each in holdings_in(project, commit, config, names=names)]
    matched = found.advisor.match(list({each for _, each in held}), list({row.advisory for row in rows}))
    by_holding = {each.holding: each.advisories for each in matched}
    shipped: dict[tuple[Advisory, str], dict[str, None]] = {}
    for tag, holding in held:
        for advisory in by_holding[holding]:
            shipped.setdefault((advisory, holding.name), {})[tag] = None
    for row in rows:
        row.shipped = list(shipped.get((row.advisory, row.name), ()))
