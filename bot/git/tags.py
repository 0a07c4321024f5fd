"""Annotated tags."""

from datetime import datetime

from bot.core.model import Person
from bot.git.repository import Repository, checked_name
from bot.git.runner import encode


def create(git: Repository, name: str, commit: str, text: str, tagger: Person, when: datetime) -> None:
    """Creates a tag. Raises Moved if there is one of that name."""
    signature = f"{tagger.name} <{tagger.email}> {int(when.timestamp())} +0000"
    content = f"object {commit}\ntype commit\ntag {checked_name(name)}\ntagger {signature}\n\n{text}\n"
    git.move(f"refs/tags/{name}", git.git("mktag", stdin=encode(content)).text, expected=None)


def message(git: Repository, name: str) -> str:
    """The message of a tag that is here. Empty unless it is annotated."""
    if_annotated = "--format=%(if)%(tag)%(then)%(contents)%(end)"
    return git.git("for-each-ref", if_annotated, f"refs/tags/{checked_name(name)}").text
