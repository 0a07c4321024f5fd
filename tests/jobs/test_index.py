"""The index and the budgets in the job database."""

from contextlib import closing
from datetime import timedelta

import pytest

from bot.core.index import MemoryIndex
from bot.core.model import Budget
from bot.jobs import tables
from bot.jobs.budgets import Budgets
from bot.jobs.index import StoredIndex
from tests.jobs.samples import event_job, open_queue
from tests.web.seeded import PASSWORD, service


@pytest.mark.parametrize("is_stored", [True, False])
def test_an_index_holds_sets_by_repository_and_topic(queue, is_stored):
    index = StoredIndex(queue.database) if is_stored else MemoryIndex()
    index.add("Acme/A", [("one", "x"), ("one", "x"), ("two", "y")])
    index.add("acme/a", [("one", "x"), ("one", "z")])
    index.add("acme/a", [])
    index.clear("acme/a", "two")
    assert index.members("ACME/a", "one") == {"x", "z"}
    assert index.members("acme/a", "two") == index.members("acme/b", "one") == set()


def test_workers_share_the_index_and_pruning_spares_what_was_added_again(queue, tmp_path):
    index = StoredIndex(queue.database)
    index.add("acme/a", [("topic", "old"), ("topic", "renewed")])
    with queue.database.transaction() as connection:
        connection.execute(tables.index.update().values(at=0))
    index.add("acme/a", [("topic", "renewed")])
    index.prune(timedelta(days=1))
    with closing(open_queue(tmp_path)) as other:
        assert StoredIndex(other.database).members("acme/a", "topic") == {"renewed"}


def test_an_earlier_database_gains_the_tables_and_keeps_its_jobs(queue):
    queue.put(event_job("kept"))
    with queue.database.transaction() as connection:
        tables.metadata.drop_all(connection, [tables.index, tables.budgets])
    queue.database.set_up()
    assert StoredIndex(queue.database).members("acme/a", "topic") == set()
    assert Budgets(queue.database).current(0) == []
    assert [each.attempt.id for each in queue.unfinished(5)] == ["kept"]


def test_the_latest_budget_stands_whichever_worker_saves_last(queue):
    for remaining, resets_at in [(10, 100), (900, 200), (950, 200), (5, 100)]:
        Budgets(queue.database).save(Budget("acme", remaining, 5000, resets_at))
    assert [Budgets(queue.database).current(now)[0].remaining for now in (150, 250)] == [900, 5000]


def test_the_budget_is_shown_and_the_metrics_name_no_owner(queue, tmp_path):
    for owner, remaining in [("acme", 712), ("other", 4000)]:
        Budgets(queue.database).save(Budget(owner, remaining, 5000, 2**33))
    client = service(queue, tmp_path).test_client()
    metrics = client.get("/metrics").text
    assert "\nrelbot_github_requests_remaining 712.0\n" in metrics
    assert "acme" not in metrics
    assert "<b>712</b> of 5000 GitHub requests left for acme" in client.get("/", auth=("", PASSWORD)).text
