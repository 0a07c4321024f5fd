"""How options are read, in comments and terminals alike, where click's own way would surprise people."""

import copy
import re
from collections.abc import Iterator
from itertools import islice

import click

from bot.core.regexes import lazy_regex

_SHORT_OPTIONS = lazy_regex(r"-([A-Za-z]+)(?:=(.*))?", re.DOTALL)


class CheckedCommand(click.Command):
    """A click command that reads `-m=text` as `-m text`, and refuses two values where it takes one."""

    def parse_args(self, ctx: click.Context, args: list[str]) -> list[str]:
        words = list(self._without_equals_signs(args))
        if not ctx.resilient_parsing:
            self._require_single_values(ctx, words)
        return super().parse_args(ctx, words)

    @property
    def options(self) -> list[click.Option]:
        return [param for param in self.params if isinstance(param, click.Option)]

    def _without_equals_signs(self, args: list[str]) -> Iterator[str]:
        valued = {flag: option for option in self.options if not option.is_flag for flag in option.opts}
        words = iter(args)
        for word in words:
            flag, value = word, None
            if short := _SHORT_OPTIONS.fullmatch(word):
                *leading, last = (f"-{letter}" for letter in short[1])
                if last in valued and not valued.keys() & leading:
                    flag, value = last, short[2]
            if value is not None:
                yield from [word.replace("=", "", 1)] if value else [word[:-1], ""]
                continue
            yield word
            if word == "--":
                yield from words
            elif flag in valued and not valued[flag]._flag_needs_value:  # the next word is its value
                yield from islice(words, 1)

    def _require_single_values(self, ctx: click.Context, words: list[str]) -> None:
        single = [copy.copy(option) for option in self.options if not (option.is_flag or option.multiple)]
        parser = self.make_parser(ctx)
        for option in single:
            option.multiple = True  # so that the parser keeps every value
            option.add_to_parser(parser, ctx)
        given = parser.parse_args(list(words))[0]
        for option in single:
            if isinstance(values := given.get(str(option.name)), list) and len(set(values)) > 1:
                flag = max(option.opts, key=len)
                raise click.UsageError(f"Option '{flag}' takes one value, and was given more than once.", ctx)
