"""Reading changelogs, marked lines and packages' links, and wording them."""

from datetime import date

import pytest
from markdown_it import MarkdownIt

from bot.bumping import messages
from bot.bumping.notes.messages import lifted
from bot.bumping.notes.records import ReleaseNotes, UpstreamNotes
from bot.bumping.notes.rules.changelogs import changelog_files, sections
from bot.bumping.notes.rules.highlights import highlights
from bot.bumping.notes.rules.repositories import repository_among, tags_of
from bot.dependencies.rules.moves import Edits
from bot.versions.values import Value


@pytest.mark.parametrize(
    "heading",
    [
        "## V",
        "## vV",
        "## [V] - 2024-06-25",
        "# [V](https://h.example/compare/a...b) (2024-06-25)",
        "### tool V (June 25, 2024)",
        "## tool@V",
        '## <a name="x"></a>V',
        "## 2024-06-25, Version V",
        "Version V (June 25, 2024)\n-------------------------",
        "=======\nvV\n=======",
        "`V`_ - 2024-06-25\n~~~~~~~~~~~~~~~~~",
        "**V**",
        "V:",
        "Version V released 2024-06-25",
        "Changes in V",
    ],
)
@pytest.mark.parametrize("end", ["\n", "\r\n"])
def test_a_release_is_found_under_any_common_heading(heading, end):
    parts = (f"{heading.replace('V', v).replace(v + 'ersion', 'Version')}\n\n- In {v}\n\n" for v in VERSIONS)
    text = ("# Changelog\n\n## Unreleased\n\n- Soon\n\n" + "".join(parts)).replace("\n", end)

    assert sections(text, ["1.10.0", "1.1"]) == {"1.10.0": "- In 1.10.0", "1.1": "- In 1.1.0"}


VERSIONS = ["1.10.0", "1.10.0rc1", "1.1.0", "1.0.0"]


def test_other_numbers_start_no_release():
    body = "### Python 3.12\n\n1.5 times faster\n\n```\n## 1.0\n```\n\n### 2.0 is coming"

    assert sections(f"## 1.1\n{body}\n## 1.0\nFirst", ["1.1", "1.0"]) == {"1.1": body, "1.0": "First"}
    assert sections("## Version 1 of the operator set\nAbs", ["1.0"]) == {}


def test_changelogs_are_found_in_their_usual_places():
    wanted = {
        "packages/tool/CHANGELOG.md": None,
        "NEWS": None,
        "docs/source/changes.rst": None,
        "docs/release.rst": None,
        "changelogs/1.2.x.md": None,
        "docs/releasenotes/1.2.3.rst": "1.2.3",
        "doc/source/release/1.2.3-notes.rst": "1.2.3",
    }
    others = ["third_party/x/CHANGELOG.md", "changelogs/1.1.x.md", "history.py", ".github/release.yml"]

    found = changelog_files([*others, *wanted], ["1.2.3"], "tool")

    assert list(found.items()) == list(wanted.items())


@pytest.mark.parametrize(
    ("text", "marked"),
    [
        ("### Breaking changes\n- A\n  and B\n#### CLI\n- C\n### Fixed\n- D", ["B A and B", "B C"]),
        ("Removed\n-------\n* A\n\nAdded\n-----\n* B", ["R A"]),
        ("**Security**\n\n- A\n\nBug fixes:\n\n- B", ["S A"]),
        ("## Removed\n- A\n# Other\n- B", ["R A"]),
        (
            "- feat(x)!: A\n- **BREAKING** B\n- Fix CVE-2024-1",
            ["B feat(x)!: A", "B **BREAKING** B", "S Fix CVE-2024-1"],
        ),
        ("- Drop Python 3.8 support\n- `f` was removed", ["R Drop Python 3.8 support", "R `f` was removed"]),
        ("Add A.\nDrop support for B.\nFix C.", ["R Drop support for B."]),
        ("New and removed platforms:\n\n- Support A (will drop Python 3.7 soon)", []),
        ("### Breaking changes\nNone.\n### Non-breaking changes\n- A", []),
        ("- No breaking changes\n- Fix line breaking\n- Removed unused imports\n- Add SECURITY.md", []),
    ],
)
def test_marked_lines(text, marked):
    assert [f"{kind[0]} {line}" for kind, line in highlights(text)] == marked


