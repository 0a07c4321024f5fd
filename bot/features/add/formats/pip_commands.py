"""`pip install` commands in Dockerfiles and scripts, continued lines included."""

import re
from collections.abc import Iterator
from dataclasses import replace

from bot.core.markdown import clip, one_line
from bot.core.regexes import lazy_regex
from bot.features.add.formats.listing import Insertion, ListedPackage, PackageList, read_entry
from bot.pins.document import Document, Splice

_CONTINUED = r"[\\^`][ \t]*\n(?:[ \t]*(?:#.*)?\n)*"  # a Dockerfile skips comments and blank lines here
_GAP = rf"(?:[ \t]|{_CONTINUED})++"
_COMMAND = lazy_regex(
    rf"""(?:(?:(?<![\w.-])|(?<=-m))pip[\d.]*(?:\.exe)?|\$[{{(]?\w*(?i:pip)\w*[}})]?|%\w*PIP\w*%)["']?"""
    rf"(?:{_GAP}-\S+)*{_GAP}install(?![\w-])|(?<![\w-])pip_install(?=[ \t]+[^\s({{=])"
)
_ARGUMENT = lazy_regex(
    rf"""{_GAP}(?!#|\d*[<>])((?:"[^"\n]*"|'[^'\n]*'|\$\{{\{{.*?\}}\}}|\$\([^)\n]*\)|\\\S"""
    r"""|[^\s"'`;&|<>()\\^])+)"""
)
_TAKES_VALUE = lazy_regex(
    r"-[A-Za-z]?[rceiftC]|--(?:requirement|constraint|editable|target|platform|python|python-version|abi|src"
    r"|implementation|root|prefix|upgrade-strategy|config-settings|(?:global|install)-option|report|group"
    r"|(?:no|only)-binary|progress-bar|root-user-action|(?:extra-)?index(?:-url)?|index-strategy|find-links"
    r"|log|proxy|retries|(?:default-)?timeout|exists-action|trusted-host|(?:client-)?cert|cache-dir"
    r"|use-feature|use-deprecated|keyring-provider|extra|torch-backend|prerelease)"
)
_SHELL_SPECIAL = lazy_regex(r"[<>!*\[; ]")
_DOCKERFILE = lazy_regex(r"(?i)(?:docker|container)file[^/]*$")
_BATCH = (".bat", ".cmd")
_HASH_COMMENTS = lazy_regex(r"(?:^|/)[^./]+$|\.(?:sh|bash|zsh|ps1|mk|ya?ml)$")


def listings(document: Document) -> list[PackageList]:
    found = []
    for command in _COMMAND.finditer(document.text):
        before = document.before(command.start())
        if document.in_comment(command.start()) or re.search(r"(?:\becho|\bname:)\s[^;&|]*$", before):
            continue
        arguments = list(_arguments(document, command))
        end = arguments[-1].end() if arguments else command.end()
        label = clip(one_line(re.sub(_CONTINUED, " ", document.text[command.start() : end])), 80)
        found.append(PackageList(label, tuple(_entries(arguments)), command.start(), end))
    return found


def _enclosing_quote(document: Document, offset: int) -> str:
    """The quote of the string that the command is in, as in `sh -c "pip install x"`."""
    unclosed = re.sub(r""""[^"]*"|'[^']*'""", "", document.before(offset))
    return next((character for character in unclosed if character in "\"'"), "")


def _arguments(document: Document, command: re.Match[str]) -> Iterator[re.Match[str]]:
    at, limit = command.end(), len(document.text)
    if quote := _enclosing_quote(document, at):
        closing = re.compile(rf"(?<!\\){quote}").search(document.text, at)
        limit = closing.start() if closing else limit
    while argument := _ARGUMENT.match(document.text, at, limit):
        at = argument.end()
        yield argument


def _entries(arguments: list[re.Match[str]]) -> Iterator[ListedPackage]:
    previous = ""
    for argument in arguments:
        word = argument[1]
        quote = word[0] if word[0] in "\"'" else ""
        entry = read_entry(re.sub(r"""["'\\]""", "", word), *argument.span(1), quote)
        if entry and not _TAKES_VALUE.fullmatch(previous):
            yield entry
        previous = word


