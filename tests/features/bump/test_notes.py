"""What a bump's PR says of the releases that it brings."""

from datetime import UTC, datetime
from threading import Event

import pytest

from bot.bumping import upstream_notes
from tests.loopback import Reply
from tests.standin import GitRepo

CHANGELOG = """# Changelog
## 2.0.1
- Mend the mend
## 2.0.0
- Refuse forks
## 1.1.0
### Security
- Escape `--unset`
## 1.0.0
- The start
"""


def publish(repo):
    for day, version in enumerate(["1.0.0", "1.1.0", "2.0.0", "2.0.1"], 1):
        when = datetime(2020, 1, day, tzinfo=UTC)
        files = {"CHANGELOG.md": CHANGELOG, "version": version}
        repo.tag(f"v{version}", repo.commit(files, f"Release {version} (#7)", date=when))
    return repo


@pytest.fixture
def tool(clone, terminal, tmp_path):
    upstream = publish(GitRepo(tmp_path / "tool.git"))
    upstream.tag("v1", upstream.sha("v1.0.0"))
    upstream.tag("v2", upstream.sha("v2.0.1"))
    clone.commit({"tool.txt": "v1\n"}, "Start")
    pins = [{"file": "tool.txt", "value": "{tag}"}]
    terminal.configure(dependencies={"tool": {"source": {"git": str(upstream.path)}, "pins": pins}})


def test_floating_tags_bring_the_changelog_of_every_release_between(tool, terminal):
    body = terminal("bump", "tool", "2")["changes"][0]["body"]

    expected = [
        "**Security** in `tool 1.1.0`: Escape `--unset`",
        "**Major release** in `tool 2.0.0`: Refuse forks",
        "A **major** update · Released on 2020-01-04, ",
        "<details><summary>Release notes of 3 releases",
        "- Mend the mend",
        "- Refuse forks",
        "### Security",
        "`relbot check tool`",
        "`relbot hold tool 2 -m REASON`",
        "`relbot bisect tool --good 1 --bad 2 --run COMMAND`",
    ]
    assert sorted(expected, key=body.index) == expected
    assert "The start" not in body


def test_slow_notes_do_not_hold_up_the_bump(tool, terminal, monkeypatch):
    monkeypatch.setattr(upstream_notes, "MOST_SECONDS", 0.05)
    monkeypatch.setattr(upstream_notes, "_from_git", lambda *_: answered.wait(60))
    answered = Event()

    answer = terminal("bump", "tool", "2")
    answered.set()

    assert answer["status"] == "done"
    assert "It took more than 0.05 seconds." in answer["changes"][0]["body"]


def test_offline_gives_the_step_alone(tool, terminal):
    body = terminal("bump", "tool", "v2", "--offline")["changes"][0]["body"]

    assert "A **major** update" in body
    assert "Release notes" not in body


def release_requests(github):
    return [call.path for call in github.requests if "/releases" in call.path]


def test_githubs_releases_are_asked_for_once_and_a_rebuild_keeps_the_age(bot, small, github):
    upstream = publish(github.create_repo("up/tool"))
    upstream.release("v2.0.1", "BREAKING: thanks to @octocat")
    upstream.release("v2.0.0", "See the changelog.")
    upstream.release("v1.1.0", "A secret", draft=True)
    small.commit({"VERSION": "1.0.0\n"}, "Spell it out")
    source = {"git": "https://github.com/up/tool"}
    bot.configure(shipped=False, dependencies={"tool": {"source": source, "pins": [{"file": "VERSION"}]}})

    bot.ask(small.issues[0], "@bot bump tool 2.0.1")

    (pull,) = small.open_pulls
    first, head = pull.body.partition("### Read")[2].partition("<!--")[0], pull.head
    sha = upstream.sha("v2.0.1")
    for expected in [
        "**Breaking** in `tool 2.0.1`",
        "#### [`2.0.1`](https://github.com/up/tool/releases/tag/v2.0.1)",
        "- Refuse forks",
        f"[`{sha[:7]}`](https://github.com/up/tool/commit/{sha})",
        "`@bot bisect`",
    ]:
        assert expected in first
    assert not any(text in first for text in ("@octocat", "#7", "A secret", "Mend the mend"))

    github.advance(days=3)
    small.commit({"VERSION": "1.0.0\r\n"}, "Make it conflict")
    bot.ask(small.issues[0], "@bot bump tool 2.0.1")

    assert pull.head != head
    assert first in pull.body
    assert release_requests(github) == ["/repos/up/tool/releases"]


@pytest.mark.parametrize("private", [False, True])
def test_a_package_brings_the_notes_of_its_public_repository(bot, small, github, index, monkeypatch, private):
    publish(github.create_repo("up/tool", private=private)).release("v2.0.0", "From GitHub")
    index.add("tool", "1.0.0", "1.1.0", requires_python=">=3.8")
    index.add("tool", "2.0.0", requires_python=">=3.10")
    serve_metadata(index, monkeypatch, "Project-URL: Source, https://github.com/up/tool\n")
    small.commit({"requirements.txt": "tool==1.0.0\n"}, "Use it")
    pins = [{"requirement": "requirements.txt", "package": "tool"}]
    bot.configure(shipped=False, dependencies={"tool": {"source": {"pypi": "tool"}, "pins": pins}})

    bot.ask(small.issues[0], "@bot bump tool 2.0.0")

    body = small.open_pulls[0].body
    assert "**It now requires Python `>=3.10`.** It required `>=3.8` before." in body
    assert "Released on 2020-01-01" in body
    for text in ("From GitHub", "Escape `--unset`", "/up/tool/compare/v1.0.0...v2.0.0"):
        assert (text in body) != private
    assert len(release_requests(github)) == (0 if private else 1)


def serve_metadata(index, monkeypatch, text):
    page = index.answer

    def answer(path, headers):
        if path.endswith(".metadata"):
            return Reply(body=text.encode())
        reply = page(path, headers)
        return Reply(
            reply.status, reply.body.replace(b'"url"', b'"core-metadata": true, "url"'), reply.headers
        )

    monkeypatch.setattr(index, "answer", answer)
