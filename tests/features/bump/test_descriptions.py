"""Updating a PR rewrites only what the bot wrote."""

from dataclasses import replace

import pytest

from bot.core import stored
from bot.core.markers import Signer, peek, without_markers
from bot.pulls.provenance import Provenance
from bot.pulls.rules.description import END, START, rewritten


def section(text):
    return f"{START}\n{text}\n\n{END}"


@pytest.mark.parametrize(
    ("body", "after"),
    [
        (section("Old") + "\n\nMy notes", "My notes"),
        (section("Old\r\nfixes: acme/x#3\r\n- depends-on: #4"), "fixes: acme/x#3\n- depends-on: #4"),
        ("Old\n\nThis closes https://h.example/a/b/issues/5.", "This closes https://h.example/a/b/issues/5."),
        ("A companion PR: it follows.\n\nDepends-On: a/b#1\n\nDepends-On: a/b#2", "Depends-On: a/b#2"),
        ("Old\n> Fixes #1\n\n```\nFixes #2\n```\nUpstream `fixes #3`", ""),
    ],
)
def test_what_people_wrote_stays(body, after):
    expected = f"{section('New')}\n\n{after}".strip()
    assert rewritten(body, "New") == rewritten(expected, "New") == expected


def test_a_long_section_is_cut_before_a_persons_words_are():
    body = rewritten(section("Old") + "\n\nFixes #1", "A line\n" * 20_000)
    assert len(body) < 65_536
    assert body.endswith(f"{END}\n\nFixes #1")


def as_release_0_1_wrote_it(bot, pull):
    record = replace(stored.read(Provenance, peek("proposal", pull.body)), title=None)
    seal = Signer(pull.repo.name, bot.settings.marker_key).seal(pull.number, "proposal", stored.write(record))
    pull.body = f"{seal}\n\n{without_markers(pull.body)}"


@pytest.mark.parametrize("is_old", [False, True])
@pytest.mark.parametrize("title", [None, "My own title"])
def test_an_update_keeps_a_persons_title_and_lines(bot, small, title, is_old):
    bot.ask(small.thread(1), "@bot bump tool 1.1")
    (pull,) = small.pulls
    if is_old:
        as_release_0_1_wrote_it(bot, pull)
    pull.edit(title=title, body=f"Read this.\n\n{pull.body}\n\nDepends-On: #9\nFixes #1", by="bob")

    for version in ("1.2", "1.3"):
        bot.ask(small.thread(1), f"@bot bump tool {version}")

    assert pull.title == title if title else "1.3" in pull.title
    text = without_markers(pull.body)
    assert text.startswith("Read this.")
    assert text.endswith("Depends-On: #9\nFixes #1")
    assert ("`1.3`" in text, "`1.1`" in text, text.count("Fixes")) == (True, False, 1)
