"""What is left of GitHub's rate limits, as the workers last heard, for the status page and the metrics."""

from dataclasses import asdict, replace

import sqlalchemy as sa

from bot.core.model import Budget
from bot.jobs.database import Database
from bot.jobs.tables import budgets


class Budgets:
    def __init__(self, database: Database) -> None:
        self._database = database
        self._saved: dict[str, Budget] = {}

    def save(self, budget: Budget) -> None:
        """Stores a budget, unless another worker has heard a later figure."""
        if self._saved.get(budget.quota) == budget:
            return
        is_later = sa.or_(
            budgets.c.resets_at < budget.resets_at,
            sa.and_(budgets.c.resets_at == budget.resets_at, budgets.c.remaining > budget.remaining),
        )
        insert = self._database.insert(budgets).values(asdict(budget))
        with self._database.transaction() as connection:
            connection.execute(
                insert.on_conflict_do_update(index_elements=["quota"], set_=asdict(budget), where=is_later)
            )
        self._saved[budget.quota] = budget

    def current(self, now: float) -> list[Budget]:
        """Every budget, the lowest first. One whose hour is over is full again."""
        with self._database.transaction() as connection:
            stored = [Budget(**row) for row in connection.execute(budgets.select()).mappings()]
        found = [each if each.resets_at > now else replace(each, remaining=each.limit) for each in stored]
        return sorted(found, key=lambda budget: budget.remaining)
