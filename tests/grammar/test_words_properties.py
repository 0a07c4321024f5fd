"""What holds for any command line that a person types in a comment."""

import re
from contextlib import suppress

import pytest
from hypothesis import example, given
from hypothesis import strategies as st

from bot.core.errors import Invalid
from bot.features import command_registry
from bot.grammar.words import split
from tests.seeded import seeded

BUMP = command_registry.find("bump")

gaps = st.sampled_from([" ", "  ", "\t", "\u00a0"])
arguments = st.lists(
    st.sampled_from(["nccl", "2.17.1", "pillow=8.2", "--all", "--base=release/2.1"]), max_size=3
)
prose = st.sampled_from(["it's", "broken", "é漢", "on", "H100", "C:\\temp", "(again)", "don’t", "a=b", "x,"])
quotes = st.sampled_from(['""', "“”", "„“", "«»", "''", "‘’", "``"])
debris = st.sampled_from([*"\"'“”‘’«`\\=—s.1 \t\n\u2060\u00a0", "-m", "--message=", "--all", "nccl", " -m "])


def after(words):
    """`--base=X` is two words."""
    return [part for word in words for part in (word.split("=") if word.startswith("--") else [word])]


@seeded(60)
@given(arguments, gaps, gaps)
def test_spacing_does_not_matter(words, gap, margin):
    assert split(margin + gap.join(words) + margin, BUMP) == after(words)


@seeded(120)
@example([], ["broken"], '""', "\u00a0", ["--base=release/2.1"])
@given(
    arguments, st.lists(prose | st.sampled_from(["--all", "#12", "2.0"]), max_size=5), quotes, gaps, arguments
)
def test_a_quoted_reason_comes_back_as_it_was_typed(first, words, marks, gap, last):
    reason = gap.join(words)
    line = gap.join([*first, "-m", f"{marks[0]}{reason}{marks[1]}", *last])
    assert split(line, BUMP) == [*after(first), "-m", reason, *after(last)]


@seeded(60)
@given(st.lists(prose, min_size=1, max_size=5), gaps, arguments)
def test_an_unquoted_reason_runs_on_to_the_next_option(words, gap, last):
    line = gap.join(["-m", *words, "--dry-run", *last])
    assert split(line, BUMP) == ["-m", " ".join(words), "--dry-run", *after(last)]


@seeded(40)
@given(st.lists(prose, min_size=1, max_size=4), st.sampled_from(["#12", "2.0", "v3", "9b7d5ed", ">=2"]))
def test_the_quoting_that_a_refusal_suggests_can_be_pasted(words, doubtful):
    reason = " ".join([*words, doubtful])
    with pytest.raises(Invalid) as refusal:
        split(f"-m {reason}", BUMP)
    suggestion = re.search(r"around the reason: `(.*)`$", str(refusal.value))[1]
    assert split(suggestion, BUMP) == ["-m", reason]


@seeded(300)
@given(st.lists(debris, max_size=12))
def test_any_line_is_split_with_its_letters_kept_or_is_refused(pieces):
    line = "".join(pieces)
    with suppress(Invalid):
        assert re.findall(r"\w", "".join(split(line, BUMP))) == re.findall(r"\w", line)
