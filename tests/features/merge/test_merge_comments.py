"""A waiting merge makes two comments: one when it starts, and one when it ends."""

import pytest

from tests.features.merge.merging import approved, endings, passes, record_comment, waiting


@pytest.mark.parametrize("command", ["@bot merge", "@bot merge -r", "@bot bump tool 1.0\n@bot merge"])
def test_the_reply_holds_the_records(bot, small, command):
    pull = approved(small, None)
    small.commit({"trunk.txt": "1\n"})

    assert "I will merge" in bot.ask(pull, command)
    assert len(pull.replies) == 1
    passes(bot, pull)

    assert pull.merged
    first, last = pull.replies
    assert "I will merge" in first
    assert "That request has ended" in first
    assert "@alice Merged" in last


def test_a_record_that_the_browser_saved_with_crlf_keeps_its_reply(bot, small):
    pull = waiting(bot, small)
    record = record_comment(pull)
    record.edit(record.body.replace("\n", "\r\n"), by="bob")
    passes(bot, pull)
    assert pull.merged
    assert "I will merge" in record.body


def test_a_failure_is_a_new_comment_so_that_it_notifies(bot, small):
    pull = approved(small, files={"VERSION": "2\n"})
    small.commit({"VERSION": "3\n"})
    bot.ask(pull, "@bot merge -r")
    assert (len(pull.replies), endings(pull)) == (2, [])
    assert "VERSION" in pull.replies[-1]
