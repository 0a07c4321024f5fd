from contextlib import closing

import pytest

from tests.jobs.samples import open_queue


@pytest.fixture
def queue(tmp_path):
    with closing(open_queue(tmp_path)) as queue:
        yield queue
