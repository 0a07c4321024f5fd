from dataclasses import replace
from datetime import UTC, datetime, timedelta

import pytest

from bot.config import load_repo_config
from bot.config.release import ReleaseConfig
from bot.core.errors import Invalid
from bot.features.release.rules.eligibility import (
    ApplyResult,
    DependencyStep,
    EligibilityFacts,
    LandingState,
    ReasonEvidence,
    ReleaseWindow,
    judge,
)
from bot.features.release.rules.links import issue_named, linked_issues
from bot.versions.releases import Size, names_release, next_release, parse_release
from bot.versions.values import Value

NOW = datetime(2027, 1, 15, 12, tzinfo=UTC)
WINDOW = ReleaseWindow(parse_release("2.1.1"), "release/2.1", has_branch=True, tag=None, cutoff=None, now=NOW)
GOOD = EligibilityFacts(
    WINDOW, LandingState("landed", "main", "a" * 40), ReasonEvidence("critical", issues=["#1"]), Size(1, 1, 1)
)


def step(old, new, *upstream, **more):
    return DependencyStep(
        "nccl", old and Value(old), Value(new), Size(*upstream) if upstream else None, **more
    )


def judged(release="2.1.1", config=None, **facts):
    """The verdict, the rules that decide it, and all the evidence."""
    policy = ReleaseConfig.model_validate(config or {}).policy_for(parse_release(release))
    judgement = judge(replace(GOOD, **facts), policy)
    findings = judgement.findings
    assert [each.rule for each in findings] == ["open", "landed", "reason", "size", "dependency", "applies"]
    evidence = " ".join(each.reason for each in findings)
    return judgement.verdict, [each.rule for each in judgement.deciding], evidence


@pytest.mark.parametrize(
    ("moved", "release", "verdict", "rules", "quoted"),
    [
        (
            step("2.14.3", "2.17.1", 110, 9178, 3525),
            "2.0.1",
            "not-eligible",
            ["dependency"],
            "110 files, +9,178 −3,525",
        ),
        (step("2.18.5", "2.18.6", 6, 22, 14), "2.1.1", "eligible", [], "6 files, +22 −14"),
        (step("2.25.1", "2.26.2", 116, 7498, 5254), "2.7.0", "manager-call", ["dependency"], "116 files"),
    ],
)
def test_the_real_nccl_outcomes(moved, release, verdict, rules, quoted):
    found, decided_by, evidence = judged(release, steps=[moved])
    assert (found, decided_by) == (verdict, rules)
    assert quoted in evidence


def test_the_small_nccl_fix_needs_a_reason():
    small = step("2.18.5", "2.18.6", 6, 22, 14)
    assert judged(steps=[small], reason=ReasonEvidence())[:2] == ("needs-information", ["reason"])


@pytest.mark.parametrize(
    ("facts", "verdict", "rule"),
    [
        ({"window": replace(WINDOW, has_branch=False)}, "not-eligible", "open"),
        ({"window": replace(WINDOW, tag="v2.1.1")}, "not-eligible", "open"),
        ({"window": replace(WINDOW, cutoff=NOW - timedelta(seconds=1))}, "not-eligible", "open"),
        ({"window": replace(WINDOW, cutoff=NOW)}, "eligible", None),
        ({"landing_state": LandingState("not-landed", "main")}, "needs-information", "landed"),
        ({"landing_state": LandingState("reverted", "main")}, "not-eligible", "landed"),
        ({"landing_state": LandingState("release-only", "main")}, "eligible", None),
        ({"reason": ReasonEvidence("regression")}, "needs-information", "reason"),
        ({"reason": ReasonEvidence("fixnewfeature")}, "needs-information", "reason"),
        ({"reason": ReasonEvidence("release")}, "eligible", None),
        ({"reason": ReasonEvidence("docs")}, "eligible", None),
        ({"reason": ReasonEvidence("docs"), "code": ["core.py"]}, "not-eligible", "reason"),
        ({"reason": ReasonEvidence("feature", issues=["#1"])}, "not-eligible", "reason"),
        ({"size": Size(20, 250, 250)}, "eligible", None),
        ({"size": Size(21, 21, 0)}, "manager-call", "size"),
        ({"size": Size(1, 250, 251)}, "manager-call", "size"),
        ({"steps": [step("2.18.5", "3.18.5", 1, 1, 1)]}, "not-eligible", "dependency"),
        ({"steps": [step("2.18.5", "2.17.1", 1, 1, 1)]}, "not-eligible", "dependency"),
        ({"steps": [step("2.18.5", "2.19.1")]}, "not-eligible", "dependency"),
        ({"steps": [step("2.18.5", "2.18.6", 21, 1, 1)]}, "manager-call", "dependency"),
        ({"steps": [step("2.18.5", "2.18.6", 1, 501, 0)]}, "manager-call", "dependency"),
        ({"steps": [step("2.18.5", "2.18.6")]}, "manager-call", "dependency"),
        ({"steps": [step("2.18.5", "2.18.6", is_outage=True)]}, "manager-call", "dependency"),
        ({"steps": [step("ami-1", "ami-2")]}, "manager-call", "dependency"),
        ({"steps": [step(None, "2.18.6")]}, "manager-call", "dependency"),
        ({"steps": [step("2.18.6", "2.18.6")]}, "eligible", None),
        ({"steps": [step("1.0.0", "1.0.1", 1, 1, 1), step("1.0", "1.1")]}, "not-eligible", "dependency"),
        (
            {"steps": [DependencyStep("nccl", Value(sha="a" * 40), Value(sha="b" * 40), is_outage=True)]},
            "needs-information",
            "dependency",
        ),
        ({"fit": ApplyResult(conflicts=["core.py"])}, "manager-call", "applies"),
        ({"fit": ApplyResult(obstacle="a pin matches nothing.")}, "manager-call", "applies"),
        ({"size": Size(99, 0, 0), "reason": ReasonEvidence()}, "needs-information", "reason"),
        (
            {"reason": ReasonEvidence(), "landing_state": LandingState("reverted", "main")},
            "not-eligible",
            "landed",
        ),
    ],
)
def test_one_fact_changes_the_verdict(facts, verdict, rule):
    assert judged(**facts)[:2] == (verdict, [rule] if rule else [])


