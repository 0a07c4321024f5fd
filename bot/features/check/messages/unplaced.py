"""Words what discovery saw and could not make a pin of."""

from collections import Counter, defaultdict
from collections.abc import Sequence

from bot.core.markdown import bullets, clip, code, codes, count, paragraphs, plain
from bot.core.model import Finding
from bot.pins.mentions import Location, Unplaced

_MOST_NAMED = 5  # for one reason


def _by_reason(unplaced: Sequence[Unplaced]) -> dict[str, dict[str, list[Location]]]:
    reasons: dict[str, dict[str, list[Location]]] = defaultdict(lambda: defaultdict(list))
    for each in unplaced:
        reasons[each.why][each.what].append(each.location)
    return reasons


def _item(what: str, places: Sequence[Location]) -> str:
    more = f" and {len(places) - 1} more" if len(places) > 1 else ""
    return f"{code(clip(what, 80))} ({code(places[0])}{more})"


def _reason(why: str) -> str:
    """A reason may quote a file, so all but its spans of code is made inert."""
    parts = (why[:1].upper() + why[1:]).rstrip(".").split("`")
    return " ".join(code(part) if index % 2 else plain(part) for index, part in enumerate(parts) if part)


def listing(unplaced: Sequence[Unplaced]) -> str | None:
    """One line for each reason, which names the first few things that it applies to."""
    lines, is_cut = [], False
    for why, things in _by_reason(unplaced).items():
        items = [_item(what, places) for what, places in things.items()]
        rest = [f"and {len(items) - _MOST_NAMED} others"] if items[_MOST_NAMED:] else []
        lines.append(f"{_reason(why)}: {', '.join(items[:_MOST_NAMED] + rest)}.")
        is_cut |= bool(rest)
    hint = "`relbot status --json` lists every place." if is_cut else None
    return paragraphs("Seen, but not followed:", bullets(lines, most=30), hint) if lines else None


def unread(paths: Sequence[str]) -> str | None:
    """Accounts for the files that discovery passes over, by their top folders."""
    if not paths:
        return None
    tops = Counter("".join(path.partition("/")[:2]) for path in paths)
    where = codes(top for top, _ in tops.most_common(_MOST_NAMED))
    return (
        f"I did not read {count(len(paths), 'file')} of test code, fixtures or vendored code, "
        f"{'mostly ' * (len(tops) > _MOST_NAMED)}in {where}. Declare any pin there that should move."
    )


def findings(unplaced: Sequence[Unplaced]) -> tuple[Finding, ...]:
    return tuple(
        Finding("unplaced", "unknown", f"{code(each.what)} at {code(each.location)}. {_reason(each.why)}.")
        for each in unplaced
    )
