"""The lower bound of a Python requirement: V in `NAME>=V`, `NAME>V` or `NAME~=V`, in any file."""

from collections.abc import Iterator

from packaging.utils import canonicalize_name

from bot.core.regexes import lazy_regex
from bot.pins.document import Document
from bot.pins.formats import requirement
from bot.pins.mentions import DraftPin, DraftSource, Found, Mention, TextFile
from bot.pins.pin import Pin, Span

_OTHER = r"(?:<=?|!=)[ \t]*\d[\w.*]*+"
_RANGE = (
    rf"(?P<bounds>(?:{_OTHER}[ \t]*,[ \t]*)*+(?P<operator>>=?|~=)[ \t]*(?P<version>\d[\w.!-]*+)(?![$%{{])"
    rf"(?:[ \t]*,[ \t]*{_OTHER})*+)"
)
_ANY = lazy_regex(rf"(?<![\w./$%{{:=-])(?P<name>[A-Za-z][\w.-]*+){requirement.EXTRAS}{_RANGE}")

wants, hint, fault = requirement.wants, requirement.hint, requirement.fault


def scan(file: TextFile) -> Iterator[Found]:
    if requirement.is_compiled(file):
        return
    is_sure = requirement.sure_places(file)
    for found in file.matches(_ANY, r"[=>](?<![=<!]=)[ \t]*\d"):
        is_redirect = found["operator"] == ">" and "." not in found["version"]  # or a comparison of counts
        if not is_redirect and requirement.is_requirement(file, found) and is_sure(found.start()):
            package, version = canonicalize_name(found["name"]), found["version"]
            # How many numbers `~=` has says how far it reaches.
            value = (
                "{major}.{minor}" if found["operator"] == "~=" and version.count(".") == 1 else "{version}"
            )
            value = value if version.replace(".", "").isdecimal() else "{version}"
            place = DraftPin.of("range", version, package=package, value=value)
            source = DraftSource("pypi", package, index=requirement.index_of(file))
            yield Mention(package, file.at(found.start()), (place,), source, version, is_range=True)


def spans(document: Document, pin: Pin) -> Iterator[Span]:
    for start, found in requirement.after_name(document, pin.selector or "", _RANGE):
        commented = document.in_comment(start)
        yield Span(*found.span("version"), commented=commented, bounds=found["bounds"])
