"""Makes the places that a search found known as pins, so that reverts, picks and `where` treat them alike.

Nothing is stored for this. The pins are worked out again from what a bump's commit changed.
"""

import re
from collections import defaultdict
from collections.abc import Iterator

from bot.config import Dependency
from bot.config.names import matching_names
from bot.context import Project
from bot.core.regexes import lazy_regex
from bot.dependencies.holds import active_holds
from bot.dependencies.locked import recall_if_changed, recall_if_unknown
from bot.dependencies.pinned import read_pins
from bot.dependencies.rules.moves import TRAILER, moves_in
from bot.dependencies.tree_text import TreeText, read_text
from bot.git.objects import GITLINK
from bot.pins import Pin
from bot.search import files, meaning, places
from bot.search.names import Name, aliases, is_tool, same_thing
from bot.search.patterns import changed_spans, pins_at

_NAME = lazy_regex(r"[a-z0-9][a-z0-9._/-]{0,99}")
_TITLE = lazy_regex(r"(?i)\b(?:bump|downgrade) (\S+)(?: submodule)?(?: from \S+)? to v?(\w[\w.]*)")
_MOST_COMMITS = 20
_MOST_FILES = 500


def may_search(project: Project, name: str) -> bool:
    """Whether a search may move this dependency. Where a person has declared its pins, it only warns."""
    declared = project.config.declared.get(name)
    return project.config.discover and not (
        declared and any(variant.pins for variant in declared.all_variants.values())
    )


def name_for(project: Project, typed: str, *, may_fit_several: bool = False) -> str:
    """A dependency's name; or, where dependencies are discovered, any name that a search can look for."""
    config = project.config
    typed = re.sub(r"(?<=\w)\[[\w,-]*\]$", "", typed)  # extras, as in `coverage[toml]`
    if not config.discover:
        return config.dependency_name(typed)
    for each in (typed, *(aliases(typed) if "/" not in typed else ())):
        names = matching_names(each, config.dependencies) or matching_names(each, config.declared)[:1]
        if is_tool(each):  # `node` is not `@types/node`
            names = [
                name for name in names if "/" not in name or not has_own_names(config.dependencies[name])
            ]
        if len(names) == 1 and not (may_fit_several and _may_hide_namesake(project, each, names[0])):
            return names[0]
        if names:
            return each.lower() if may_fit_several else config.dependency_name(each)
    name = "-".join(typed.lower().removeprefix("@").rpartition(":")[2].split())  # Maven's `GROUP:NAME`
    name = name.replace("++", "pp")  # as packages spell `DPC++`
    known = [*(hold.name for hold in active_holds(project)), *config.declared, *config.dependencies]
    if name not in known and "/" not in name:  # so that no alias gets round a hold or a policy
        name = same_thing(name, known) or name
    is_name = _NAME.fullmatch(name) and re.search("[a-z]", name) and ".." not in name
    return name if is_name else config.dependency_name(typed)


def _may_hide_namesake(project: Project, typed: str, name: str) -> bool:
    """Whether a package only ends in what was typed, which may mean something that a search would find."""
    is_short = "/" in name and "/" not in typed
    return is_short and has_own_names(project.config.dependencies[name]) and may_search(project, name)


def has_own_names(dependency: Dependency) -> bool:
    """Whether its packages have nothing to do with their namesakes elsewhere."""
    return bool(dependency.source and dependency.source.kind.own_names)


def recall_name(project: Project, branch: str, typed: str) -> str:
    """Gives the name that was typed, having learnt its pins from its last bump, or else from the tree."""
    name = name_for(project, typed)
    if not may_search(project, name):
        return name
    literal = name.replace(".", r"\.")
    grep = f"--grep=^{TRAILER}: {literal} |(bump|downgrade) {literal} (from|to|submodule) "
    for commit in project.git.log("-1", "-E", "-i", grep, project.tip(branch)):
        if commit.parents:
            recall_change(project, commit.parents[0], commit.sha)
    recall_if_unknown(project, branch, name)
    if name not in project.config_on(branch).dependencies:
        _recall_tree(project, project.tip(branch), name)
    return name if name in project.config_on(branch).dependencies else project.config.dependency_name(typed)


def versions_in_text(text: TreeText, name: str) -> dict[str, list[places.Place]]:
    """The versions that a search takes for this name's, with their places."""
    return meaning.candidates(places.named_versions(text.documents, Name(name), "0.0"), "0.0")


def _recall_tree(project: Project, tree: str, name: str) -> None:
    text = read_text(project, tree, Name(name))
    spans = defaultdict(set)
    for found in versions_in_text(text, name).values():
        for place in found:
            spans[place.path].add((place.splice.start, place.splice.end))
    project.learn_pins(name, [pin for each in text.documents for pin in pins_at(each, spans[each.path])])


def recall_change(project: Project, before: str, after: str) -> None:
    """Learns the pins of the bumps that these commits name in their trailers, or else in their titles."""

    def recall() -> None:
        for commit in project.git.log(f"-{_MOST_COMMITS}", f"{before}..{after}"):
            named = [
                (move.name, new)
                for move in moves_in(commit.message)
                for new in (move.target.version, move.target.sha)
            ]
            for typed, new in named or _TITLE.findall(commit.subject):
                name = next(iter(matching_names(typed, project.config.dependencies)), typed.lower())
                recall_if_changed(project, before, after, name.removeprefix("@"))
                if new and _NAME.fullmatch(name.lower()) and may_search(project, name):
                    learn_from(project, before, after, name, new.rstrip("."))

    if project.config.discover and project.git.resolve(after):  # a bump that is only planned is a tree
        project.once(("searched", before, after), recall)


def learn_from(project: Project, before: str, after: str, name: str, new: str) -> None:
    project.learn_pins(name, list(pins_of_change(project, before, after, name, new)))


def pins_of_change(project: Project, before: str, after: str, name: str, new: str) -> Iterator[Pin]:
    """Yields pins for the lines in which a change wrote `new`, unless a format has a pin there."""
    changes = [(each.path, each.old, each.new) for each in project.git.changes(before, after)[:_MOST_FILES]]
    edited = {path: (old, now) for path, old, now in changes if old and now and old.kind == now.kind}
    known = project.discovered(after).dependencies.get(name)
    pinned = read_pins(project, after, {name: known})[name].places if known else []
    claimed = {
        (place.path, match.line)
        for place in pinned
        for match in place.matches
        if not match.span.bounds or new in match.text  # else it is the range's upper bound that moved
    }
    for path, (_, entry) in edited.items():
        if entry.mode == GITLINK and entry.oid.startswith(new) and (path, 1) not in claimed:
            yield Pin("submodule", (path,), value="{sha}")
    paths = files.select((path for path in edited if edited[path][1].mode != GITLINK), Name(name)).paths
    blobs = project.git.blobs((side.oid for path in paths for side in edited[path]), files.LARGEST_FILE)
    was, now = (
        places.documents({path: blobs[oid] for path in paths if (oid := edited[path][side].oid) in blobs})
        for side in (0, 1)
    )
    earlier = {document.path: document.lines for document in was}
    for document in (each for each in now if each.path in earlier):
        spans = changed_spans(earlier[document.path], document, new)
        yield from pins_at(
            document,
            {span for span in spans if (document.path, document.line_number(span[0])) not in claimed},
        )
