"""The value that a Dockerfile, shell, batch, Make, CMake, Python, Starlark or YAML file gives a name."""

import re
from collections.abc import Iterator

from bot.core.markdown import code
from bot.core.regexes import lazy_regex
from bot.pins.document import Document
from bot.pins.formats.names import near_name, starts_name
from bot.pins.mentions import DraftPin, Found, Mention, TextFile, Unplaced, is_source
from bot.pins.pin import Pin, Span

# In these files a bare word is an expression, not a value.
_PYTHON = lazy_regex(r"(?:\.(?:pyi?|bzl|bazel|star)|(?:^|/)(?:BUILD|WORKSPACE))$")
_YAML_COLON = r"[ \t]*:[ \t]+(?:[&!]\S+[ \t]+)*"

# What must come before the name on its line, and what leads from the name to the value.
_FORMS = {
    form: (re.compile(before), re.compile(after))
    for form, before, after in (
        ("cmake", r"(?i)(?:\bset[ \t]*\([ \t]*)\Z", r"\s+"),
        ("cmake option", r"""(?:^|[\s"'])-D[ \t]*\Z""", r"(?::[A-Z]+)?="),
        ("docker", r"(?i)^\s*(?:ONBUILD\s+)?(?:ENV|setenv)\s+\Z", r"[ \t]+(?![=:])"),
        ("powershell", r"(?i)^\s*\$(?:env:)?\Z", r"[ \t]*=[ \t]*(?=[\"'])"),
        ("shell default", r"\$\{\Z", r":?="),
        ("name and value", r"""\bname:[ \t]+["']?\Z""", r"""["']?[ \t]*\n[ \t]*value""" + _YAML_COLON),
        ("annotated", r"^\s*\Z", r"""[ \t]*:[ \t]*[\w.\[\]| ]{1,80}?[ \t]=[ \t]*(?:\(\s*)?"""),
        ("mapping", r"""(?:^[\s-]*|[{,]\s*)["']?\Z""", rf"""["']?(?:{_YAML_COLON}|:(?=["']))"""),
        ("spaced", r"(?<![$%{])\Z", r"(?:[ \t]+=|[ \t]*(?::{1,3}|\?)=)(?![=~])[ \t]*(?:\(\s*(?=[\"']))?"),
        ("joined", r"(?<![$%])\Z", r"""=(?![=~])(?:[ \t]+(?=[\d"']))?"""),
    )
}
_QUOTED = lazy_regex(r"""[rfu]?(\\?["'])(?P<value>(?:\$\{[^}\n]{0,200}\}|[^\n]){0,2000}?)\1""")
_WORD = lazy_regex(
    r"""(?:\$\{\{.{0,200}?\}\}|\$\{[^}\n]{0,200}\}|\$\([^)\n]{0,200}\)|[^\s"'`;,)}\]\\&|#<>])+"""
)
_REST_OF_LINE = lazy_regex(r"[^\s#](?:[^\s]|[ \t]+(?=[^\s#]))*")
_VALUE_ENDS = lazy_regex(r"[ \t]*(?:$|[#,}\]])", re.MULTILINE)
_ASSIGNMENT = lazy_regex(
    r"""^[ \t]*(?:(?:ARG|ENV|export|set)[ \t]+)?(?P<variable>(?P<name>[A-Z][A-Z\d_]*)_VERSION)"""
    r"""[ \t]*[:?]?[=:][ \t]*["']?(?P<version>\d+(?:\.\d+)+)["']?[ \t]*(?:\r?$|[#\\])""",
    re.MULTILINE,
)


def wants(path: str) -> bool:
    return is_source(path)


def scan(file: TextFile) -> Iterator[Found]:
    for found in _ASSIGNMENT.finditer(file.content) if "_VERSION" in file.content else ():
        location, version = file.at(found.start()), found["version"]
        place = DraftPin.of("variable", version, name=found["variable"])
        yield Mention(found["name"].lower(), location, (place,), version=version, is_echo=True)
        if file.is_dockerfile:
            yield Unplaced(
                location, f"{found['variable']}={version}", "its source is unknown; a `variable` pin fits"
            )


def spans(document: Document, pin: Pin) -> Iterator[Span]:
    done = 0
    for name in re.finditer(re.escape(pin.selector or "") + r"(?![\w.-])", document.text):
        if name.start() < done or document.in_comment(name.start()):
            continue
        before = document.before(name.start())
        for form, (lead, operator) in _FORMS.items():
            if (form == "cmake option" or starts_name(before)) and lead.search(before):
                sign = operator.match(document.text, name.end())
                if sign and (span := _value(document, sign.end(), form, pin)):
                    done = span.end
                    yield span
                    break


def _value(document: Document, start: int, form: str, pin: Pin) -> Span | None:
    if quoted := _QUOTED.match(document.text, start):
        opened = document.before(start).count(quoted[1]) % 2  # `echo "NAME=" "x"` assigns nothing
        return Span(*quoted.span("value")) if quoted["value"] and not opened else None
    word = (_REST_OF_LINE if " " in pin.value else _WORD).match(document.text, start)
    if not word:
        return None
    in_yaml = form in ("mapping", "name and value")
    if in_yaml and not _VALUE_ENDS.match(document.text, word.end()):
        return None
    if not _PYTHON.search(document.path):
        return Span(*word.span(), unquoted_in="YAML" if in_yaml else None)
    if form in ("spaced", "annotated", "mapping"):
        return Span(*word.span(), unquoted_in="Python") if re.fullmatch(r"\d+(\.\d+)?", word[0]) else None
    return Span(*word.span()) if word[0][0].isdigit() else None


def hint(document: Document, pin: Pin) -> str | None:
    name = pin.selector or ""
    for found in re.finditer(rf"(?<![\w.-]){re.escape(name)}(?![\w.-])", document.text):
        return (
            f"Line {document.line_number(found.start())} of {code(document.path)} names {code(name)}, "
            "but nothing there assigns it a plain value. A `regex` pin can reach any text."
        )
    return near_name(document, name, r"(?<![\w-])([A-Za-z_][\w-]*+)(?=[ \t]*[:?]?=|:[ \t]|[ \t]+\"?\d)")


def fault(name: str) -> str | None:
    if re.fullmatch(r"\w[\w.-]*", name):
        return None
    return f"{code(name)} is not a variable's name. Give the name alone, as in `CUDA_VERSION`."
