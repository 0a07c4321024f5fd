"""Container images in Dockerfiles and YAML, and their repeats anywhere."""

import re
from collections.abc import Iterator

from bot.features.init.mentions import DraftPin, DraftSource, Found, Mention, TextFile, Unplaced
from bot.versions import ordering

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
