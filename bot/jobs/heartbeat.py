"""Tells which workers are alive. DBOS by itself never notices that one has died."""

import sqlalchemy as sa

from bot.jobs import tables
from bot.jobs.database import Database

_workers = tables.workers


def beat(database: Database, worker: str, good_for: float) -> None:
    until = {"alive_until": database.now + good_for}
    insert = database.insert(_workers).values(id=worker, **until)
    with database.transaction() as connection:
        connection.execute(insert.on_conflict_do_update(index_elements=["id"], set_=until))
        connection.execute(_workers.delete().where(_workers.c.alive_until < database.now))


def sign_off(database: Database, worker: str) -> None:
    """Removes a worker from the living, so that others take over without waiting for missed beats."""
    with database.transaction() as connection:
        connection.execute(_workers.delete().where(_workers.c.id == worker))


def living(database: Database) -> set[str]:
    alive = sa.select(_workers.c.id).where(_workers.c.alive_until >= database.now)
    with database.transaction() as connection:
        return set(connection.scalars(alive))