def splices(document: Document, listing: PackageList, new: Insertion) -> list[Splice]:
    word = _quoted(document, listing, new.text)
    anchor = new.anchor or (listing.entries[-1] if listing.entries else None)
    if anchor is None:
        return [*_comment(document, listing, new), Splice(listing.end, listing.end, f" {word}")]
    gap = _gap(document, listing, anchor)
    if new.before:
        return [*_comment(document, listing, new), Splice(anchor.start, anchor.start, word + gap)]
    if new.comment and "\n" in gap and _DOCKERFILE.search(document.path) and "<<" not in document.text:
        indent = gap.rpartition("\n")[2]  # a here-document goes to the shell, which allows no comment here
        return [Splice(anchor.end, anchor.end, f"{gap}# {new.comment}\n{indent}{word}")]
    return [*_comment(document, listing, new), Splice(anchor.end, anchor.end, gap + word)]


def rewriting(document: Document, listing: PackageList, old: ListedPackage, new: Insertion) -> list[Splice]:
    word = f"{old.quote}{new.text}{old.quote}" if old.quote else _quoted(document, listing, new.text)
    return [*_comment(document, listing, new), Splice(old.start, old.end, word)]


def _gap(document: Document, listing: PackageList, anchor: ListedPackage) -> str:
    """What goes between two packages: a continued line where each has its own line, else a space."""
    lines = [document.line_number(entry.start) for entry in listing.entries]
    leaders = [entry for entry in listing.entries if not document.before(entry.start).strip()]
    if not leaders or lines.count(document.line_number(anchor.start)) > 1:
        return " "
    model = min(leaders, key=lambda entry: abs(entry.start - anchor.start))
    marks = re.findall(r"([ \t]?[\\^`])[ \t]*\n", document.text[listing.start : model.start])
    return f"{marks[-1]}\n{document.before(model.start)}"


def _quoted(document: Document, listing: PackageList, text: str) -> str:
    """Quotes a requirement where the shell needs it, or where the command quotes by habit."""
    by_choice = [entry for entry in listing.entries if not _SHELL_SPECIAL.search(entry.text)]
    quotes = [entry.quote for entry in by_choice or listing.entries]
    if not _SHELL_SPECIAL.search(text) and sum(map(bool, quotes)) * 2 <= len(quotes):
        return text
    usual = "'" if _enclosing_quote(document, listing.start + 1) == '"' else '"'
    quote = next((entry.quote for entry in listing.entries if entry.quote), usual)
    return f"{quote}{text}{quote}"


def _comment(document: Document, listing: PackageList, new: Insertion) -> list[Splice]:
    """The reason, above the first line of the command, in the files where that is safe."""
    if not new.comment or _in_folded_yaml(document, listing.start):
        return []
    number = document.line_number(listing.start)
    at = document.line_start(listing.start)
    for above in range(number - 1, 0, -1):
        line = document.line(above).strip()
        if line and not line.startswith("#"):
            if not line.endswith(("\\", "^", "`")):
                break
            at = sum(len(earlier) + 1 for earlier in document.lines[: above - 1])
    if document.path.lower().endswith(_BATCH):
        literal = re.sub(r"[&|<>^]", " ", new.comment).replace("%", "%%")
        return [replace(new, comment=literal).comment_above(document, at, "REM")]
    if _DOCKERFILE.search(document.path) or _HASH_COMMENTS.search(document.path):
        return [new.comment_above(document, at)]
    return []


def _in_folded_yaml(document: Document, offset: int) -> bool:
    """Whether the offset is in a folded YAML block.

    Under `run: >` all lines become one, and a comment would swallow the command.
    """
    if not document.path.endswith((".yml", ".yaml")):
        return False
    *above, own = document.lines[: document.line_number(offset)]
    depth = len(own) - len(own.lstrip())
    parents = (line for line in reversed(above) if line.strip() and len(line) - len(line.lstrip()) < depth)
    return bool(re.search(r"\s>[-+]?\s*(?:#.*)?$", next(parents, "")))
