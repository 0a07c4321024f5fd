"""Runs every scanner over a commit's files."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import replace

from bot import pins
from bot.core.errors import RelbotError
from bot.features.init import shapes
from bot.features.init.formats import (
    actions,
    bazel,
    cmake,
    images,
    pin_files,
    pre_commit,
    requirements,
    variables,
)
from bot.features.init.mentions import DraftPin, DraftSource, Found, Mention, TextFile, Unplaced
from bot.pins.document import Document

LARGEST_FILE = 2**20

_SCANNERS = (actions, bazel, cmake, images, pin_files, pre_commit, requirements, variables)
_NOT_OURS = re.compile(r"(^|/)(node_modules|site-packages|vendor|_vendor|testdata|test_data|fixtures)/")
_READABLE = re.compile(
    r"\.(ya?ml|toml|cfg|ini|py|sh|bash|bat|cmd|ps1|mk|env|tf|go|json|groovy|j2|jinja2?|tpl)$"
    r"|(docker|container|jenkins|make)file[^/]*$",
    re.IGNORECASE,
)
_TELLING = ("version", "major", "minor", "tag", "sha", "short_sha", "sha256")
_CLONED = re.compile(r"https://github\.com/[\w-]+/([\w.-]*\w)")


def wants(path: str) -> bool:
    if _NOT_OURS.search(path) or path.endswith((".md", ".rst", "-lock.json", "-lock.yaml", "relbot.yaml")):
        return False
    by_format = (requirements.is_list, pin_files.wants, cmake.wants, bazel.wants)
    return bool(_READABLE.search(path)) or any(wanted(path) for wanted in by_format)


def survey(files: Mapping[str, bytes]) -> list[Found]:
    texts: list[TextFile] = []
    found: list[Found] = []
    for path, data in sorted(files.items()):
        try:
            texts.append(TextFile(path, Document(path, data).text.removeprefix("\ufeff")))
        except RelbotError:
            if requirements.is_list(path):
                found.append(
                    Unplaced(TextFile(path, "").at(0), "requirements file", "it cannot be read as text")
                )
    found += (each for text in texts for scanner in _SCANNERS for each in scanner.scan(text))
    return list(_with_guessed_upstreams(found, texts))


def _with_guessed_upstreams(found: list[Found], texts: list[TextFile]) -> Iterator[Found]:
    """Guesses the upstreams of pin files.

    A pin file names no upstream, but the script that reads it mostly clones one of the same name.
    """
    mentions: dict[str, Counter[str]] = defaultdict(Counter)
    for text in texts:
        for url in _CLONED.finditer(text.content):
            mentions[url[1].lower().removesuffix(".git")][shapes.git_url(url[0])] += 1
    for each in found:
        if isinstance(each, Mention) and each.places[0].kind == "file" and mentions[each.name]:
            shape = shapes.shape_of(each.places[0].holds)
            upstream = DraftSource(
                "git", mentions[each.name].most_common(1)[0][0], shape and shape.source_template
            )
            yield replace(each, upstream=upstream, is_guess=True)
        else:
            yield each


def confirmed(mentions: Iterable[Mention], files: Mapping[str, bytes]) -> Iterator[Found]:
    """Yields each mention whose pins match just what the scanner saw; for the others, why not."""
    for mention in mentions:
        doubts = (_doubt(mention, place, files) for place in mention.places if place.kind != "submodule")
        doubt = next(filter(None, doubts), None)
        if doubt is None:
            yield mention
        elif not mention.is_echo:
            yield Unplaced(mention.location, f"{mention.name} {mention.pinned}", doubt)


def _doubt(mention: Mention, place: DraftPin, files: Mapping[str, bytes]) -> str | None:
    path = mention.location.path
    try:
        pin = pins.parse_pin(place.as_config(path))
        matches = pins.find(pin, path, files[path], opaque=mention.upstream is None)
    except (pins.PinConfigError, RelbotError) as error:
        return str(error).replace("`", "")
    if place.holds not in {match.text for match in matches}:
        return "no pin matches it as it is written"
    if len({tuple(match.fields.get(key) for key in _TELLING) for match in matches}) > 1:
        return "the file holds several versions of it; give each a pin with `where`"
    return None
