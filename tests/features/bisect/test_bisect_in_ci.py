from types import SimpleNamespace

import pytest

from bot.features.bisect.messages.progress import commit_message
from bot.features.bisect.rules.search import Point, Span
from bot.features.bisect.rules.state import Probe
from tests.features.bisect.bisecting import CHECK, broken_from, fail, probe_pull, run_ci, upstream


@pytest.fixture
def configure(bot, small, tmp_path):
    tool = {"source": upstream(tmp_path), "pins": [{"file": "VERSION"}]}

    def configure(policy=None, others=(), **keys):
        dependencies = {name: {"pins": [{"file": name}]} for name in others} | {"tool": tool | (policy or {})}
        bot.configure(
            shipped=False, ciflow={"allowed": ["trunk", "periodic"]}, dependencies=dependencies, **keys
        )

    configure()
    return configure


def red_pull(repo, files=None, *checks):
    pull = repo.open_pull("bob", files or {"VERSION": "1.5\n"}, "Update")
    fail(repo, pull, *checks)
    repo.github.outbox.clear()
    return pull


def test_ci_finds_the_release_on_one_draft_that_cannot_be_merged(bot, small, configure):
    base, pull = small.sha("main"), red_pull(small, None, CHECK, "docs")
    assert "cannot supply a command" in bot.ask(pull, "@bot bisect --run true")
    assert "5 suspects" in bot.ask(pull, "@bot bisect")
    probes = probe_pull(small)
    assert (probes.draft, probes.labels) == (True, ["ciflow/trunk"])
    assert "already" in bot.ask(pull, "@bot bisect")
    probes.draft = False
    assert "never merged" in bot.ask(probes, '@bot merge -f "it looks fine to me"', by="maya")
    small.commit({"later.txt": "1\n"})
    configure()

    tested = run_ci(small, bot.settle, lambda *probe: broken_from("1.3")(*probe) | {"docs": "failure"})

    versions = [small.read("VERSION", sha).strip() for sha in tested]
    assert versions == ["1.0", "1.5", "1.2", "1.3", "1.3", "1.2"]
    assert {small.sha(f"{sha}^") for sha in tested} == {base}
    assert [sha for _, sha in small.ci_tags] == tested
    said = bot.sticky(pull, "bisect")
    assert all(
        text in said for text in ("release of `tool` is `1.3`", "@bot bump tool 1.2", CHECK, "`trunk / docs`")
    )
    assert (probes.merged, probes.branch in small.branches(), small.tags()) == (False, False, {})
    assert "`1.3`" in pull.replies[-1]


def test_a_landed_group_is_searched_by_dependency_first(bot, small, configure):
    small.commit({"other": "1.0\n"})
    configure(others=["other"])
    pull = small.open_pull("bob", {"VERSION": "1.2\n", "other": "1.5\n"}, "Update both")
    pull.land("squash")
    small.github.outbox.clear()
    assert "`--check`" in bot.ask(pull, "@bot bisect")
    bot.ask(pull, f'@bot bisect --check "trunk / {CHECK}"')
    assert probe_pull(small).labels == ["ciflow/trunk"]

    run_ci(small, bot.settle, broken_from("1.1"))

    assert "release of `tool` is `1.1`. The last good one is `1.0`" in bot.sticky(pull, "bisect")


@pytest.mark.parametrize(
    ("settings", "act", "said"),
    [
        ({}, lambda bot, repo, pull: bot.ask(pull, "@bot bisect --cancel"), "`alice` cancelled"),
        ({}, lambda bot, repo, pull: probe_pull(repo).close(), "was closed"),
        (
            {},
            lambda bot, repo, pull: run_ci(repo, bot.settle, broken_from("1.0")),
            "good end, `tool 1.0`, fails",
        ),
        ({}, lambda bot, repo, pull: bot.wait(minutes=61), "never ran"),
        ({"timeout_hours": 2}, lambda bot, repo, pull: bot.wait(hours=3), "time ran out"),
        (
            {"max_runs": 4},
            lambda bot, repo, pull: run_ci(repo, bot.settle, broken_from("1.3")),
            "its 4 CI runs",
        ),
    ],
)
def test_it_stops_and_leaves_nothing_behind(bot, small, configure, settings, act, said):
    configure(bisect=settings)
    pull = red_pull(small)
    bot.ask(pull, "@bot bisect")
    act(bot, small, pull)
    bot.settle()
    assert said in bot.sticky(pull, "bisect")
    assert (probe_pull(small), set(small.branches())) == (None, {"main", pull.branch})


def test_a_round_has_several_probes_until_ci_cancels_the_older_ones(bot, small, configure):
    configure(bisect={"probes": 2})
    pull = red_pull(small)
    bot.ask(pull, "@bot bisect")
    for conclusions in (["success", "failure"], ["cancelled", "failure"]):
        for (_, sha), conclusion in zip(small.ci_tags[-2:], conclusions, strict=True):
            small.check(sha, CHECK, conclusion, workflow="trunk")
        bot.settle()
    assert [small.read("VERSION", sha).strip() for _, sha in small.ci_tags] == [
        "1.0",
        "1.5",
        "1.1",
        "1.3",
        "1.2",
    ]


def test_a_flaky_job_runs_again_and_the_sweep_makes_up_for_a_lost_event(bot, small, configure):
    configure(ci={"flaky": [{"job": CHECK}]})
    small.check(small.sha("main"), CHECK, workflow="trunk")
    pull = red_pull(small)
    bot.ask(pull, f"@bot bisect --check {CHECK}")
    good_end = probe_pull(small).head
    fail(small, probe_pull(small))
    bot.settle()
    assert (small.reruns, probe_pull(small).head) == ([CHECK], good_end)
    small.check(good_end, CHECK, workflow="trunk")
    small.github.outbox.clear()
    bot.tick("sweep")
    assert probe_pull(small).read("VERSION") == "1.5\n"


def test_a_scheduled_pull_that_goes_red_is_moved_to_the_last_good_release_and_stays(bot, small, configure):
    configure({"bisect": True, "ciflow": ["trunk"]})
    bot.tick("schedule")
    (pull,) = small.open_pulls
    fail(small, pull)
    bot.settle()

    run_ci(small, bot.settle, broken_from("1.3"))
    assert pull.read("VERSION") == "1.2\n"
    fail(small, pull)
    said = bot.tick("schedule").message

    assert (pull.read("VERSION"), small.open_pulls) == ("1.2\n", [pull])
    assert "bisecting found its version to be the last that passes" in said


def test_a_probe_of_a_scoped_package_mentions_no_team():
    state = SimpleNamespace(id="job", spans=[Span("@babel/core", ("default",), "7.0", "7.2", False)])
    message = commit_message(state, Probe(Point(0, "7.1"), 3))
    assert message == "Probe @\u2060babel/core 7.1\n\nRelbot-Probe: 3 of job\n"
