"""One comment of the bot's per concern and PR, edited only when it changes."""

from dataclasses import replace
from functools import cached_property

from bot.context import HostedContext
from bot.core import markers, stored
from bot.forge.records import Comment


class Sticky:
    def __init__(self, ctx: HostedContext, number: int, kind: str) -> None:
        self._ctx = ctx
        self._number = number
        self._kind = kind
        self._tag = markers.tag("sticky", kind)

    @cached_property
    def comment(self) -> Comment | None:
        """The bot's comment, if there is one. Anyone can paste the tag, so the author counts too."""
        comments = self._ctx.forge.comments(self._number)
        return next(
            (each for each in comments if each.body.startswith(self._tag) and self._ctx.is_bot(each.author)),
            None,
        )

    def state(self, model: type[stored.Model]) -> stored.Model | None:
        """What was stored with it, if its signature holds and it fits the model."""
        if self.comment is None:
            return None
        return stored.read_if_fits(model, self._ctx.signer.open(self._number, self._kind, self.comment.body))

    def show(self, text: str, state: object = None) -> None:
        """Post or update it. `state`, a model, is signed and replaces what was stored."""
        seal = ""
        if state is not None:
            seal = self._ctx.signer.seal(self._number, self._kind, stored.write(state)) + "\n"
        body = f"{self._tag}\n{seal}\n{text}".strip()
        if self.comment is None:
            self.comment = self._ctx.forge.post_comment(self._number, body)
        elif self.comment.body.strip() != body:
            self._ctx.forge.edit_comment(self.comment.id, body)
            self.comment = replace(self.comment, body=body)
