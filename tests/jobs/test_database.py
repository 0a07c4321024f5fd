from concurrent.futures import ThreadPoolExecutor
from contextlib import closing

import pytest

from bot.core.errors import Invalid, Outage
from bot.core.settings import Settings
from bot.jobs import heartbeat
from bot.jobs.database import FIRST_START, Database
from bot.jobs.queue import JobQueue
from bot.jobs.timing import Timing
from tests.jobs.samples import event_job


def database(folder, **environment):
    return Database(Settings.from_environment({"RELBOT_DATA_DIR": str(folder), **environment}))


def test_several_may_set_up_a_missing_database_at_once(tmp_path):
    def start(_):
        own = database(tmp_path / "new" / "folder")
        own.set_up()
        return own.mark(FIRST_START)

    with ThreadPoolExecutor(4) as pool:
        assert len(set(pool.map(start, range(4)))) == 1
    with database(tmp_path / "new" / "folder").transaction() as connection:
        assert connection.exec_driver_sql("PRAGMA journal_mode").scalar() == "wal"


@pytest.mark.parametrize("scheme", ["postgres", "postgresql", "postgresql+psycopg"])
def test_postgresql_urls(tmp_path, scheme):
    found = database(
        tmp_path, DYNO="web.1", DATABASE_URL=f"{scheme}://u:p%40ss@db.example/jobs?sslmode=require"
    )
    assert found.url.startswith("postgresql+psycopg://u:p%40ss@db.example/jobs?")
    assert "sslmode=require" in found.url
    assert str(found) == "PostgreSQL at db.example:5432/jobs"


@pytest.mark.parametrize(
    "url", ["mysql://u:hunter2@h/d", "hunter2", "sqlite://", "postgres://u:hunter2@h:x/d"]
)
def test_other_urls_are_refused_and_not_repeated(tmp_path, url):
    with pytest.raises(Invalid, match="DATABASE_URL must look like") as refusal:
        database(tmp_path, DATABASE_URL=url)
    assert "hunter2" not in str(refusal.value)


@pytest.mark.parametrize("url", ["", "sqlite:///jobs.sqlite"])
def test_sqlite_is_refused_where_processes_share_no_disk(tmp_path, url):
    with pytest.raises(Invalid, match="share no disk"):
        database(tmp_path, DYNO="web.1", DATABASE_URL=url)


def test_a_database_that_is_not_set_up_says_what_to_run(tmp_path):
    with closing(JobQueue(database(tmp_path))) as queue, pytest.raises(Outage, match="relbot migrate"):
        queue.put(event_job("a"))


def test_a_cheap_look_at_a_database_that_is_down_is_an_outage(tmp_path):
    with pytest.raises(Outage, match="cannot be used"):
        database(tmp_path, DATABASE_URL=f"postgresql:///relbot?host={tmp_path}").has_row("SELECT 1")


def test_a_data_folder_that_cannot_be_made_is_named(tmp_path):
    (tmp_path / "file").touch()
    with pytest.raises(Outage, match="file/data"):
        database(tmp_path / "file" / "data").set_up()


def test_a_worker_lives_until_its_beat_runs_out_or_it_signs_off(queue):
    for worker, good_for in [("alive", 600), ("silent", -1), ("stopped", 600)]:
        heartbeat.beat(queue.database, worker, good_for)
    heartbeat.sign_off(queue.database, "stopped")
    assert heartbeat.living(queue.database) == {"alive"}


def test_the_environment_shortens_waits():
    assert Timing.from_environment({"RELBOT_SWEEP_SECONDS": "0.5"}) == Timing(sweep=0.5)


@pytest.mark.parametrize("text", ["soon", "0", "-1", "nan", "inf"])
def test_a_wait_must_be_a_positive_number(text):
    with pytest.raises(Invalid, match="RELBOT_POLL_SECONDS"):
        Timing.from_environment({"RELBOT_POLL_SECONDS": text})
