"""Words what changed upstream, within the room that a PR has for it."""

import re
from collections.abc import Sequence
from datetime import date

from bot.bumping.notes.records import ReleaseNotes, UpstreamNotes
from bot.bumping.notes.rules.highlights import KINDS, highlights, kind_of
from bot.core.markdown import block, bullets, clip, code, count, defuse, details, link, paragraphs, plain
from bot.core.regexes import lazy_regex
from bot.versions import ordering
from bot.versions.steps import step_to

_MOST_COMMITS = 30
_MOST_HIGHLIGHTS = 30
_LONGEST_HIGHLIGHT = 400
_LEAST_OF_A_RELEASE = 300
_LINKED = lazy_regex(r"!?\[([^\[\]]*)\]\([^()]*\)|`([^`<]*) <[^<>]*>`_+")
_ADDRESS = lazy_regex(r"(?: by @[\w\[\]-]+)?(?: in)? ?<?(?:https?://|www\.)[^\s)]*", re.IGNORECASE)


def lifted(upstream: Sequence[UpstreamNotes], room: int) -> str | None:
    """Lists the marked lines of all the dependencies, the gravest first."""
    found: dict[tuple[str, str], tuple[str, str]] = {}
    for notes in upstream:
        for kind, where, text in [] if notes.is_downgrade else _marked(notes):
            found.setdefault((notes.name, text), (kind, f"{notes.name} {where}"))
    ordered = sorted(found.items(), key=lambda each: KINDS.index(each[1][0]))
    lines = [f"**{kind}** in {code(where)}: {_inert(text)}" for (_, text), (kind, where) in ordered]
    most = min(_MOST_HIGHLIGHTS, _fitting(lines, room - 200))
    return f"### Read before merging\n\n{bullets(lines, most)}" if most else None


def _marked(notes: UpstreamNotes) -> list[tuple[str, str, str]]:
    marked = [
        (kind, each.version, text)
        for each in notes.releases
        for kind, text in highlights(each.text, is_major=bool(re.fullmatch(r"[1-9]\d*(\.0)+", each.version)))
    ]
    commits = [] if notes.releases else notes.commits  # notes would repeat them
    return marked + [(kind, sha[:7], subject) for sha, subject in commits if (kind := kind_of(subject))]


def _inert(text: str) -> str:
    """Upstream's line with its code spans, and with no links or other markup."""
    words = _ADDRESS.sub("", _LINKED.sub(lambda found: found[1] or found[2] or "", text[:1000]))
    words = re.sub(r"\*\*| \(\)|\\(?=[^\w\s])|`(?=`)", "", words)
    pieces = clip(words, _LONGEST_HIGHLIGHT).split("`")
    shown = ""
    for at, piece in enumerate(pieces):
        if at % 2 and at < len(pieces) - 1 and piece.strip():
            shown += code(defuse(piece))
        else:
            shown += " " * piece.startswith(" ") + plain(piece) + " " * piece.endswith(" ")
    return defuse(shown.strip())  # again, since a stray backtick may have parted a mention


def _fitting(lines: Sequence[str], room: int) -> int:
    """How many of these list items fit."""
    for at, line in enumerate(lines):
        if (room := room - len(line) - 3) < 0:
            return at
    return len(lines)


def section(notes: UpstreamNotes, room: int, today: date, earlier: str) -> str | None:
    """Words one dependency's changes. `earlier` is the description that this one replaces, if any."""
    heading = f"### Upstream: {code(notes.name)} {code(notes.old)} to {code(notes.new)}"
    stat = notes.diffstat
    facts = [
        _step(notes),
        _age(notes, today, earlier.partition(heading)[2].partition("###")[0]),
        notes.compare_url and link("Compare", notes.compare_url),
        notes.release_url and link("Release", notes.release_url),
        f"{count(stat.files, 'file')}, +{stat.added:,} −{stat.removed:,}" if stat else None,
    ]
    summary = paragraphs(
        " · ".join(filter(None, facts)),
        _pythons(*notes.pythons) if notes.pythons else None,
        notes.failure and f"I could not read what changed upstream. {notes.failure}",
    )
    room -= len(heading) + len(summary) + 10
    commits = _commits(notes, room // 3 if notes.releases else room)
    text = paragraphs(summary, _releases(notes, room - len(commits)), commits)
    return paragraphs(heading, text) if text and room >= 0 else None


def _step(notes: UpstreamNotes) -> str | None:
    old, new = notes.old.version or "", notes.new.version or ""
    if ordering.parse(old) is None or ordering.parse(new) is None or ordering.same(old, new):
        return None
    return f"A **{step_to(new, [old])}** {'downgrade' if notes.is_downgrade else 'update'}"


def _age(notes: UpstreamNotes, today: date, earlier: str) -> str | None:
    """Words the date, and the age when it was first proposed: a later day must not change the PR."""
    if not notes.released:
        return None
    is_release = notes.new.version and not notes.new.past_tag
    dated = f"{'Released' if is_release else 'Committed'} on {notes.released}"
    if kept := re.search(rf"{dated}, [\d,]{{1,7}} days? old when proposed", earlier):
        return kept[0]
    return f"{dated}, {count(max(0, (today - notes.released).days), 'day')} old when proposed"


def _pythons(old: str, new: str) -> str:
    before = f"It required {code(clip(old, 200))}" if old else "It stated no requirement"
    return f"**It now requires Python {code(clip(new, 200))}.** {before} before."


def _commits(notes: UpstreamNotes, room: int) -> str:
    lines = [
        f"{link(code(sha[:7]), notes.web_url and f'{notes.web_url}/commit/{sha}')} "
        + code(defuse(clip(subject, 120)))
        for sha, subject in notes.commits[:_MOST_COMMITS]
    ]
    if not (shown := lines[: _fitting(lines, room - 100)]):
        return ""
    if rest := len(notes.commits) - len(shown):
        shown.append(f"and {rest} more")
    return details(count(len(notes.commits), "commit"), bullets(shown, fold=False))


def _releases(notes: UpstreamNotes, room: int) -> str:
    """Folds the notes, newest first. Long ones share what the short ones leave, and the oldest go first."""
    room -= 250
    frames = [len(_release(each, "")) + 30 for each in notes.releases]
    shown = notes.releases[: _fitting([" " * (size + _LEAST_OF_A_RELEASE) for size in frames], room)]
    if not shown:
        return ""
    parts = {}
    for done, each in enumerate(sorted(shown, key=lambda each: len(each.text))):
        share, text = room // (len(shown) - done), defuse(each.text)
        # A long run of backticks would need fences as long.
        text = re.sub("`{4,}", "```", text)
        if len(part := _release(each, text)) + 2 > share:
            kept = text[: max(0, len(text) - (len(part) - share) - 20)]
            part = _release(each, (kept.rpartition("\n")[0] or kept) + "\n… (cut to fit)")
        parts[each.version] = part
        room -= len(part) + 2
    unshown, untold = len(notes.releases) - len(shown), len(notes.versions) - len(notes.releases)
    body = paragraphs(
        *(parts[each.version] for each in shown),
        f"There is no room for the notes of {count(unshown, 'older release')}." if unshown else None,
        f"I found no notes for {count(untold, 'other release')}." if untold else None,
    )
    given_up = " that this gives up" if notes.is_downgrade else ""
    return details(f"Release notes of {count(len(shown), 'release')}{given_up}", body)


def _release(release: ReleaseNotes, text: str) -> str:
    return f"#### {link(code(release.version), release.url)}\n\n{block(text)}"
