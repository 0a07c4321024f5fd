"""Whom a line addresses, and whether it asks for anything."""

import pytest

from bot.intake import command_lines


@pytest.mark.parametrize(
    "text", ["thanks!", "Thank you", "thanks for the merge", "good bot", "👍", ":tada:", "+1", "🎉 thx"]
)
def test_a_remark_is_no_command(text):
    assert command_lines(f"@bot {text}") == ()


@pytest.mark.parametrize("text", ["", "?", "--help", "thanks, merge", "frobnicate", "please merge"])
def test_what_may_ask_for_something_is_answered(text):
    assert [line.text for line in command_lines(f"@bot {text}")] == [text]


def test_every_listed_mention_works_and_replies_use_the_first(bot, small):
    bot.configure(shipped=False, mention=["pytorchbot", "@pytorchmergebot"])

    assert "`@pytorchbot help`" in bot.ask(small.thread(1), "@pytorchmergebot frobnicate")
    assert "`@pytorchbot bump" in bot.ask(small.thread(1), "@PytorchBot help")
