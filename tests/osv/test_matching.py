import pytest

from bot.osv.matching import Subject, affects, first_fixed
from bot.osv.records import Package, Record, joined
from tests.advisories import record


def with_events(text, ecosystem="PyPI"):
    kinds = {"+": "introduced", "-": "fixed", "=": "last_affected", "<": "limit"}
    made = record("X-1", "a", ("0", None), ecosystem=ecosystem)
    made["affected"][0]["ranges"][0]["events"] = [{kinds[each[0]]: each[1:]} for each in text.split()]
    return Record(**made)


@pytest.mark.parametrize(
    ("events", "inside", "outside"),
    [
        ("+0 -1.10", "0.0.1a1 1.9 1.10rc1", "1.10.0 1.10.post1"),
        ("+1 =2", "1 2.0", "0.9 2.0.1"),
        ("+2 =2", "2", "1 3"),
        ("+2 -3 +1 -2", "1 2", "3"),
        ("+1 -2 +2 -2", "1", "2 3"),
        ("+2 -4 +0 -3", "1 3", "4"),
        ("-2 +3 -4 +1", "1 3", "0.5 2 4"),
        ("+1 <2", "1.5", "2"),
        ("+1 -soon", "9", "0.5"),
    ],
)
def test_a_range(events, inside, outside):
    versions = f"{inside} {outside}".split()
    found = [each for each in versions if affects([with_events(events)], Subject(Package("PyPI", "A"), each))]
    assert found == inside.split()


def test_each_ecosystem_has_its_own_order_and_names():
    flaw = with_events("+0 -1.0.0", "npm")
    assert affects([flaw], Subject(Package("npm", "a"), "1.0.0-1"))
    assert not affects([with_events("+0 -1.0.0")], Subject(Package("PyPI", "a"), "1.0.0-1"))
    assert not affects([flaw], Subject(Package("PyPI", "a"), "0.1"))


def test_a_package_may_be_named_by_its_url_alone():
    flaw = Record(id="X-1", affected=[{"package": {"purl": "pkg:npm/%40a/b"}, "versions": ["1.0.0"]}])
    assert affects([flaw], Subject(Package("npm", "@a/b"), "1.0.0"))


def test_a_series_is_affected_only_if_its_last_release_is():
    series = Subject(Package("PyPI", "a"), "2.1", series=True)
    assert [affects([with_events(each)], series) for each in ("+0 -2.1.5", "+0 -2.2")] == [False, True]


def test_records_are_joined_through_any_alias_and_the_fix_satisfies_them_all():
    records = [
        Record(**record("PYSEC-1", "a", ("0", "2"), aliases=["CVE-1"])),
        Record(
            **record("GHSA-1", "a", ("0", "3"), aliases=["CVE-1"], database_specific={"severity": "MODERATE"})
        ),
        Record(**record("GHSA-2", "a", ("0", "4"), severity=[{"type": "CVSS_V3", "score": "nonsense"}])),
    ]
    advisories = joined(records)
    assert [(each.id, str(each.severity)) for each in dict.fromkeys(advisories.values())] == [
        ("GHSA-1", "medium"),
        ("GHSA-2", "unknown"),
    ]
    assert first_fixed(advisories["PYSEC-1"], Subject(Package("PyPI", "a"), "1")) == "3"
