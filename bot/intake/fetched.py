"""Commands in a comment that was fetched from GitHub, not delivered by it."""

from collections.abc import Sequence

from bot.core.model import CommandComment
from bot.forge.records import Comment
from bot.intake.comments import command_lines


def commands_in(comment: Comment, mention: Sequence[str], *, swept: bool = False) -> CommandComment | None:
    if not (lines := command_lines(comment.body, mention)):
        return None
    return CommandComment(
        kind=comment.kind,
        id=comment.id,
        number=comment.number,
        on_pull=comment.on_pull,
        author=comment.author,
        url=comment.url,
        created_at=comment.created_at.isoformat(),
        lines=lines,
        swept=swept,
    )
