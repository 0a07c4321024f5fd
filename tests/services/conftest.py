import pytest

from tests.services.postgres import Postgres


@pytest.fixture(scope="session")
def postgres_server():
    with Postgres() as server:
        yield server


@pytest.fixture
def postgres(postgres_server):
    """The shared server, running even if the last test left it stopped."""
    if not postgres_server.running:
        postgres_server.start()
    return postgres_server
