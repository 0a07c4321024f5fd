"""What a PR is told of a version that is held."""

from collections.abc import Sequence

from bot.core.markdown import bullets, code, paragraphs, plain
from bot.core.model import Finding
from bot.dependencies.rules.holds import Hold
from bot.versions.values import Value


def held(title: str, value: Value, hold: Hold) -> str:
    until = f" until {hold.until}" if hold.until else ""
    return f"{code(title)}: {code(value)} is held{until} by {code(hold.by)}: {plain(hold.reason)}"


def advisories_notice(findings: Sequence[Finding]) -> str | None:
    lines = bullets((each.reason for each in findings), 30)
    return paragraphs("**Warning: security advisories.**", lines) if findings else None


def advisories_status(findings: Sequence[Finding]) -> str | None:
    return "The pins are sound, but see the warning about security advisories." if findings else None


def holds_notice(findings: Sequence[Finding], prefix: str) -> str | None:
    if not findings:
        return None
    return paragraphs(
        f"**This pins a held version**, so {code(f'{prefix} merge')} will refuse it until someone lifts the "
        "hold with `unhold`:",
        bullets((each.reason for each in findings), 30),
    )
