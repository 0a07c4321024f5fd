"""Trailers are stored in people's history, so the samples here must open in every later release."""

import pytest

from bot.dependencies.rules.moves import Move, moves_in, trailers
from bot.versions.values import Value


@pytest.mark.parametrize(
    ("words", "move"),
    [
        ("version=1.2 build=sha256:ab12", Move("a", "x", Value("1.2", build="sha256:ab12"))),
        ("version=1.2 build=1.2-r6", Move("a", "x", Value("1.2", build="1.2-r6"))),
        ("version=1.2 follows", Move("a", "x", Value("1.2"), follows=True)),
        ("version=1.2 chosen security", Move("a", "x", Value("1.2"), chosen=True, security=True)),
        ("version=1.2 chosen bisected", Move("a", "x", Value("1.2"), chosen=True, bisected=True)),
    ],
)
def test_a_stored_trailer_opens(words, move):
    stored = f"Relbot-Bump: a variant=x {words}"

    assert moves_in(f"Bump\n\n{stored}\n") == [move]
    assert trailers([move]) == stored
