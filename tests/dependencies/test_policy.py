from datetime import date

import pytest

from bot.dependencies.rules.holds import Hold
from bot.dependencies.rules.policy import NotAllowed, VersionPolicy
from bot.versions.values import Value

HOLD = Hold("Lib", ">=1.5,<2.5", "it hangs", "maya", date(2025, 1, 1))
OTHER = Hold("other", None, "it hangs", "maya", date(2025, 1, 1))


@pytest.mark.parametrize(
    ("value", "restriction"),
    [
        (Value("1.0"), None),
        (Value("1.5"), HOLD),
        (Value("2.0"), HOLD),
        (Value("3.0"), NotAllowed("<2")),
        (Value(sha="a" * 40), None),
    ],
)
def test_a_version_is_kept_out_by_a_hold_or_by_allowed(value, restriction):
    assert VersionPolicy("lib", "<2", [OTHER, HOLD]).restriction(value) == restriction
