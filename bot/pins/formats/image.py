"""What follows `IMAGE:`, in any file."""

import re
from collections.abc import Callable, Iterator
from dataclasses import replace
from functools import partial

from bot.core.markdown import code
from bot.core.regexes import lazy_regex
from bot.pins import shapes
from bot.pins.assignments import Assignments, has_variable
from bot.pins.document import Document
from bot.pins.formats.names import near_name, starts_name
from bot.pins.mentions import DraftPin, DraftSource, Found, Location, Mention, TextFile, Unplaced, is_source
from bot.pins.pin import Pin, Span
from bot.versions import ordering

_HUB = r"(?:(?:index\.|registry-1\.)?docker\.io/)?(?:library/)?"  # spellings of the same image
_PREFIX = lazy_regex(rf"(?:docker://)?{_HUB}\Z")
_VARIABLE = r"\$?\{\{.{0,200}?\}\}|\$?\{[^}\n]{0,200}\}|\$\([^)\n]{0,200}\)|\$\w+|%\w+%?|<<.{0,200}?>>"
_TAG = rf"(?:[.-]*(?:\w|{_VARIABLE}))++"
_DIGEST = r"sha256:[0-9a-f]{64}"
# `image:` also introduces encoded pictures.
_WRITTEN = r"""((?:\$\{\{[^}\n]{0,200}\}\}|(?<=:)"\$[{}\w]++"|[^\s"',]){1,500}+)"""
_GAP = r"(?:[ \t]|\\\r?\n)++"
_IN_DOCKERFILE = lazy_regex(
    rf"(?:^[ \t]*+(?:FROM{_GAP}(?:--\S+{_GAP})*|COPY[ \t]+(?:--\S+[ \t]+)*?--from="
    rf"""|ARG[ \t]+\w*IMAGE\w*=["']?)|,from=){_WRITTEN}""",
    re.MULTILINE | re.IGNORECASE,
)
_TO_VALUE = r"""[ \t]++[>|]-?\s++|\s++\{?name:[ ]++|[ \t]++(?:&\S+[ ]+)?"""
_IN_YAML = lazy_regex(
    rf"""(?:(?:(?i:image)|\bcontainer)["']?(?::(?:{_TO_VALUE})|=)["']?|\bdocker://){_WRITTEN}"""
)
_ANCHORED = lazy_regex(rf"""[ ]&([\w-]++)[ ]++["']?{_WRITTEN}""")
_SERVICES = lazy_regex(r"^([ ]*+)services:(?:[ ]*+\[.*|[ \t\r]*+(?:\n\1(?:[ ]*+-[ ]|[ ]).*)++)", re.MULTILINE)
_ANYWHERE = lazy_regex(r"(?<![\w./:@-])([a-z0-9][\w.-]*+(?:/[\w.-]++)+:\w[\w.-]*+(?:@sha256:\w+)?)")
_REFERENCE = lazy_regex(
    r"(?P<hub>(?:\$(?:\{[^}]*\}+/?|\w+/))+)?(?P<name>[a-z0-9][\w.-]*+(?::\d+(?=/))?[\w./-]*+)"
    r":(?P<tag>[^@]+)(?P<digest>@sha256:\w+)?"
)
_DEFAULT = lazy_regex(r"\$\{\w+:?-([^{}]*)\}")
_VERSIONED = lazy_regex(
    r"(?P<prefix>v?)(?P<version>\d+(?:\.\d+)*(?:rc\d+|(?:-\d+)+(?![\w.]))?)(?P<flavour>[-_][\w.${}-]+)?"
)
_BY_COMMIT = lazy_regex(r"(?P<lead>[\w.-]+-)?(?!\d{7})(?P<commit>[0-9a-f]{7})")


def wants(path: str) -> bool:
    return is_source(path)


def scan(file: TextFile) -> Iterator[Found]:
    declared = dict(_declared(file))
    repeated = {found.start(1): found[1] for found in file.matches(_ANYWHERE, r":(?<=\w:)\w")}
    variables = Assignments.of(file) if any("$" in each for each in declared.values()) else Assignments({})
    for offset, written in (repeated | declared).items():
        written = written.rstrip("]") if "{" in written else written.rstrip("]}")
        written = written.replace('"', "")
        reference = _REFERENCE.fullmatch(variables.expanded(written))
        if not reference or file.is_comment(offset):
            continue
        mention = _mention(file.at(offset), reference, partial(_places, written, variables))
        if mention and mention.places:
            yield replace(mention, is_echo=offset not in declared)
        elif offset in declared:
            why = (
                "its tag comes from a variable"
                if has_variable(reference["tag"])
                else "its tag is not a version"
            )
            yield Unplaced(file.at(offset), f"image {written}", why)


