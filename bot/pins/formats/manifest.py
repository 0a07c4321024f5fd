"""JSON, YAML and TOML that keep a version or a commit beside a name or a URL."""

import re
from collections.abc import Iterator

from bot.core.errors import Refused
from bot.core.regexes import lazy_regex
from bot.pins import shapes
from bot.pins.document import Document
from bot.pins.formats import image
from bot.pins.mentions import DraftPin, Found, Location, Mention, TextFile, Unplaced
from bot.pins.pin import Span
from bot.pins.trees import Node, read_trees

# Keys are compared in lower case, and without `-` and `_`.
_REFS = (
    "commit",
    "commithash",
    "gitcommit",
    "sha",
    "rev",
    "revision",
    "ref",
    "gittag",
    "tag",
    "newtag",
    "imagetag",
    "version",
)
_URLS = ("git", "giturl", "repositoryurl", "repourl", "repository", "repo", "remote", "url", "source")
_HAS_REF = lazy_regex(r"""(?:commit|hash|sha|rev|revision|ref|tag|version)["']?[ ]*[:=][ ]*["']?\w*\d""")
_OF_DEPENDENCIES = lazy_regex(
    r"(?i)dep(?:s|end)|versions|packages|tools|third|external|librar|components|pins"
)
_OTHERS_FORMATS = lazy_regex(r"(?:^|/)(?:package\.json|Cargo\.toml|pixi\.toml|\.pre-commit-config\.ya?ml)$")
_REPOSITORY = lazy_regex(
    r"(?:https://|ssh://|git://|git@)\S+\.git|https://git(?:hub|lab)\.com(?:/[\w.-]+){2}/?"
)
_MOST_ENTRIES, _LONGEST = 100, 200_000  # beyond these, a file is data


def wants(path: str) -> bool:
    return path.endswith((".json", ".yml", ".yaml", ".toml")) and not _OTHERS_FORMATS.search(path)


def scan(file: TextFile) -> Iterator[Found]:
    if len(file.content) > _LONGEST or not _HAS_REF.search(file.content.lower()):
        return
    try:
        trees = read_trees(Document(file.path, file.content.encode(errors="surrogateescape")))
    except Refused:
        return  # a template, which the formats that read text have seen
    seen: set[int] = set()
    found = [each for tree in trees for each in _walk(file, tree, "", "", seen)]
    if len(found) > _MOST_ENTRIES:
        yield Unplaced(file.at(0), "manifest", f"it has over {_MOST_ENTRIES} entries")
    else:
        yield from found


def _walk(file: TextFile, node: Node, address: str, key: str, seen: set[int]) -> Iterator[Found]:
    if isinstance(node, Span) or id(node) in seen:  # aliases repeat a node
        return
    seen.add(id(node))
    if isinstance(node, dict):
        yield from _entry(file, node, address, key)
        for name, child in node.items():
            yield from _walk(file, child, _joined(address, name), name, seen)
        return
    for index, item in enumerate(node):
        scalars = _scalars(file, item)
        by = next(
            (name for name in ("name", *_URLS) if re.fullmatch(r"[\w ./:@-]+", scalars.get(name, ""))), ""
        )
        step = f"[{by}={scalars[by]}]" if by else f"[{index}]"
        yield from _walk(file, item, address + step, "", seen)


def _joined(address: str, key: str) -> str:
    return f"{address}{'.' * bool(address)}" + (key if re.fullmatch(r"[\w-]+", key) else f'"{key}"')


def _scalars(file: TextFile, node: Node) -> dict[str, str]:
    items = node.items() if isinstance(node, dict) else ()
    return {key: file.content[each.start : each.end] for key, each in items if isinstance(each, Span)}


def _entry(file: TextFile, node: dict[str, Node], address: str, key: str) -> Iterator[Found]:
    written = _scalars(file, node)
    keys = {re.sub("[-_]", "", each.lower()): each for each in written}
    said = {plain: written[each] for plain, each in keys.items()}
    refs = [each for each in _REFS if re.fullmatch(r"(?:[\w.+-]*+/)*+(?=\D*\d)[\w.+-]++", said.get(each, ""))]
    if not refs:
        return
    places = [DraftPin.of("key", said[each], at=_joined(address, keys[each])) for each in refs]
    span = node[keys[refs[0]]]
    location = file.at(span.start if isinstance(span, Span) else 0)
    urls = [said[each] for each in _URLS if each in said]
    if address.endswith(".with"):  # a second checkout in a workflow
        urls = [f"https://github.com/{each}" for each in urls if re.fullmatch(r"[\w-]+/[\w.-]+", each)]
    name = said.get("newname") or said.get("name") or key
    is_listed = bool(_OF_DEPENDENCIES.search(f"{file.name} {address}")) and bool(address)
    is_own = refs == ["version"] and address in ("", "project", "package", "tool.poetry", "info")
    is_image = "image" in said if refs[0] == "imagetag" else "image" in address.lower()
    if refs[0] in ("tag", "newtag", "imagetag") and is_image:
        repository = said.get("repository") or said.get("repo") or said.get("image") or name
        yield from image.split_reference(location, said.get("registry"), repository, places[0])
    elif not is_own and (url := next((each for each in urls if _is_git(each, refs, said)), None)):
        yield _from_git(location, url, refs, places)
    elif is_listed and not is_own and not address.startswith("tool.") and re.fullmatch(r"\w[\w.-]*", name):
        yield from _by_name(location, name, places[0], address, {keys[each]: said[each] for each in said})


def _is_git(url: str, refs: list[str], said: dict[str, str]) -> bool:
    is_archive = bool(re.search(r"\.(?:zip|tgz|tar\.\w+)$", url))
    is_said = url == said.get("git") or (refs != ["version"] and "://" in url and not is_archive)
    return is_said or bool(_REPOSITORY.fullmatch(url))


def _from_git(location: Location, url: str, refs: list[str], places: list[DraftPin]) -> Found:
    """One mention for all that an entry says, such as a commit and the version that it is."""
    each = [shapes.git_mention(location, url, place.holds, place) for place in places]
    each = [shapes.as_version(one) if ref == "version" else one for ref, one in zip(refs, each, strict=True)]
    known = [one for one in each if isinstance(one, Mention)]
    if not known:
        return each[0]
    lead = next((one for one in known if one.version), known[0])
    return Mention(
        lead.name, location, tuple(one.places[0] for one in known), lead.upstream, lead.version, lead.commit
    )


def _by_name(
    location: Location, name: str, place: DraftPin, address: str, written: dict[str, str]
) -> Iterator[Found]:
    if shapes.COMMIT.fullmatch(place.holds):
        yield Mention(name, location, (place.with_options(value="{sha}"),), commit=place.holds)
    elif (shape := shapes.shape_of(place.holds)) and "." in shape.version:
        urls = [
            DraftPin.of("key", text, at=_joined(address, key), value=template)
            for key, text in written.items()
            if "://" in text and (template := shapes.template_of(text, shape.version, "{version}")) != text
        ]
        yield Mention(
            name, location, (place.with_options(value=shape.template), *urls), version=shape.version
        )
