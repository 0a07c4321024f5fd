"""Finds a version in text, in its usual spellings, and spells the new one likewise."""

import re
from collections.abc import Iterator
from typing import Literal, NamedTuple

from bot.core.regexes import lazy_regex
from bot.pins.shapes import RELEASE_BRANCH

_STAGE = r"[._-]?(?:alpha|beta|rc|dev|post)(?:\.?\d+)?|(?:a|b)\d+"
_START = r"(?<!\d)(?<!\d\.)"
_END = r"(?!\d|\.(?!7z|\d{1,14}\*)\d|(?:[._-]?(?:alpha|beta|rc)\.?|\.?(?:dev|post))\d|(?:a|b)\d)"
VERSION = rf"\d{{1,14}}(?:\.(?!7z)\d{{1,14}}){{0,5}}(?:(?:{_STAGE})(?![a-z])){{0,2}}"
COMMIT = lazy_regex(r"(?<![0-9a-zA-Z])[0-9a-f]{40}(?![0-9a-zA-Z])")
_ANY = lazy_regex(rf"{COMMIT.pattern}|{_START}{VERSION}(?!\d)")

Form = Literal["whole", "separated", "tuple", "joined", "squashed", "series", "major", "release", "code name"]


class Spelling(NamedTuple):
    """One way to write the old version, with the new one written in the same way."""

    form: Form
    old: str
    new: str
    pattern: re.Pattern[str]


def is_commit(text: str) -> bool:
    return bool(re.fullmatch(r"[0-9a-f]{40}|(?=\d*[a-f])(?!\d+[ab]\d$)[0-9a-f]{7,64}", text))


def numbers(version: str) -> list[str]:
    """The leading numbers of a version: those of `2.1.0rc1` are 2, 1 and 0."""
    found = re.match(r"\d+(?:\.\d+)*", version)
    return found[0].split(".") if found and not is_commit(version) else []


def is_distinctive(version: str) -> bool:
    """Whether it is unlikely that something else has this very version."""
    digits = re.sub(r"\D", "", re.sub(r"(?:\.0)+$", "", version))
    return (
        is_commit(version)
        or len(digits) > 3 + version.isdecimal()
        or (len(digits) > 1 and version.replace("_", ".").count(".") > 1)
    )


def is_long(version: str) -> bool:
    """Whether it has four digits or more, and is no mere year."""
    return sum(map(str.isdigit, version)) > 3 + version.isdecimal()


def is_code_name(version: str) -> bool:
    """Whether it starts with a word and is long, as `stable_2Aug2023` is. Nothing else has such a version."""
    return version[:1].isalpha() and is_long(version)


def is_release_train(old: str, new: str) -> bool:
    """Whether both are a year and a month, which the parts of one product share. Ubuntu's are too common."""
    dated = [re.fullmatch(r"(1[7-9]|2\d)\.(0[1-9]|1[0-2])(?:\.\d+)?", each) for each in (old, new)]
    is_next = all(dated) and numbers(old)[:2] != numbers(new)[:2]  # a patch is one part's alone
    return is_next and not all(each and each[2] == "04" and int(each[1]) % 2 == 0 for each in dated)


def spellings(old: str, new: str) -> Iterator[Spelling]:
    """Yields `2.5.3`, then `2_5_3`, `2-5-3`, `(2, 5, 3)`, `253`, `25`, `2.5` and `2`, where these change.

    A series such as `2.5` is also found in its releases.
    """
    if is_commit(old):
        yield Spelling("whole", old[:7], new, re.compile(rf"(?<![0-9a-f]){old[:7]}[0-9a-f]*(?![0-9a-zA-Z])"))
        return
    if old.isdecimal() and new.isdecimal():  # typed as `cu116` spells it
        yield _joined(old, new)
    yield Spelling("whole", old, new, _bounded(old))
    was, now = numbers(old), numbers(new)
    if len(was) < 2 or len(now) < 2:
        return
    if len(was) == 2:
        yield Spelling("whole", f"{old}.0", new if now[2:] else f"{new}.0", _bounded(f"{old}.0"))
    if old == f"{was[0]}.{was[1]}.0":  # in a requirement, `2.5` is `2.5.0` and not its series
        short = _bounded(old[:-2]).pattern
        after = "|".join(rf"(?<={operator}{re.escape(old[:-2])})" for operator in ("[=>]=", "[=>]= "))
        yield Spelling("whole", old[:-2], new, re.compile(rf"{short}(?:{after})(?!\.[*x])"))
    yield from _separated("separated", old, new)
    if old == ".".join(was):
        pattern = re.compile(rf"{was[0]}(?<=\({was[0]}), ?{', ?'.join(was[1:])}(?=\))")
        yield Spelling("tuple", ", ".join(was), ", ".join(now), pattern)
    if len(was) == len(now) == 3 and was[0] != "0":
        text = "".join(was)
        yield Spelling("squashed", text, "".join(now), re.compile(rf"{text}(?<=[a-z_-]{text})(?![\w.])"))
    yield from _of_series(old, new)


