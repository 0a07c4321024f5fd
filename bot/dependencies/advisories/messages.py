"""Words for advisories. Their ids and texts are a stranger's, so they only ever stand in code spans."""

from bot.core.markdown import bullets, clip, code, count, defuse, one_line, paragraphs
from bot.osv.records import GIT, Advisory

_LONGEST_ID = 60
_LONGEST_SUMMARY = 90
_MOST_LINES = 50
_MOST_IN_A_ROW = 5

UNREAD_LOCK = "I do not read the packages in this kind of lock."
UNSAFE_REPOSITORY = "A lock has it from a git repository that is not `https://`."


def quoted(text: str, most: int) -> str:
    """A code span, where not even a bare URL becomes a link."""
    return code(defuse(clip(one_line(text[: 10 * most]), most)))


def name(advisory: Advisory) -> str:
    """Its id, and its CVE if that is another."""
    others = sorted(each for each in advisory.ids - {advisory.id.upper()} if each.startswith("CVE-"))
    return ", ".join(quoted(each, _LONGEST_ID) for each in (advisory.id, *others[:1]))


def short_name(advisory: Advisory) -> str:
    return quoted(advisory.id, _LONGEST_ID)


def summary(advisory: Advisory) -> str:
    return quoted(advisory.summary, _LONGEST_SUMMARY) if advisory.summary else ""


def line(advisory: Advisory, joint: str, dependency: str, version: str) -> str:
    about = f"{name(advisory)}, severity {advisory.severity}, {joint} {code(dependency)} {code(version)}"
    return f"{about}: {summary(advisory)}" if advisory.summary else f"{about}."


def fixes(lines: list[str]) -> str:
    return paragraphs("**Security:** this fixes:", bullets(lines, _MOST_LINES)) if lines else ""


def fixed_in_release(lines: list[str]) -> str | None:
    return paragraphs("## Security fixes", bullets(lines, 2 * _MOST_LINES)) if lines else None


def exposed(found: list[tuple[Advisory, str, str]]) -> str:
    named = list(dict.fromkeys(f"{short_name(one)} in {code(each)} {code(at)}" for one, each, at in found))
    more = f" and {len(named) - _MOST_IN_A_ROW:,} more" if len(named) > _MOST_IN_A_ROW else ""
    advice = "Run `audit --fix`, or list it in `advisories.ignore`."
    return f"Affected by {', '.join(named[:_MOST_IN_A_ROW])}{more}. {advice}"


def clean(unchecked: int) -> str:
    rest = f" {count(unchecked, 'dependency', 'dependencies')} cannot be looked up." if unchecked else ""
    return f"No known advisory affects it.{rest}"


def not_compared(cause: str) -> str:
    return f"I could not check this change against advisories. {cause}"


def detached(kind: str) -> str:
    return {
        "git": "A lock has it from git, and names no commit.",
        "path": "A lock has it from a path, which no advisory could name.",
    }.get(kind, "A lock has it from a URL, and names no version.")


def no_records(ecosystem: str) -> str:
    named = "git repositories" if ecosystem == GIT else ecosystem
    return f"The source of advisories has no record at all for {named}."


def malicious(advisory: Advisory) -> str:
    return f"known to be malicious ({short_name(advisory)})"