@pytest.mark.parametrize(
    ("links", "found"),
    [
        ({"Docs": "https://github.com/a/docs", "Source": "https://github.com/a/b.git"}, "github.com/a/b"),
        ({"Issues": "http://www.github.com/a/b.js/issues"}, "github.com/a/b.js"),
        ({"repository": "git+ssh://git@github.com/a/b.git"}, "github.com/a/b"),
        ({"Repository": "https://git.example.org/a/b"}, "git.example.org/a/b"),
        ({"Funding": "https://github.com/sponsors/a", "home": "https://docs.example.org/en/latest"}, None),
        ({"Source": "http://git.example.org/a/b"}, None),
        ({"Source": "file:///srv/a/b"}, None),
        ({"Source": "/srv/a/b"}, None),
        ({"Source": "https://127.0.0.1/a/b"}, None),
        ({"Source": "https://git.example.org:8443/a/b"}, None),
        ({"Source": "https://me:secret@github.com/a/b"}, None),
    ],
)
def test_only_an_https_repository_is_taken_from_metadata(links, found):
    assert repository_among(links) == (found and f"https://{found}")


def test_a_packages_own_tags_go_before_its_neighbours():
    assert tags_of(["1.0"], ["v1.0", "@a/b@1.0.0", "c-1.0"], "@a/b") == {"1.0": "@a/b@1.0.0"}
    assert tags_of(["1.0", "1.1"], ["rel_1_0", "v1.1", "c-1.1"], "b") == {"1.0": "rel_1_0", "1.1": "v1.1"}


def describe(*upstream):
    keys = {"search": None, "footer": "The footer", "today": date(2030, 1, 1), "earlier": ""}
    return messages.description([], Edits("tree"), [], [], upstream, **keys)


def test_upstreams_text_stays_text():
    text = "- BREAKING @octocat fixes #1 </details><img src=x> "
    text += "[a](https://h.example/a/b/pull/2) `@you` `\n```\n# Big"
    body = describe(UpstreamNotes("tool", Value("1.0"), Value("1.1"), releases=[ReleaseNotes("1.1", text)]))

    html = MarkdownIt().render(body)
    assert "<strong>Breaking</strong>" in html
    assert html.count("</details>") == 1
    for active in ("@octocat", "@you", "#1", "<img", "<a ", "<h1", "/pull/2"):
        assert active not in html


@pytest.mark.parametrize(("dependencies", "releases"), [(1, 1), (1, 200), (40, 3)])
def test_the_description_fits_and_ends_whole(dependencies, releases):
    text = "".join(
        f"- Removed @thing{number} ````\n" for number in range(3000 // releases // dependencies + 40)
    )
    each = [ReleaseNotes(f"1.{minor}", text) for minor in range(releases, 0, -1)]
    keys = {
        "releases": each,
        "versions": [one.version for one in each],
        "commits": [("a" * 40, "x" * 200)] * 99,
    }

    body = describe(
        *(UpstreamNotes(f"d{n}", Value("1.0"), Value("2.0"), **keys) for n in range(dependencies))
    )

    assert 40_000 < len(body) <= 55_100
    assert body.count("<details>") == body.count("</details>")
    assert body.count(f"#### `1.{releases}`") == dependencies
    assert MarkdownIt().render(body).endswith("<p>The footer</p>\n")


@pytest.mark.parametrize(("line", "active"), [("@`bob", "@bob"), ("@`**`bob", "@bob"), ("fixes #`12", "#12")])
def test_a_stray_backtick_in_a_lifted_line_joins_no_mention(line, active):
    notes = UpstreamNotes("lib", Value("1.0"), Value("1.1"), False)
    notes.releases = [ReleaseNotes("1.1", f"- BREAKING: {line}")]
    shown = lifted([notes], 1000)
    assert (active in shown, active in shown.replace("\u2060", "")) == (False, True)