def _of_series(old: str, new: str) -> Iterator[Spelling]:
    """The spellings that change only when the series does."""
    was, now = numbers(old), numbers(new)
    if old == ".".join(was[:2]) and was != now[:2]:
        yield Spelling("release", old, new, _bounded(old, r"\.[1-9]\d{0,3}"))
    if was[3:] and now[2:] and was[:3] != now[:3]:
        yield Spelling("series", ".".join(was[:3]), ".".join(now[:3]), _bounded(".".join(was[:3])))
    if was[:2] != now[:2]:
        joined = "".join(was[:2])
        yield _joined(joined, "".join(now[:2]), may_be_dashed=len(joined) > 3)  # as in `ubuntu-2004`
        if was[2:]:
            yield Spelling("series", ".".join(was[:2]), ".".join(now[:2]), _bounded(".".join(was[:2])))
            yield from _separated("series", ".".join(was[:2]), ".".join(now[:2]))
    if was[0] != now[0] and (len(was[0]) > 1 or was[1] == "0"):
        yield Spelling("major", was[0], now[0], re.compile(rf"{_bounded(was[0]).pattern}(?![-_]\d)"))


def _joined(old: str, new: str, *, may_be_dashed: bool = False) -> Spelling:
    dashed = rf"|(?<=[a-z]-{old})" if may_be_dashed else ""
    return Spelling("joined", old, new, re.compile(rf"{old}(?:(?<=[A-Za-z]{old}){dashed})(?!\.?\d)"))


def _separated(form: Form, old: str, new: str) -> Iterator[Spelling]:
    for mark in "_-":
        text = old.replace(".", mark)
        pattern = re.compile(
            rf"{re.escape(text)}(?<!\d.{{{len(text)}}})(?<!\d[.{mark}].{{{len(text)}}})(?!{mark}?\d)"
        )
        yield Spelling(form, text, new.replace(".", mark), pattern)


def _bounded(text: str, more: str = "") -> re.Pattern[str]:
    """The literal comes first, since `re` is only quick to find a pattern that starts with one."""
    literal = re.escape(text)
    return re.compile(rf"{literal}(?<!\d{literal})(?<!\d\.{literal}){more}{_END}")


def is_release_branch(before: str, version: str) -> bool:
    """Whether the version ends the name of its series' branch, such as `maint/v1.1`."""
    return bool(RELEASE_BRANCH.fullmatch(re.split(r"""[\s"'=@:]""", before[-30:])[-1] + version))


def fitted(before: str, old: str, new: str, after: str) -> str:
    """Shortens the new value where the old one is short: an abbreviated commit, or a series like `2.1.*`."""
    if is_commit(old):
        return new[: len(old)] if len(old) < 40 else new
    if "," in old and ", " not in old:
        return new.replace(" ", "")
    if before == "toolchain go" and len(numbers(new)) == 2:  # a series is no toolchain
        return f"{new}.0"
    is_go_language = before == "go " and not after.strip() and len(numbers(old)) == 2
    is_series = is_go_language or is_release_branch(before, old) or re.match(r"\.?\*|\.x\b", after)
    is_floating = before.endswith("@v") and old.isdecimal() and numbers(new)[:1] != [old]
    if (is_series or is_floating) and numbers(new):
        return ".".join(numbers(new)[: len(numbers(old))])
    return new


def revision_like(new: str, after: str) -> str:
    """The revision that starts this text, if the new version brings one of that shape, as `1.2-3` does."""
    revision = re.search(r"(?:[-+]|(?<=\.\d)_|(?<=\.\d\d)_)[a-z.]*(?=\d+$)", new)
    found = revision and re.match(rf"{re.escape(revision[0])}\d+(?!\.?\d)", after)
    return found[0] if found else ""


def versions_in(line: str) -> Iterator[re.Match[str]]:
    """Yields whatever could be a version or a commit."""
    return _ANY.finditer(line)
