"""Text from users and upstreams stays text."""

import pytest
from markdown_it import MarkdownIt

from bot.core.markdown import block, bullets, code, defuse, plain
from bot.core.redact import redact, remember
from bot.intake import command_lines


@pytest.mark.parametrize(
    "active",
    [
        "@alice",
        "@acme/team",
        "Fixes #12",
        "closes acme/x#12",
        "resolves GH-12",
        "fixes https://github.com/acme/x/issues/12",
        "[skip ci]",
        "[CI Skip]",
        "[no ci]",
        "[skip actions]",
        "skip-checks: true",
        "<!--",
        "&#64;alice",
        "This reverts commit abc",
        "Depends-On: acme/x#1",
        "Relbot-Bump: nccl",
    ],
)
def test_nothing_active_survives(active):
    assert active not in defuse(f"a\n{active} b")
    assert active not in plain(f"a\n{active} b")


def test_an_address_and_ordinary_words_are_left_alone():
    assert defuse("mail a@example.com about C# and/or 2.17.1") == "mail a@example.com about C# and/or 2.17.1"


def test_copied_text_commands_no_bot():
    assert command_lines(defuse("@bot bump nccl\n/bump nccl")) == ()


def test_nothing_breaks_out_of_a_span_or_a_block():
    markdown = MarkdownIt()

    assert [token.type for token in markdown.parseInline(code("a` **b** ``c"))[0].children] == ["code_inline"]
    assert [token.type for token in markdown.parse(block("a\n```\n# b"))] == ["fence"]
    assert {token.type for token in markdown.parseInline(plain("[a](b) *c* <i>"))[0].children} == {"text"}


def test_credentials_are_redacted_by_value_and_in_urls():
    remember("ghs_123_a.long.token")

    assert redact("ghs_123_a.long.token https://me:pw@host/x") == "*** https://host/x"


def test_a_password_that_is_a_plain_word_breaks_no_marker():
    remember("relbot", lasting=True)

    assert redact("<!-- relbot:reply x -->") == "<!-- relbot:reply x -->"


def test_short_lived_tokens_do_not_crowd_out_the_operators_secrets(monkeypatch):
    monkeypatch.setattr("bot.core.redact._secrets", {})
    monkeypatch.setattr("bot.core.redact._MOST_SECRETS", 2)
    remember("the-webhook-secret", lasting=True)
    remember("ghs_old")
    remember("ghs_new")

    assert redact("the-webhook-secret ghs_old ghs_new") == "*** ghs_old ***"


def test_a_mention_is_defused_wherever_github_would_see_one():
    assert defuse("_@ada_ 谢谢@ada ada@example.com") == "_@\u2060ada_ 谢谢@\u2060ada ada@example.com"


def test_a_long_list_folds_and_loses_nothing():
    assert "<details>" not in bullets("abcdefghijkl")

    shown, _, folded = bullets(map(str, range(40)), most=30).partition("<details><summary>32 more</summary>")
    assert shown.split() == [word for number in range(8) for word in ("-", str(number))]
    assert folded.startswith("\n\n- 8\n")
    assert folded.endswith("- 29\n- and 10 more\n\n</details>")
