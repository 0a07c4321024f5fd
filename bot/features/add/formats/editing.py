"""Choose the list and the place for a new requirement, write it, and read the file back."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Protocol

from bot.core.errors import Refused
from bot.core.frozen import frozen
from bot.core.markdown import bullets, code, one_line, paragraphs, suggestion
from bot.core.regexes import lazy_regex
from bot.features.add.formats import pip_commands, pyproject, requirements_file
from bot.features.add.formats.listing import Insertion, ListedPackage, PackageList, alphabetical_place
from bot.features.add.formats.narrowing import has_clauses, narrowed
from bot.pins.document import Document, Splice

_REQUIREMENTS_FILE = lazy_regex(
    r"(?i)(?:^|/)(?!cmakelists|readme|.*dockerfile)(?:[^/]*\.(?:txt|in|pip)|requirements[\w/-]*(?:\.lock)?)$"
)
_MOST_LISTED = 20


class _Format(Protocol):
    def listings(self, document: Document) -> list[PackageList]: ...

    def splices(self, document: Document, listing: PackageList, new: Insertion) -> list[Splice]: ...

    def rewriting(
        self, document: Document, listing: PackageList, old: ListedPackage, new: Insertion
    ) -> list[Splice]: ...


@frozen
class Added:
    """The result of adding a requirement to one file.

    `line` holds the requirement in `data`. With `already`, it was there and `data` is as it was.

    `limited` lists the entries that were there with no such limit, as they now read.
    """

    data: bytes
    line: int
    already: bool = False
    warnings: tuple[str, ...] = ()
    limited: tuple[ListedPackage, ...] = ()


def add_requirement(
    path: str,
    data: bytes,
    package: str,
    specifier: str,
    *,
    after: str | None = None,
    reason: str | None = None,
    hashes: Sequence[str] = (),
) -> Added:
    """Adds a requirement to a file.

    `package` may have extras, `specifier` is `==1.0` or `<8.3`, and `hashes` go where there are others.
    """
    text, package = package + specifier, package.partition("[")[0]
    document = Document(path, data)
    form = _format(document)
    listings = form.listings(document)
    # An extra may repeat a package with another range, but two commands in one script may not.
    relevant = [_choose(document, listings, after)] if form is pyproject else listings
    if listed := [entry for listing in relevant for entry in listing.named(package)]:
        texts = {entry: _limited(document, entry, package, specifier, _extras(text)) for entry in listed}
        changed = {entry: new for entry, new in texts.items() if new != entry.text}
        if not changed:
            return Added(data, document.line_number(listed[0].start), already=True)
        return _rewrite(document, form, listings, changed, Insertion(package, text, _comment(reason), hashes))
    listing = _choose(document, listings, after)
    anchor, before = (
        (listing.named(after)[-1], False) if after else alphabetical_place(listing.entries, package)
    )
    new = Insertion(package, text, _comment(reason), hashes, anchor, before)
    edited = document.spliced(form.splices(document, listing, new))

    result = Document(path, edited)
    read = form.listings(result)[listings.index(listing)]
    written = read.named(package)
    if sorted(entry.text for entry in read.entries) != sorted([new.text, *(e.text for e in listing.entries)]):
        raise _unreadable(new.text, path)
    warnings = []
    if hashes and hashes[0] in result.text:
        warnings.append(
            f"{code(path)} is hashed: pip also needs whatever {code(package)} requires listed there."
        )
    return Added(edited, result.line_number(written[0].start), warnings=tuple(warnings))


def _format(document: Document) -> _Format:
    if document.path.rpartition("/")[2] == "pyproject.toml":
        return pyproject
    if pip_commands.listings(document):
        return pip_commands
    if _REQUIREMENTS_FILE.search(document.path):
        return requirements_file
    raise Refused(
        f"{code(document.path)} has no `pip install` command, and is not a requirements file "
        "(`.txt` or `.in`) or a `pyproject.toml`."
    )


def _limited(document: Document, entry: ListedPackage, package: str, wanted: str, extras: set[str]) -> str:
    """What a listed entry must read to have the wanted specifier. `add` takes no clause away."""
    text = entry.text if has_clauses(entry, wanted) else narrowed(entry, wanted)
    if text and extras <= _extras(entry.text):
        return text
    place = code(f"{document.path}:{document.line_number(entry.start)}")
    advice = "`add` only adds: edit that line, or pin it with `regex` and use `bump`."
    if not text and entry.specifier.startswith("==") and wanted.startswith("=="):
        command = f"bump {package} {wanted.lstrip('=')}"
        advice = f"To move it, use {code(command)}; the configuration needs a `requirement` pin for it."
    raise Refused(f"{place} already has {code(entry.text)}. {advice}")


def _rewrite(
    document: Document,
    form: _Format,
    listings: Sequence[PackageList],
    texts: Mapping[ListedPackage, str],
    new: Insertion,
) -> Added:
    pairs = [(listing, entry) for listing in listings for entry in listing.entries]
    splices = (
        splice
        for listing, old in pairs
        if old in texts
        for splice in form.rewriting(document, listing, old, replace(new, text=texts[old]))
    )
    edited = document.spliced(dict.fromkeys(splices))  # entries on one line share the comment above it
    result = Document(document.path, edited)
    read = [entry for listing in form.listings(result) for entry in listing.entries]
    if [entry.text for entry in read] != [texts.get(old, old.text) for _, old in pairs]:
        raise _unreadable(new.text, document.path)
    limited = tuple(entry for entry, (_, old) in zip(read, pairs, strict=True) if old in texts)
    return Added(edited, result.line_number(limited[0].start), limited=limited)


def _unreadable(requirement: str, path: str) -> Refused:
    return Refused(f"{code(requirement)} would not read back from {code(path)}. Add it there by hand.")


def _extras(requirement: str) -> set[str]:
    return set(re.findall(r"[\w.-]+", requirement.partition("[")[2].partition("]")[0].lower()))


def _choose(document: Document, listings: Sequence[PackageList], after: str | None) -> PackageList:
    path = code(document.path)
    candidates = [listing for listing in listings if listing.named(after)] if after else listings
    if after and not candidates:
        names = (entry.name for listing in listings for entry in listing.entries)
        raise Refused(f"{path} does not list {code(after)}, which `--after` names.{suggestion(after, names)}")
    is_pyproject = document.path.endswith(".toml")
    if candidates[0].label == pyproject.MAIN or (len(candidates) == 1 and (after or not is_pyproject)):
        return candidates[0]
    if after:
        problem = f"{path} lists {code(after)} more than once."
    elif is_pyproject:
        problem = f"{path} has no {code(pyproject.MAIN)} array."
    else:
        problem = f"{path} has {len(candidates)} `pip install` commands."
    places = (f"line {document.line_number(each.start)}: {code(each.label)}" for each in candidates)
    advice = "Choose with `--after PACKAGE`, naming a package that only one of these has:"
    raise Refused(paragraphs(f"{problem} {advice}", bullets(places, _MOST_LISTED)))


def _comment(reason: str | None) -> str | None:
    """Makes the reason a comment of one line.

    It cannot continue onto the next, nor be expanded by Make, a shell or a workflow.
    """
    printable = "".join(character for character in one_line(reason or "") if character.isprintable())
    return re.sub(r"\$+(?=[({])", "", printable).replace("`", "'").rstrip("\\^ ") or None
