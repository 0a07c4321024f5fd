"""The dashboard issue."""

from bot.features.check.messages.dashboard import page, rows_in
from tests.pinned_packages import ask, dashboard, host, packages, row


def test_it_shows_errors_and_holds_and_takes_commands(bot, github, index):
    repo = host(github, index, "a", "b")
    repo.commit({"c": "1.0"})
    repo.open_issue("mallory", "Dependency dashboard", "<!-- relbot:dashboard v1 -->").edit(
        title="Dependency dashboard?"
    )
    bot.configure(shipped=False, dependencies=packages("a", "b", "c"), max_open_prs=1)

    outcome = bot.tick("schedule")

    issue, (pull,) = dashboard(repo), repo.open_pulls
    assert outcome.status == "failed"
    assert row(issue.body, "`a`") == {
        "Dependency": "`a`",
        "Pinned": "`1.0`",
        "Newest": "`1.1`",
        "State": "1 release behind",
        "PR": f"[#{pull.number}]({pull.url})",
        "Notes": "",
    }
    assert "max_open_prs" in row(issue.body, "`b`")["Notes"]
    assert row(issue.body, "`c`")["State"] == "**error**"

    others = [row(issue.body, label) for label in ("`b`", "`c`")]
    index.requests.clear()
    reply = ask(bot, issue, '@bot hold a 1.1 -m "hangs | on H100" --until 2099-01-01')
    assert "I will now update or close that" in reply
    assert (repo.open_pulls, "is held" in bot.sticky(pull, "check")) == ([], True)
    assert index.requests == ["/simple/a/"]
    held = row(issue.body, "`a`")
    assert held["Notes"] == "**Hold** on `1.1`, by `alice`, until 2099-01-01: hangs \\| on H100."
    assert held["PR"] == ""
    assert [row(issue.body, label) for label in ("`b`", "`c`")] == others

    bot.tick("schedule")
    assert row(issue.body, "`a`") == held

    ask(bot, issue, "@bot unhold a")
    assert "Hold" not in row(issue.body, "`a`")["Notes"]


def test_a_closed_dashboard_is_not_replaced(bot, github, index):
    repo = host(github, index, "a")
    bot.configure(shipped=False, dependencies=packages("a"), max_open_prs=0)
    bot.tick("schedule")
    dashboard(repo).close(by="alice")
    index.add("a", "1.2")

    bot.tick("schedule")

    assert row(dashboard(repo).body, "`a`")["Newest"] == "`1.2`"


def test_rows_are_read_back_as_written():
    rows = {
        "a": [["`a` (x)", "`1`", "", "frozen", "", "one | two \\| three"], ["`a` (y)", "", "", "", "", ""]]
    }

    assert rows_in(page(rows, "@bot")) == rows


def test_a_table_too_long_for_an_issue_keeps_its_errors():
    rows = {f"p{number}": [[f"`p{number}`", "", "", "up to date", "", "x" * 100]] for number in range(1000)}
    rows["last"] = [["`last`", "", "", "**error**", "", ""]]

    body = page(rows, "@bot")

    assert len(body) < 65_536
    assert "last" in rows_in(body)
    assert f"no room for {len(rows) - len(rows_in(body))} more rows" in body
