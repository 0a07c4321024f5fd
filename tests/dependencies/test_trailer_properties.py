"""What holds for the `Relbot-Bump` trailers of any commit."""

from hypothesis import given
from hypothesis import strategies as st

from bot.core.markdown import defuse
from bot.dependencies.rules.moves import Move, moves_in, trailers
from bot.versions.values import Value
from tests.seeded import seeded

# Some of these are the trailer's own keywords, and others mean something to a shell.
pieces = st.sampled_from([*"a1.-=#$ '\"\\é\t\u2028", "all", "chosen", "past-tag", "from=", "Relbot-Bump: "])
texts = st.lists(pieces, min_size=1, max_size=4).map("".join)
optional = st.none() | texts
values = st.builds(Value, optional, optional, optional, past_tag=st.booleans())
moves = st.builds(Move, texts, st.just("") | texts, values, optional, st.booleans(), st.booleans())
line_ends = st.sampled_from(["\n", "\r\n"])


@seeded(80)
@given(st.lists(moves, max_size=3), line_ends)
def test_moves_are_read_back_as_they_were_written(written, line_end):
    message = f"Bump\n\nWhy.\n\nRequested-by: alice\n{trailers(written)}\n"
    assert moves_in(message.replace("\n", line_end)) == written


@seeded(40)
@given(moves, moves, st.sampled_from(["", "\n", "a\r\n", "\x00", "a\n\x1b"]))
def test_a_trailer_in_somebodys_words_is_not_read(real, quoted, before):
    assert moves_in(f"Bump\n\n{defuse(before + trailers([quoted]))}\n\n{trailers([real])}\n") == [real]


@seeded(60)
@given(moves, texts)
def test_a_reworded_trailer_does_not_hide_its_neighbours(move, reworded):
    found = moves_in(f"Bump\n\n{trailers([move])}\nRelbot-Bump: {reworded}\n{trailers([move])}\n")
    assert (found[0], found[-1]) == (move, move)
    assert len(found) in (2, 3)