def test_a_major_step_fails_even_before_the_first_release():
    assert judged("2.7.0", steps=[step("2.25.1", "3.0.0")])[0] == "not-eligible"


@pytest.mark.parametrize(
    ("config", "facts", "verdict"),
    [
        ({"size": {"files": 0}}, {}, "manager-call"),
        ({"size": {"lines": 1000}}, {"size": Size(1, 900, 0)}, "eligible"),
        ({"upstream_size": {"files": 5}}, {"steps": [step("1.0.0", "1.0.1", 6, 1, 1)]}, "manager-call"),
        ({"steps": {"minor": "review"}}, {"steps": [step("1.0", "1.1")]}, "manager-call"),
        ({"needs_issue": []}, {"reason": ReasonEvidence("critical")}, "eligible"),
        ({"rules": {"landed": "pass"}}, {"landing_state": LandingState("not-landed", "main")}, "eligible"),
        ({"rules": {"size": "fail"}}, {"size": Size(21, 0, 0)}, "not-eligible"),
        ({"rules": {"size": "fail"}}, {}, "eligible"),
    ],
)
def test_rules_follow_the_configuration(config, facts, verdict):
    assert judged(config=config, **facts)[0] == verdict


def release_section(text):
    return load_repo_config(f"release: {text}".encode()).release


@pytest.mark.parametrize(
    ("section", "expected"),
    [
        ("{cutoffs: {2.9.1: '2027-01-15T17:00:00-08:00'}}", "2027-01-16T01:00:00Z"),
        ("{cutoffs: {2.9.1: 2027-01-15 17:00}}", "2027-01-15T17:00:00Z"),
        ("{cutoffs: {v2.9.1: 2027-01-15}}", "2027-01-15T23:59:59Z"),
        ("{cutoffs: {2.9.1: 2027-07-15 17:00}, timezone: America/Los_Angeles}", "2027-07-16T00:00:00Z"),
    ],
)
def test_a_cutoff_is_always_one_moment(section, expected):
    assert release_section(section).cutoff_of(parse_release("2.9.1")) == datetime.fromisoformat(expected)


@pytest.mark.parametrize(
    ("section", "complaint"),
    [
        ("{cutoffs: {2.9.1: 5/19}}", "expected a date"),
        ("{cutoffs: {2.9: 2027-01-15}}", "expected a release"),
        ("{timezone: Pacific}", "expected a time zone"),
        ("{rules: {sise: fail}}", "sise"),
    ],
)
def test_mistakes_in_the_section_are_named(section, complaint):
    with pytest.raises(Invalid, match=complaint):
        release_section(section)


def test_only_final_tags_are_releases():
    tags = ["v2.1.0", "v2.1.1-rc2", "2.1.5", "v2.14.3", "v2.1.01"]
    tagged = list(filter(None, map(ReleaseConfig().version_of, tags)))
    assert [str(next_release(series, tagged)) for series in [(2, 1), (2, 2)]] == ["2.1.1", "2.2.0"]


@pytest.mark.parametrize(
    ("title", "release", "expected"),
    [
        ("[v2.1.1] Release Tracker", "2.1.1", True),
        ("[v.2.1.1] Release Tracker", "2.1.1", True),
        ("[v2.1] Release Tracker", "2.1.0", True),
        ("[v2.1] Release Tracker", "2.1.1", False),
        ("[v2.14.0] Release Tracker", "2.1.0", False),
        ("[v2.1.10] Release Tracker", "2.1.1", False),
        ("[v12.1.1] Release Tracker", "2.1.1", False),
    ],
)
def test_a_title_names_a_release_exactly(title, release, expected):
    assert names_release(title, parse_release(release)) is expected


def test_linked_issues():
    body = (
        "Fixes #1, see #2. closes: Acme/Torchlet#3\nResolves https://example.test/NVIDIA/nccl/issues/4\n"
        "<!-- Fixes #5 -->\nFixes #ISSUE_NUMBER, prefixes #6\nPull Request resolved: #7"
    )
    assert linked_issues(body, "acme/torchlet") == ["#1", "#3", "NVIDIA/nccl#4"]
    typed = ["7", "#7", "https://example.test/acme/torchlet/issues/7#issuecomment-1", "seven"]
    assert [issue_named(each, "acme/torchlet") for each in typed] == ["#7", "#7", "#7", None]
