import pytest

from bot.core.branch_names import BranchKind, branch_name, is_for_base, kind_of, reverted_pull


@pytest.mark.parametrize(
    ("kind", "topic", "base", "name"),
    [
        (BranchKind.BUMP, "nccl", "main", "relbot/bump-nccl"),
        (BranchKind.BUMP, "a--b", "main", "relbot/bump-a--b"),
        (BranchKind.ADD, "six", "dev", "relbot/add-six--dev"),
        (BranchKind.CHERRY_PICK, "12", "release/2.1", "relbot/cherry-pick-12--release/2.1"),
    ],
)
def test_a_name_gives_back_its_kind_and_base(kind, topic, base, name):
    assert branch_name(kind, topic, base, "main") == name
    assert kind_of(name) is kind
    assert [each for each in ("main", "dev", "release/2.1") if is_for_base(name, each, "main", [topic])] == [
        base
    ]


def test_long_topics_are_cut_and_stay_apart():
    one, other = (branch_name(BranchKind.BUMP, "a" * 300 + end, "main", "main") for end in "12")

    assert one != other
    assert len(one) < 120


@pytest.mark.parametrize(
    ("branch", "number"),
    [
        ("relbot/revert-12", 12),
        ("relbot/revert-12--release/2.1", 12),
        ("relbot/revert-12-nccl", None),
        ("relbot/revert-696822512345", None),
        ("12", None),
    ],
)
def test_only_a_whole_revert_names_a_pull(branch, number):
    assert reverted_pull(branch) == number
