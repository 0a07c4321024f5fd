import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from bot.core.model import CommandComment, CommandLine
from bot.intake import command_lines, comment_job

BUMP = (CommandLine("bot", "bump nccl"),)


@pytest.mark.parametrize(
    "body",
    [
        "@bot bump nccl",
        "@BOT bump nccl",
        "  @bot   bump nccl  ",
        "@bot: bump nccl",
        "@bot, bump nccl",
        "@bot\u00a0bump\u00a0nccl",
        "\ufeff@bot bump nccl",
        "@bot[bot] bump nccl",
        "[@bot](https://github.com/bot) bump nccl",
        "[@bot\\[bot\\]](https://github.com/apps/bot) bump nccl",
        "@[bot](https://github.com/bot) bump nccl",
        "Looks good.\r\n@bot bump nccl\r\nThanks!",
        "Old line ends\r@bot bump nccl",
        "> @bot revert\n\n@bot bump nccl",
        "```\n@bot revert\n```\n@bot bump nccl",
        "<!-- template -->\n@bot bump nccl",
        "<details>\n\n/help\n\n</details>\n\n@bot bump nccl",
        "@bot bump nccl <!-- a note -->",
        "@bot bump nccl\n---",
        "- a list\n@bot bump nccl",
        "A stray ` tick\n@bot bump nccl",
        "Write `<!--` or `<pre>` like so\n\n@bot bump nccl",
        "[a](b) " * 2000 + "\n\n@bot bump nccl",
        "\ue0000\ue000 looks like our own mark\n@bot bump nccl",
    ],
    ids=lambda body: ascii(body[:50]),
)
def test_a_command_is_found_however_it_is_typed(body):
    assert command_lines(body) == BUMP


@pytest.mark.parametrize(
    "body",
    [
        "",
        "Try @bot bump nccl",
        "> @bot bump nccl",
        "> Somebody wrote\n@bot bump nccl",
        "`@bot bump nccl`",
        "`a span over\n@bot bump nccl\nlines`",
        "```\n@bot bump nccl\n```",
        "~~~\n/bump nccl",
        "- item\n  ```\n  @bot bump nccl\n  ```",
        "    @bot bump nccl",
        "\t/bump nccl",
        "<!--\n@bot bump nccl\n-->",
        "<!--\n\n@bot bump nccl\n\n-->",
        "Text <!--\n@bot bump nccl\n-->",
        "<div>\n<!--\n\n@bot bump nccl",
        "<pre>\n\n@bot bump nccl\n\n</pre>",
        "See <code>\n@bot bump nccl\n</code>",
        "<blockquote>\n\n@bot bump nccl\n\n</blockquote>",
        "[a link\n@bot bump nccl\n](https://example.com)",
        "[a link](https://example.com 'whose title\n@bot bump nccl\n')",
        "![an image\n@bot bump nccl\n](x.png)",
        "@bot/team bump nccl",
        "@bot.example bump nccl",
        "@alice thanks for this",
        "/lgtm",
        "/bump/nccl is a path",
        "/bumpy",
    ],
    ids=ascii,
)
def test_quoted_hidden_and_foreign_lines_never_fire(body):
    assert command_lines(body) == ()


@pytest.mark.parametrize(
    "text",
    [
        "bump pillow >=8.3 -m 'a*b and *c*'",
        "bump pillow <8.3,>8 -m “it’s broken”",
        "bump https://github.com/acme/torchlet/pull/12 -m a_b_c &amp; \\* `x`",
        "bump #12",
        "Bump NCCL",
    ],
)
def test_the_text_arrives_as_typed(text):
    assert command_lines(f"@bot {text}\n/{text}") == (CommandLine("bot", text), CommandLine(None, text))


def test_any_word_to_the_operators_mention_is_kept_so_that_a_mistake_gets_an_answer():
    assert command_lines("@deps upgrade x\n@bot upgrade x", "Deps[bot]") == (
        CommandLine("deps", "upgrade x"),
    )


def test_a_line_to_another_login_is_kept_when_it_looks_like_a_command():
    assert command_lines("@Acme-Relbot[bot] bump x\n@deps bumb x") == (
        CommandLine("acme-relbot", "bump x"),
        CommandLine("deps", "bumb x"),
    )


def test_one_line_more_than_may_run_is_kept():
    lines = command_lines("\n".join(f"/bump dep{number}" for number in range(5000)))
    assert [line.text for line in lines] == [f"bump dep{number}" for number in range(11)]


@pytest.mark.parametrize("opener", ["[", "<!--", "<?", "![", "<a "])
def test_a_paragraph_too_tangled_to_read_fires_nothing(opener):
    assert command_lines("@bot bump nccl\n\nx " + opener * 16_000 + "\n@bot help") == BUMP


@settings(max_examples=60, deadline=None)
@given(st.lists(st.sampled_from(["@bot x", "/bump", "\n", "\r", "`", "> ", "<!--", "-->", "[", "\0", " "])))
def test_nothing_in_a_quote_fires(pieces):
    assert command_lines("\n".join(f"> {line}" for line in "".join(pieces).splitlines())) == ()


@pytest.mark.parametrize(
    ("body", "lane"),
    [
        ("/help", "acme/torchlet#7"),
        ("/help\n/Bump nccl", "acme/torchlet"),
        ("@bot bump!", "acme/torchlet"),
        ("@bot", "acme/torchlet#7"),
    ],
)
def test_a_comment_that_makes_a_branch_takes_the_repositorys_lane(body, lane):
    comment = CommandComment("review", 5, 7, True, "ada", "url", "2026-01-01T00:00:00Z", command_lines(body))
    job = comment_job("Acme/Torchlet", comment)
    assert (job.id, job.repo, job.lane, job.work) == ("review-5", "Acme/Torchlet", lane, comment)


def test_a_command_right_below_a_screenshot_fires_unless_both_are_hidden():
    shown = '<img width="640" alt="The crash" src="https://example.com/1.png" />\n/revert'
    assert [line.text for line in command_lines(shown)] == ["revert"]
    for hidden in (
        f"<!--\n{shown}\n-->",
        f"```\n{shown}\n```",
        f"> Look\n{shown}",
        '<img alt="\n/revert\n">',
    ):
        assert command_lines(hidden) == ()