def _declared(file: TextFile) -> Iterator[tuple[int, str]]:
    """Yields the offset and the text of whatever stands where the file's format wants an image."""
    if file.is_dockerfile:
        yield from ((found.start(1), found[1]) for found in _IN_DOCKERFILE.finditer(file.content))
    elif file.is_yaml:
        direct = {found.start(1): found[1] for found in _IN_YAML.finditer(file.content)}
        yield from direct.items()
        if aliases := {each[1:] for each in direct.values() if each.startswith("*")}:
            anchored = _ANCHORED.finditer(file.content)
            yield from ((found.start(2), found[2]) for found in anchored if found[1] in aliases)
        if "gitlab" in file.path:
            yield from _gitlab_services(file.content)


def _gitlab_services(text: str) -> Iterator[tuple[int, str]]:
    """Only items as deep as the first are images. Deeper ones are a service's own options."""
    for services in _SERVICES.finditer(text):
        if first := re.search(r"\[|(?<=\n)[ ]*+-", services[0]):
            lead = r"(?:\[|,)" if first[0] == "[" else f"^{first[0]}"
            item = re.compile(rf"""{lead}[ ]*+(?:\{{?name:[ ]++)?["']?{_WRITTEN}""", re.MULTILINE)
            yield from ((found.start(1), found[1]) for found in item.finditer(text, *services.span()))


def split_reference(location: Location, registry: str | None, name: str, tag: DraftPin) -> Iterator[Found]:
    """Yields the mention of an image whose name and tag are written apart, as Helm and Kustomize do."""
    reference = _REFERENCE.fullmatch("/".join(filter(None, (registry, f"{name}:{tag.holds}"))))
    if reference and (
        found := _mention(location, reference, lambda _, __, value: [tag.with_options(value=value)])
    ):
        yield found
    elif reference:
        yield Unplaced(location, f"image {reference[0]}", "its tag is not a version")


def _places(
    written: str, variables: Assignments, held: str, placeholder: str, template: str
) -> list[DraftPin]:
    """Where the version is written: in the reference itself, in a default within it, or in a variable."""
    whole = _DEFAULT.fullmatch(written)
    own = _REFERENCE.fullmatch(whole[1] if whole else written)
    if not own or held not in own["tag"]:
        # A variable that holds a whole reference is left to the `image` kind, which also refreshes a digest.
        found = variables.places(written, held, placeholder)
        inner = (
            _places(each.holds, Assignments({}), held, placeholder, template) or [each] for each in found
        )
        return [place for places in inner for place in places]
    name = (own["hub"] or "") + own["name"]
    value = shapes.template_of(own["tag"], held, placeholder) if has_variable(own["tag"]) else template
    return [DraftPin.of("image", own["tag"], name=name, value=value)]


def _mention(
    location: Location, reference: re.Match[str], places: Callable[[str, str, str], list[DraftPin]]
) -> Mention | None:
    image, tag = re.sub(f"^{_HUB}", "", reference["name"]), reference["tag"]
    name = image.rpartition("/")[2]
    if (built := _BY_COMMIT.fullmatch(tag)) and not reference["digest"]:
        found = places(built["commit"], "{short_sha}", "{*}-{short_sha}" if built["lead"] else "{short_sha}")
        return Mention(name, location, tuple(found), commit=built["commit"], image=image)
    parts = _VERSIONED.fullmatch(tag)
    if not parts or ordering.looks_unstable(flavour := parts["flavour"] or ""):
        return None
    template = parts["prefix"] + "{version}" + flavour
    is_known = not reference["hub"] and not has_variable(flavour)  # else nothing says which tags to ask for
    upstream = DraftSource("image", reference["name"], template if flavour else None) if is_known else None
    found = places(parts["version"], "{version}", template)
    variant = flavour[1:] or None
    return Mention(name, location, tuple(found), upstream, parts["version"], variant=variant, image=image)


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
    if re.search(r"[\s@]|:[^/]*$|://", re.sub(_VARIABLE, "x", name)):
        return f"{code(name)} is not an image's name. Give it without a tag or digest, as in `nvidia/cuda`."
    return None
