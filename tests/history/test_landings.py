"""What is read from a commit's message."""

import pytest

from bot.history.rules import landings

SHA = "9b7d5ed" + "0" * 33
RESOLVED = "Pull Request resolved: https://github.example/{}/pull/{}"
OURS, THEIRS = RESOLVED.format("acme/torchlet", 12), RESOLVED.format("acme/other", 34)
MERGE = "Merge pull request #12 from bob/fix\n\nFix a hang"
LANDED = [
    ("Fix a hang (#12)", 12),
    ("Fix a hang (#12) \r\n\r\nWhy.\r\n", 12),
    ("Fix a hang (#11) (#12)", 12),
    ('Revert "Fix a hang (#11)" (#12)', 12),
    (MERGE, 12),
    (f"Fix a hang\n\n{OURS}\nApproved by: bob\n", 12),
    (f"Fix a hang\r\n\r\n{OURS}/\r\n", 12),
    (f"Fix a hang\n\n{THEIRS}\n\n{OURS}", 12),
    (f"Fix a hang (#13)\n\n{OURS}", 13),
    (f"Fix a hang\n\n{OURS}\n\n{THEIRS}", None),
    (f"Fix a hang\n\n> {OURS}", None),
    ('Revert "Fix a hang (#12)"', None),
    ("Fix (#12) for good", None),
    ("Fix a hang\n\nAs before (#12)", None),
    ("Merge pull request #12abc", None),
    (f"Fix a hang (#{'9' * 16})", None),
    ("", None),
]


def is_ours(repo):
    return repo == "acme/torchlet"


@pytest.mark.parametrize(("message", "number"), LANDED)
def test_the_pull_that_landed(message, number):
    assert landings.pull_number(message, is_ours) == number


def test_gits_search_finds_every_commit_of_a_pull_and_none_of_a_longer_number(clone):
    own = {clone.commit({}, message) for message, number in LANDED if number == 12}
    for message in ("Fix (#123)", "Merge pull request #123 from a/b", f"Fix\n\n{OURS}3"):
        clone.commit({}, message)
    patterns = (f"--grep={pattern}" for pattern in landings.mention_patterns(12))
    assert set(clone.git("rev-list", "--extended-regexp", *patterns, "main").split()) == own


@pytest.mark.parametrize(
    ("message", "title", "quotable"),
    [
        ("Fix a hang\n\nWhy.", "Fix a hang", set()),
        ("Fix a hang (#12)\r\n", "Fix a hang", {"Fix a hang (#12)"}),
        ("Fix a hang (#11) (#12)", "Fix a hang (#11)", {"Fix a hang (#11) (#12)"}),
        (MERGE, "Fix a hang", {"Merge pull request #12 from bob/fix", "Fix a hang (#12)"}),
    ],
)
def test_the_title_and_what_else_a_revert_may_quote(message, title, quotable):
    assert (landings.title_of(message), landings.subjects_of(message)) == (title, {title, *quotable})


@pytest.mark.parametrize(
    ("message", "is_revert", "takes_back"),
    [
        ('Revert "Fix a hang"', True, True),
        ('[release/2.1] Revert "Fix a hang" (#13)', True, True),
        ("revert: fix a hang", True, True),
        ('Revert the nccl part of "Bump all"', True, True),
        ('Revert "Revert "Fix a hang""', True, False),
        ('Revert "Revert "Revert "Fix a hang"""', True, True),
        ('Revert "Do not revert twice"', True, True),
        ('Reapply "Fix a hang"', False, False),
        ("Do not revert twice", False, False),
        ("Fix a hang\n\nRevert it if it breaks.", False, False),
    ],
)
def test_whether_it_is_a_revert_and_takes_a_change_back(message, is_revert, takes_back):
    assert (landings.is_revert(message), landings.takes_back(message)) == (is_revert, takes_back)


@pytest.mark.parametrize(
    ("message", "subjects", "numbers", "commits"),
    [
        (f'Revert "Fix (#12)"\n\nThis reverts commit {SHA}.', ["Fix (#12)"], [12], [SHA]),
        ('[v2] ci: Revert "Fix (#12)" (#13) (#14)\r\n', ["Fix (#12)"], [12], []),
        ('Revert "Fix (#\u206012)"', ["Fix (#12)"], [12], []),
        ('Reapply "Fix (#12)"', ['Revert "Fix (#12)"'], [], []),
        ('Tidy (#20)\n\n* Revert "A (#1)"\n\n* Revert "B"', ["A (#1)", "B"], [1], []),
        ("Undo\n\nReverts acme/torchlet#12\nReverts acme/other#34", [], [12], []),
        (f"Undo\n\nThis reverts\ncommit {SHA[:7]}, reversing", [], [], [SHA[:7]]),
        (f'Explain Revert "Fix (#12)"\n\nThis reverts commit {SHA[:6]}.', [], [], []),
    ],
)
def test_what_it_claims_to_revert(message, subjects, numbers, commits):
    assert landings.reverted_subjects(message) == subjects
    assert landings.reverted_numbers(message, is_ours) == numbers
    assert landings.reverted_commits(message) == commits


@pytest.mark.parametrize(
    ("listed", "is_back"),
    [
        ([], False),
        (['Revert "A"'], False),
        (['Reapply "A"'], False),
        (['Revert "A"', 'Reapply "A"'], True),
        (['Revert "A"', 'Revert "Revert "A""'], True),
        (['Revert "A"', 'Reapply "B"'], False),
        (['Revert "A"', 'Reapply "A"', 'Revert "A"'], False),
    ],
)
def test_a_squash_may_try_a_revert_and_undo_it(listed, is_back):
    message = "\n\n* ".join(["Tidy (#20)", *listed])
    assert landings.reverts_and_reapplies(message, "A") is is_back


@pytest.mark.parametrize(
    ("body", "sources"),
    [
        (f"(cherry picked from commit {SHA})\n(cherry picked from commit abcdef0)", [SHA, "abcdef0"]),
        (f"It was cherry picked from commit {SHA}.", []),
    ],
)
def test_what_it_was_picked_from(body, sources):
    assert landings.picked_from(f"Fix\n\n{body}\n") == sources


@pytest.mark.parametrize(
    ("sha", "others", "is_among"),
    [(SHA, [SHA[:7]], True), (SHA[:7], ["abcdef0", SHA], True), (SHA, ["9b7d5ee"], False), (SHA, [], False)],
)
def test_either_sha_may_be_abbreviated(sha, others, is_among):
    assert landings.is_among(sha, others) is is_among
