"""One comment of the bot's per concern and PR, edited only when it changes."""

from dataclasses import replace
from datetime import datetime
from functools import cached_property

from bot.context import HostedContext
from bot.core import markers, stored
from bot.forge.records import Comment


class Sticky:
    def __init__(self, ctx: HostedContext, number: int, kind: str, *, with_reply: bool = False) -> None:
        """Reads nothing yet. `with_reply` lets it share a comment with the reply to the job's command."""
        self._ctx = ctx
        self._number = number
        self._kind = kind
        self._tag = markers.tag("sticky", kind)
        command = ctx.request.comment
        self._command = command if with_reply and command and command.number == number else None
        self._with_reply = with_reply

    @cached_property
    def comment(self) -> Comment | None:
        """The bot's comment, if there is one. Anyone can paste the tag, so the author counts too."""
        found = own_comment(self._ctx, self._number, self._tag)
        if found and self._is_left_by_this_job(found):
            self._ctx.writes.shared_comment = found
        return found

    def state(self, model: type[stored.Model]) -> stored.Model | None:
        """What was stored with it, if its signature holds and it fits the model."""
        if self.comment is None:
            return None
        return stored.read_if_fits(model, self._ctx.signer.open(self._number, self._kind, self.comment.body))

    def show(self, text: str, state: object = None) -> None:
        """Post or update it. `state`, a model, is signed and replaces what was stored."""
        ctx, seal, current = self._ctx, "", self.comment
        if state is not None:
            seal = ctx.signer.seal(self._number, self._kind, stored.write(state)) + "\n"
        shared = ctx.writes.shared_comment if self._with_reply else None
        is_shared = bool(shared and shared.number == self._number and (current or shared).id == shared.id)
        self.comment = write_part(
            ctx, self._number, shared if is_shared else current, self._tag, f"{seal}\n{text}"
        )
        if is_shared or (self._command and current is None):
            ctx.writes.shared_comment = self.comment

    def reload(self) -> None:
        """Forgets the comment as it was read, after another part of it may have been written."""
        self.__dict__.pop("comment", None)

    def _is_left_by_this_job(self, comment: Comment) -> bool:
        """Whether the comment is newer than the job's command, and holds no reply yet."""
        is_newer = self._command and comment.created_at >= datetime.fromisoformat(self._command.created_at)
        return bool(is_newer) and "<!-- relbot:reply " not in comment.body


def own_comment(ctx: HostedContext, number: int, tag: str) -> Comment | None:
    """Finds the bot's comment with this tag."""
    comments = ctx.forge.comments(number)
    return next(
        (each for each in comments if tag in markers.tags_of(each.body) and ctx.is_bot(each.author)), None
    )


def write_part(ctx: HostedContext, number: int, comment: Comment | None, tag: str, text: str) -> Comment:
    """Sets one part of a comment, or posts it as a new comment."""
    body = markers.with_part(comment.body if comment else "", tag, text)
    if comment is None:
        return ctx.forge.post_comment(number, body)
    if comment.body.strip() != body:
        ctx.forge.edit_comment(comment.id, body)
    return replace(comment, body=body)
