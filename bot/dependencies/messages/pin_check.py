"""What the check of pins found."""

from collections.abc import Mapping, Sequence

from bot.core.markdown import bullets, clip, code, codes, one_line, paragraphs, series
from bot.core.model import Finding
from bot.versions.values import Value

_MOST_LINES = 6
_LONGEST_STATUS = 140


def about(title: str, sentence: str) -> str:
    return f"{code(title)}: {sentence}"


def _places(lines: Sequence[str]) -> str:
    if len(lines) <= _MOST_LINES:
        return codes(lines)
    return series([*map(code, lines[:_MOST_LINES]), f"{len(lines) - _MOST_LINES} more"])


def agreed(title: str, value: Value) -> str:
    return about(title, f"every pin says {code(value)}.")


def drift(title: str, lines: Mapping[Value, Sequence[str]]) -> str:
    held = "; ".join(f"{code(value)} in {_places(places)}" for value, places in lines.items())
    return about(title, f"its pins disagree: {held}. Give them all one version.")


def missing(title: str, faults: Sequence[str], lines: Sequence[str]) -> str:
    return about(title, " ".join([*faults, *([f"Change it in {_places(lines)}."] if lines else [])]))


def cannot_compare(title: str) -> str:
    return about(title, "I could not ask upstream which release its commit is.")


def cannot_verify(title: str, value: Value, cause: str) -> str:
    return about(title, f"{code(value)} was **not verified**. {cause}")


def valid_config(file: str) -> str:
    return f"{code(file)} is valid."


def all_sound() -> str:
    return "The pins and configuration that this changes are sound."


def status_line(findings: Sequence[Finding]) -> str:
    """Words the findings for a commit status, which is plain text."""
    more = f" (and {len(findings) - 1} more)" if len(findings) > 1 else ""
    first = one_line(findings[0].reason).replace("`", "").replace("**", "")
    return clip(first, _LONGEST_STATUS - len(more)) + more


def complaint(failed: Sequence[Finding], head: str) -> str:
    reasons = dict.fromkeys(finding.reason.replace("\n", "\n  ") for finding in failed)
    return paragraphs(
        f"**The check of pins fails** at {head[:12]}:",
        bullets(reasons, most=30),
        "Push a fix, and I will check again. `relbot status --strict` runs this check on a clone.",
    )


def mended(unknown: Sequence[Finding], head: str) -> str:
    if not unknown:
        return f"The check of pins passes at {head[:12]}."
    return paragraphs(
        f"I could not finish the check of pins at {head[:12]}:",
        bullets((each.reason for each in unknown), 30),
    )
