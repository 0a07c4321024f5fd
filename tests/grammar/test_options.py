"""Options are read alike in a comment and in a terminal."""

import shlex

import click
import pytest

from bot.cli import relbot
from bot.core.errors import Invalid
from bot.features import command_registry
from bot.grammar.words import split

ROOT = click.Context(relbot)


def in_comment(name, line):
    command = command_registry.find(name)
    return command.parse(split(line, command), "@bot")


def in_terminal(name, line):
    return relbot.get_command(ROOT, name).make_context(name, shlex.split(line)).params


@pytest.mark.parametrize("read", [in_comment, in_terminal])
@pytest.mark.parametrize(
    ("name", "line", "values"),
    [
        ("revert", '-m="it broke" -c=nosignal', {"reason": "it broke", "classification": "nosignal"}),
        ("revert", "-m='a=b' 12", {"reason": "a=b", "target": "12"}),
        ("revert", "-m=-O2", {"reason": "-O2"}),
        ("revert", '-m "-c=weird"', {"reason": "-c=weird", "classification": None}),
        ("revert", '-m "=x"', {"reason": "=x"}),
        ("revert", "--base a --base=a", {"base": "a"}),
        ("rebase", "-b=viable/strict", {"branch": "viable/strict"}),
        ("merge", '-r -f="lint only"', {"force": "lint only"}),
        ("merge", "-r=main", {"rebase": "main"}),
        ("bump", "nccl --variant a --variant b", {"variants": ("a", "b")}),
    ],
)
def test_a_value_is_read_as_it_was_meant(read, name, line, values):
    assert values.items() <= read(name, line).items()


def test_an_unquoted_reason_ends_at_the_next_option():
    read = in_comment("revert", "-m=it broke trunk -c=weird")
    assert (read["reason"], read["classification"]) == ("it broke trunk", "weird")


def test_a_comment_cannot_give_two_values_for_one():
    with pytest.raises(Invalid, match="'--classification' takes one value"):
        in_comment("revert", "-c weird --classification=nosignal")


@pytest.mark.parametrize("name", relbot.list_commands(ROOT))
def test_no_command_drops_a_value(name):
    for option in relbot.get_command(ROOT, name).options:
        if not (option.is_flag or option.multiple):
            with pytest.raises(click.UsageError, match="takes one value"):
                in_terminal(name, f"{option.opts[0]} 1 {option.opts[-1]}=2")
