"""The index in the job database, where all workers share it and it outlasts a restart."""

from collections.abc import Iterable
from datetime import timedelta

import sqlalchemy as sa

from bot.jobs.database import Database
from bot.jobs.tables import index


class StoredIndex:
    def __init__(self, database: Database) -> None:
        self._database = database

    def members(self, repo: str, topic: str) -> set[str]:
        with self._database.transaction() as connection:
            return set(connection.scalars(sa.select(index.c.member).where(_under(repo, topic))))

    def add(self, repo: str, entries: Iterable[tuple[str, str]]) -> None:
        # In one order, so that two workers cannot wait for each other's rows.
        rows = [{"topic": topic, "member": member} for topic, member in sorted(set(entries))]
        if not rows:
            return
        now = self._database.now
        insert = self._database.insert(index).values(repo=repo.lower(), at=now)
        renewing = insert.on_conflict_do_update(index_elements=list(index.primary_key), set_={"at": now})
        with self._database.transaction() as connection:
            connection.execute(renewing, rows)

    def clear(self, repo: str, topic: str) -> None:
        with self._database.transaction() as connection:
            connection.execute(index.delete().where(_under(repo, topic)))

    def prune(self, older_than: timedelta) -> None:
        """Forgets the members that nobody has added again for so long."""
        with self._database.transaction() as connection:
            is_old = index.c.at < self._database.now - older_than.total_seconds()
            connection.execute(index.delete().where(is_old))


def _under(repo: str, topic: str) -> sa.ColumnElement[bool]:
    return sa.and_(index.c.repo == repo.lower(), index.c.topic == topic)
