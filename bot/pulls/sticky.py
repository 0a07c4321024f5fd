"""One comment of the bot's per concern and PR, edited only when it changes."""

from dataclasses import replace
from functools import cached_property

from bot.context import Context
from bot.core import markers
from bot.core.markers import Content
from bot.forge.records import Comment


class Sticky:
    def __init__(self, ctx: Context, number: int, kind: str) -> None:
        self._ctx = ctx
        self._number = number
        self._kind = kind
        self._tag = markers.tag("sticky", kind)

    @cached_property
    def comment(self) -> Comment | None:
        """Anyone can paste the tag, so the author counts too."""
        comments = self._ctx.hub.comments(self._number)
        return next(
            (each for each in comments if each.body.startswith(self._tag) and self._ctx.is_bot(each.author)),
            None,
        )

    @property
    def state(self) -> Content | None:
        """What was stored with it, if its signature holds."""
        return self._ctx.signer.open(self._number, self._kind, self.comment.body) if self.comment else None

    def show(self, text: str, state: Content | None = None) -> None:
        """Post or update it. `state` is signed, and replaces what was stored."""
        seal = "" if state is None else self._ctx.signer.seal(self._number, self._kind, state) + "\n"
        body = f"{self._tag}\n{seal}\n{text}".strip()
        if self.comment is None:
            self.comment = self._ctx.hub.post_comment(self._number, body)
        elif self.comment.body.strip() != body:
            self._ctx.hub.edit_comment(self.comment.id, body)
            self.comment = replace(self.comment, body=body)
