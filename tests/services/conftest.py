import pytest

from tests.services.postgres import Postgres

pytest.register_assert_rewrite("tests.services.stories", "tests.services.errands")


def pytest_collection_modifyitems(items):
    """Starts the soak first, so that the other tests run while it waits."""
    items.sort(key=lambda item: not (item.get_closest_marker("long") and item.path.name == "test_soak.py"))


@pytest.fixture(scope="session")
def postgres_server():
    with Postgres(fsync=False) as server:
        yield server


@pytest.fixture
def postgres(postgres_server):
    """The shared server, running even if the last test left it stopped."""
    if not postgres_server.running:
        postgres_server.start()
    return postgres_server
