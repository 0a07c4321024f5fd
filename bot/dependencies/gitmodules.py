"""Reads and rewrites the `branch` that `.gitmodules` declares for a submodule."""

import posixpath
import re

from bot.context import Project
from bot.core.frozen import frozen
from bot.core.regexes import lazy_regex
from bot.pins.document import Document, Splice

GITMODULES = ".gitmodules"
_SECTION = lazy_regex(r'^[ \t]*\[[ \t]*submodule(?:[ \t]+"((?:[^"\\\n]|\\.)*)"|\.([^\]\n]+))\]', re.I | re.M)
_NEXT_SECTION = lazy_regex(r"^[ \t]*\[|\Z", re.MULTILINE)


@frozen
class DeclaredBranch:
    section: str
    written: str

    @property
    def name(self) -> str:
        """The branch or tag. `.` stands for the name of the superproject's own branch."""
        return re.sub(r"^(?:refs/)?(?:heads|tags)/", "", self.written)


def declared_branches(project: Project, tree: str) -> dict[str, DeclaredBranch]:
    """Each submodule's `branch`, by its path. Git reads the file, so every spelling that it allows counts."""
    command = ("config", "-z", "--list", "--blob", f"{tree}:{GITMODULES}")
    listing = project.once(command, lambda: project.git.git(*command, accept=(0, 1, 128)))
    settings = dict(entry.partition("\n")[::2] for entry in listing.text.split("\0"))
    sections = (found[1] for key in settings if (found := re.fullmatch(r"submodule\.(.+)\.path", key)))
    return {
        posixpath.normpath(settings[f"submodule.{section}.path"]): DeclaredBranch(section, branch)
        for section in sections
        if (branch := settings.get(f"submodule.{section}.branch"))
    }


def with_tag(data: bytes, declared: DeclaredBranch, tag: str) -> bytes:
    """The file with another tag on that `branch` line, and no other byte changed."""
    document = Document(GITMODULES, data)
    line = re.compile(
        rf'(?<![\w-])(?i:branch)[ \t]*=[ \t]*"?(?:refs/)?(?:tags/)?({re.escape(declared.name)})(?![^\s"#;])'
    )
    splices = []
    for section in _SECTION.finditer(document.text):
        name = re.sub(r"\\(.)", r"\1", section[1]) if section[1] is not None else section[2].lower()
        if name == declared.section and (end := _NEXT_SECTION.search(document.text, section.end())):
            found = line.finditer(document.text, section.end(), end.start())
            splices += [Splice(*each.span(1), tag) for each in found if not document.in_comment(each.start())]
    return document.spliced(splices)
