import math
from collections import Counter

import pytest

from bot.features.bisect.rules.search import Point, Result, Span, position


def play(test, size, width=1, names="a"):
    """Runs a search to its end. `test` takes a point and how often it has been tried."""
    spans = [Span(name, ("default",), "0", str(size - 1), by_commit=False) for name in names]
    results, tries, rounds = [], Counter(), 0
    while (found := position(spans, lambda _: list(map(str, range(size))), results, width)).probes:
        assert found.runs_left > 0
        results += [Result(point, test(point, tries[point])) for point in found.probes]
        tries.update(found.probes)
        rounds += 1
    return found, results, rounds


def broken_from(first, skipped=()):
    return lambda point, _: (
        "skip" if int(point.at) in skipped else "bad" if int(point.at) >= first else "good"
    )


@pytest.mark.parametrize("size", [2, 3, 4, 9, 33, 50])
@pytest.mark.parametrize("width", [1, 3])
def test_every_culprit_is_found_with_the_ends_first_and_the_last_pair_twice(size, width):
    for first in range(1, size):
        found, results, rounds = play(broken_from(first), size, width)
        tested = [int(result.point.at) for result in results]
        assert (found.good.at, found.culprit.at) == (str(first - 1), str(first))
        assert (tested[:2], tested.count(first), tested.count(first - 1)) == ([0, size - 1], 2, 2)
        assert rounds <= math.ceil(math.log(size - 1, width + 1)) + (4 if width == 1 else 2)


@pytest.mark.parametrize(
    ("test", "end", "runs"),
    [(broken_from(0), "0", 1), (broken_from(99), "9", 2), (broken_from(5, [0]), "0", 1)],
)
def test_an_end_that_is_not_as_told_stops_the_search(test, end, runs):
    found, results, _ = play(test, 10)
    assert (found.wrong_end.point.at, found.culprit, len(results)) == (end, None, runs)


def test_one_wrong_result_anywhere_inside_accuses_nobody_else():
    for first in range(1, 12):
        for flaky in range(1, 11):

            def test(point, tries, first=first, flaky=flaky):
                return "bad" if (int(point.at) >= first) != (int(point.at) == flaky and not tries) else "good"

            assert play(test, 12)[0].culprit.at == str(first)


def test_a_point_that_never_settles_is_skipped():
    found, _, _ = play(
        lambda p, tries: ["bad", "good"][tries % 2] if p.at == "4" else broken_from(5)(p, 0), 9
    )
    assert (found.culprit, [point.at for point in found.suspects]) == (None, ["4", "5"])


def test_skips_beside_the_culprit_give_the_range_and_others_cost_little():
    found, _, _ = play(broken_from(5, [4, 5]), 10)
    assert (found.culprit, found.good.at, [point.at for point in found.suspects]) == (None, "3", list("456"))
    found, results, _ = play(broken_from(900, range(200, 800)), 1000)
    assert (found.culprit.at, len(results) < 20) == ("900", True)


def test_a_group_is_searched_by_dependency_first():
    found, results, _ = play(lambda p, _: "bad" if (p.span, int(p.at)) >= (1, 3) else "good", 9, names="abc")
    assert (found.good, found.culprit) == (Point(1, "2"), Point(1, "3"))
    assert {result.point.span for result in results if result.point.at not in "08"} == {1}
