import pytest

from bot.features.merge.rules.depends_on import PullName, dependencies
from bot.features.release.rules.links import linked_issues
from bot.intake import command_lines


@pytest.mark.parametrize("newline", ["\n", "\r\n"])
@pytest.mark.parametrize(
    "template",
    ["```\n{}\n```", "~~~\n{}\n~~~", "````md\n```\n{}\n```\n````", "~~~\n```\n{}\n~~~", "<!--\n{}\n-->"],
)
def test_every_reader_skips_code_and_reads_what_follows(template, newline):
    def body(hidden, said):
        return f"{template.format(hidden)}\n\n{said}".replace("\n", newline)

    assert linked_issues(body("Fixes #1", "Fixes #2"), "a/b") == ["#2"]
    assert dependencies(body("Depends-On: #1", "Depends-On: #2"), "a/b") == [PullName("a/b", 2)]
    assert [line.text for line in command_lines(body("@bot merge", "@bot help"))] == ["help"]


def test_a_code_span_fixes_nothing_but_may_name_a_dependency():
    assert linked_issues("Write `Fixes #1` or ```Fixes #2```. Fixes #3", "a/b") == ["#3"]
    assert dependencies("Depends-On: `#1`", "a/b") == [PullName("a/b", 1)]
