import pytest

from bot.core.commands import DEFAULT_ROLES
from bot.core.errors import Invalid
from bot.features import command_registry
from bot.grammar.words import split

BUMP = command_registry.find("bump")


@pytest.mark.parametrize(
    ("line", "words"),
    [
        ("nccl  2.17.1", ["nccl", "2.17.1"]),
        ("`nccl` `2.17.1`", ["nccl", "2.17.1"]),
        ('-m "it\'s broken" nccl', ["-m", "it's broken", "nccl"]),
        ("-m “it’s broken” nccl", ["-m", "it’s broken", "nccl"]),
        ("-m 'it's broken' nccl", ["-m", "it's broken", "nccl"]),
        ("-m 'the users' jobs hang' --all", ["-m", "the users' jobs hang", "--all"]),
        ("-m 'it hangs' --base 'main'", ["-m", "it hangs", "--base", "main"]),
        ('-m "he said "no" twice"', ["-m", 'he said "no" twice']),
        ('-m "a \\" b"', ["-m", 'a " b']),
        ("-m it's broken on H100 --dry-run", ["-m", "it's broken on H100", "--dry-run"]),
        ('--message="two words" —dry-run', ["--message", "two words", "--dry-run"]),
        ('-m"two words" nccl', ["-m", "two words", "nccl"]),
        ("--base=--odd=x", ["--base=--odd=x"]),
        (r"-m C:\temp", ["-m", r"C:\temp"]),
    ],
)
def test_a_line_is_split_as_it_was_meant(line, words):
    assert split(line, BUMP) == words


@pytest.mark.parametrize(
    ("line", "cause"), [('-m "never closed', "never closed"), ("-m breaks #123", "part of the reason")]
)
def test_a_line_that_could_mean_two_things_is_a_mistake(line, cause):
    with pytest.raises(Invalid, match=cause):
        split(line, BUMP)


@pytest.mark.parametrize("name", command_registry.names(aliases=False))
def test_every_commands_examples_parse_and_it_has_a_role(name):
    command = command_registry.find(name)
    for example in command.examples:
        word, _, rest = example.partition(" ")
        assert command_registry.find(word) is command
        command.parse(split(rest, command), "@bot")
    assert name in DEFAULT_ROLES
