"""A deferred module is imported at its first use."""

import sys

import pytest

from bot.core.deferred import deferring


@pytest.fixture(autouse=True)
def slow_module(tmp_path, monkeypatch):
    (tmp_path / "slow.py").write_text("ANSWER = 42\n")
    monkeypatch.syspath_prepend(tmp_path)
    yield
    sys.modules.pop("slow", None)


def test_it_is_imported_only_when_used():
    with deferring("slow"):
        import slow
    assert "slow" not in sys.modules

    assert slow.ANSWER == 42


def test_a_use_within_the_block_imports_it_for_good():
    with deferring("slow"):
        from slow import ANSWER

    assert ANSWER == sys.modules["slow"].ANSWER == 42
