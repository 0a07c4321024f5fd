"""Findings, and the report made of them."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace

from bot.core.errors import RelbotError
from bot.core.markdown import bullets, count, one_line, paragraphs
from bot.core.model import Finding, Outcome, Status
from bot.core.redact import redact

_HEADINGS = {
    "pass": "In order",
    "unknown": "Could not be checked",
    "review": "Worth a look",
    "fail": "To fix",  # last, where a terminal leaves it in view
}


def attempt(rule: str, check: Iterable[Finding], fix: str = "") -> Iterator[Finding]:
    """Runs a generator of findings. An error ends it with a failure, and stops no other check."""
    try:
        yield from check
    except RelbotError as error:
        yield failed(rule, error, fix)


def failed(rule: str, error: RelbotError, fix: str = "") -> Finding:
    return Finding(rule, "fail", f"{one_line(str(error))} {fix}".strip())


def about(repo: str, findings: Iterable[Finding]) -> Iterator[Finding]:
    return (replace(finding, rule=f"{repo}: {finding.rule}") for finding in findings)


def report(findings: Sequence[Finding]) -> Outcome:
    shown = tuple(Finding(redact(each.rule), each.result, redact(each.reason)) for each in findings)
    sections = [
        paragraphs(f"## {heading}", listed)
        for result, heading in _HEADINGS.items()
        if (
            listed := bullets(
                (f"**{each.rule}**: {each.reason}" for each in shown if each.result == result), fold=False
            )
        )
    ]
    failures = sum(each.result == "fail" for each in shown)
    total = f"{count(len(shown), 'check')}: {f'{failures:,} failed' if failures else 'none failed'}."
    return Outcome(Status.REFUSED if failures else Status.DONE, paragraphs(*sections, total), findings=shown)
