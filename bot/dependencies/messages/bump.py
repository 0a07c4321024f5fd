"""Replies about bumps that did not become a PR."""

import shlex
from collections.abc import Iterable, Sequence

from bot.core.markdown import block, bullets, clip, code, codes, paragraphs
from bot.dependencies.messages.pulls import reference
from bot.dependencies.rules.rollbacks import Transition
from bot.forge.records import PullRequest
from bot.pins import Match
from bot.versions.values import Value


def command(prefix: str, *words: str) -> str:
    """A command to paste. `prefix` is `@bot` or `relbot`."""
    return f"{prefix} {shlex.join(words)}"


def rolled_back(step: Transition) -> str:
    return f"rolled back by {step.commit[:12]} ({code(clip(step.subject, 100))})"


def already_at(name: str, values: Sequence[Value], skipped: Iterable[tuple[Value, str]]) -> str:
    return paragraphs(f"{code(name)} is already at {codes(values)}.", passed_over(skipped))


def floats(name: str, held: Sequence[Value], target: Value) -> str:
    return f"{code(name)} is pinned to the series {codes(held)}, which already admits {code(target)}."


def other_lock(path: str, command: str) -> str:
    return f"I do not refresh {code(path)}. Run {code(command)} beside it, and commit the result."


def named_files(old: str, paths: Sequence[str]) -> str:
    return f"I do not rename files. Check those that are named for {code(old)}: {codes(paths[:10])}."


def other_lines(name: str, old: str, addresses: Sequence[str]) -> str:
    more = f" and {len(addresses) - 20} more" if addresses[20:] else ""
    return f"{code(name)} stays at {code(old)} in {', '.join(map(code, addresses[:20]))}{more}."


def passed_over(skipped: Iterable[tuple[Value, str]]) -> str:
    return bullets(dict.fromkeys(f"{code(value)} is {reason}." for value, reason in skipped), most=5)


def unavailable(name: str, value: Value, faults: Iterable[str], commands: Sequence[str]) -> str:
    ways_out = paragraphs("You could instead:", block("\n".join(commands))) if commands else None
    return paragraphs(f"I did not bump {code(name)} to {code(value)}:", bullets(faults), ways_out)


def in_another_pull(name: str, pull: PullRequest) -> str:
    ending = "Merge or close" if pull.number else "Merge or delete"
    return f"{code(name)} is already being changed in {reference(pull)}. {ending} that first."


def tag_pin_cannot_hold_commit(path: str, target: Value) -> str:
    return (
        f"{code(path)} pins a tag, and {code(str(target.sha)[:12])} has none. "
        "Name a release, or leave that variant out with `--variant`."
    )


def too_shallow_for_rollbacks() -> str:
    return (
        "This clone is shallow, so I cannot see whether that version was once rolled back. "
        "`git fetch --unshallow` brings the history."
    )


def left_higher(path: str, held: Value, target: Value) -> str:
    return f"{code(path)} stays at {code(held)}, which is above {code(target)}. Add `--all` to lower it too."


def off_declared_branch(path: str, branch: str, target: Value) -> str:
    return (
        f"{code(target)} is not on {code(branch)}, the branch that `.gitmodules` declares for {code(path)}."
    )


def declared_tag_stays(path: str, tag: str) -> str:
    return f"`.gitmodules` still names the tag {code(tag)} for {code(path)}, since the new commit has none."


def containing(sha: str, reason: str) -> str:
    return f"built on {code(sha[:7])}, which is {reason}"


def ref_not_pinned(name: str, ref: str) -> str:
    return f"No pin of {code(name)} here holds a commit, so {code(ref)} is written nowhere."


def ref_lacks_tag(ref: str, tag: str) -> str:
    return f"{code(ref)} does not descend from the tag {code(tag)}, so it may lack some of that release."


def ambiguous(pin: str, matches: Sequence[Match]) -> str:
    lines = (f"{code(f'{match.path}:{match.line}')}: {code(clip(match.line_text, 160))}" for match in matches)
    return paragraphs(
        f"{code(pin)} holds different versions in one file:",
        bullets(lines, most=100),
        "Add `--from OLD` to change only those at OLD, or `--all`; or narrow the pin with `where:`.",
    )


def nothing_holds(name: str, typed: str, values: Sequence[Value]) -> str:
    return f"No pin of {code(name)} holds {code(typed)}. They hold {codes(values)}."


def overlap(title: str, pin: str) -> str:
    return f"That would also move {code(title)}, whose pin {code(pin)} covers the same text. Narrow the pins."


def stale_checksum(path: str, lines: Sequence[int]) -> str:
    return (
        f"The checksum at {codes(f'{path}:{line}' for line in lines)} would stay beside a new version. "
        'Pin it too, with `value: "{sha256}"` and `of:` the URL of the archive.'
    )


def idle_path(pin: str, path: str) -> str:
    return f"{code(pin)} lists {code(path)}, and matches nothing there."


def leftover(path: str, line: int, version: str, text: str) -> str:
    return f"{leftover_opening(path, line)} {code(version)}, and no pin covers it: {code(clip(text, 120))}"


def leftover_opening(path: str, line: int) -> str:
    return f"{code(f'{path}:{line}')} still says"
