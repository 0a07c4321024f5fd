"""What follows `IMAGE:`, in any file."""

import re
from collections.abc import Iterator

from bot.core.markdown import code
from bot.pins.document import Document
from bot.pins.formats.names import near_name, starts_name
from bot.pins.mentions import DraftPin, DraftSource, Found, Mention, TextFile, Unplaced, is_source
from bot.pins.pin import Pin, Span
from bot.versions import ordering

_HUB = r"(?:(?:index\.|registry-1\.)?docker\.io/)?(?:library/)?"  # spellings of the same image
_PREFIX = re.compile(rf"(?:docker://)?{_HUB}\Z")
_VARIABLE = r"\$?\{\{.{0,200}?\}\}|\$?\{[^}\n]{0,200}\}|\$\([^)\n]{0,200}\)|\$\w+|%\w+%?|<<.{0,200}?>>"
_TAG = rf"(?:[.-]*(?:\w|{_VARIABLE}))++"
_DIGEST = r"sha256:[0-9a-f]{64}"
_IN_DOCKERFILE = re.compile(
    r"""^[ \t]*(?:FROM[ \t]+(?:--\S+[ \t]+)*|COPY[ \t]+--from=|ARG[ \t]+\w*IMAGE\w*=["']?)([^\s"']+)""",
    re.MULTILINE | re.IGNORECASE,
)
_IN_YAML = re.compile(r"""(?:\b(?:image|container):[ \t]+["']?|\bdocker://)([^\s"',]+)""")
_ANYWHERE = re.compile(r"(?<![\w./:@-])([a-z0-9][\w.-]*+(?:/[\w.-]++)+:\w[\w.-]*+(?:@sha256:\w+)?)")
_REFERENCE = re.compile(
    r"(?P<name>[a-z0-9][\w.-]*(?::\d+(?=/))?[\w./-]*):(?P<tag>[^@]+)(?P<digest>@sha256:\w+)?"
)
_VERSIONED = re.compile(r"(?P<prefix>v?)(?P<version>\d+(?:\.\d+)*(?:rc\d+)?)(?P<flavour>[-_][\w.-]+)?")
_BY_COMMIT = re.compile(r"(?P<lead>[\w.-]+-)?(?!\d{7})(?P<commit>[0-9a-f]{7})")
_LONGEST = 500  # `image:` also introduces encoded pictures


def wants(path: str) -> bool:
    return is_source(path)


def scan(file: TextFile) -> Iterator[Found]:
    sure = _IN_DOCKERFILE if file.is_dockerfile else _IN_YAML if file.is_yaml else None
    declared = {found.start(1): found[1] for found in sure.finditer(file.content)} if sure else {}
    repeated = {found.start(1): found[1] for found in _ANYWHERE.finditer(file.content)}
    for offset, written in (repeated | declared).items():
        reference = _REFERENCE.fullmatch(written) if len(written) <= _LONGEST else None
        if not reference or file.is_comment(offset):
            continue
        if mention := _mention(file, offset, reference, is_echo=offset not in declared):
            yield mention
        elif offset in declared:
            why = (
                "its tag comes from a variable" if re.search("[${]", written) else "its tag is not a version"
            )
            yield Unplaced(file.at(offset), f"image {written.removesuffix(':${{')}", why)


def _mention(file: TextFile, offset: int, reference: re.Match[str], is_echo: bool) -> Mention | None:
    image, tag = reference["name"], reference["tag"]
    name = image.rpartition("/")[2]

    def place(template: str) -> tuple[DraftPin]:
        return (DraftPin.of("image", tag, name=image, value=template),)

    if (built := _BY_COMMIT.fullmatch(tag)) and not reference["digest"]:
        note = "Tagged by a commit: add `source: {git: URL, branch: NAME}` for the repository that builds it."
        places = place("{*}-{short_sha}" if built["lead"] else "{short_sha}")
        return Mention(name, file.at(offset), places, commit=built["commit"], note=note, is_echo=is_echo)
    parts = _VERSIONED.fullmatch(tag)
    if not parts or ordering.looks_unstable(parts["flavour"] or ""):
        return None
    template = parts["prefix"] + "{version}" + (parts["flavour"] or "")
    upstream = DraftSource("image", image, template if parts["flavour"] else None)
    variant = (parts["flavour"] or "")[1:] or None
    return Mention(
        name, file.at(offset), place(template), upstream, parts["version"], variant=variant, is_echo=is_echo
    )


def spans(document: Document, pin: Pin) -> Iterator[Span]:
    name = re.escape(re.sub(f"^{_HUB}", "", pin.selector or ""))
    pattern = rf"{name}(?=[:@])(?::(?P<tag>{_TAG}))?(?:@(?P<digest>{_DIGEST})|(?!/|@\w))"
    for found in re.finditer(pattern, document.text, re.ASCII):
        before = _PREFIX.sub("", document.before(found.start())[-60:])
        if not starts_name(before) or before.endswith(("/", "$", "${")):
            continue
        commented = document.in_comment(found.start())
        if found["digest"] and pin.value == "{digest}":
            yield Span(*found.span("digest"), commented=commented)
        elif found["tag"] and "digest" in pin.placeholders:
            yield Span(found.start("tag"), found.end(), commented=commented)
        elif found["tag"]:
            digest = found.span("digest") if found["digest"] else None
            yield Span(*found.span("tag"), digest=digest, commented=commented)


def hint(document: Document, pin: Pin) -> str | None:
    if f"{pin.selector}@sha256:" in document.text:
        return f'{code(document.path)} pins {code(pin.selector)} by digest alone. Set `value: "{{digest}}"`.'
    return near_name(document, pin.selector or "", r"(?<![\w./${}-])([\w./${}-]++):\w")


def fault(name: str) -> str | None:
    if re.search(r"[\s@]|:[^/]*$|://", name):
        return f"{code(name)} is not an image's name. Give it without a tag or digest, as in `nvidia/cuda`."
    return None
