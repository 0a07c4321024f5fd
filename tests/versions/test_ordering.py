import pytest

from bot.versions import ordering
from bot.versions.tags import read_tag
from bot.versions.values import Value


@pytest.mark.parametrize(
    ("tag", "version"),
    [("2023-11-01", "2023-11-01"), ("v2.17.1-1", "2.17.1"), ("2024-1", "2024"), ("nccl4py-v0.3.1", None)],
)
def test_a_tags_version(tag, version):
    read = read_tag(tag)
    assert (read and read.version) == version


def test_dates_are_ordered():
    assert ordering.is_lower("2023-09-01", "2023-11-01")
    assert ordering.is_lower("2023-11-01", "2024-02-01")


def test_a_sha_in_an_opaque_pin_is_shown_short():
    assert str(Value(version="1a2b3c4" + "0" * 33)) == "1a2b3c4"
