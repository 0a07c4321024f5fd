"""relbot's own tables, beside those of DBOS. Times are seconds since 1970, by the database's clock."""

import sqlalchemy as sa

metadata = sa.MetaData()

# Moments worth remembering: the first start, and how far each schedule has fired.
marks = sa.Table(
    "relbot_marks",
    metadata,
    sa.Column("name", sa.Text, primary_key=True),
    sa.Column("at", sa.Double, nullable=False),
)

# Repositories whose own file sets another `schedule` than the operator's, or none.
schedules = sa.Table(
    "relbot_schedules",
    metadata,
    sa.Column("repo", sa.Text, primary_key=True),
    sa.Column("cron", sa.Text),
)

workers = sa.Table(
    "relbot_workers",
    metadata,
    sa.Column("id", sa.Text, primary_key=True),
    sa.Column("alive_until", sa.Double, nullable=False),
)

history = sa.Table(
    "relbot_history",
    metadata,
    sa.Column("id", sa.Text, primary_key=True),
    sa.Column("at", sa.Double, nullable=False, index=True),
    sa.Column("repo", sa.Text, nullable=False),
    sa.Column("number", sa.BigInteger),
    sa.Column("requester", sa.Text),
    sa.Column("command", sa.Text, nullable=False),
    sa.Column("status", sa.Text, nullable=False),
    sa.Column("summary", sa.Text, nullable=False),
    sa.Column("seconds", sa.Double),
    sa.Column("asked_url", sa.Text),
    sa.Column("result_url", sa.Text),
)

# Never pruned, so that the counters only rise.
totals = sa.Table(
    "relbot_totals",
    metadata,
    sa.Column("kind", sa.Text, primary_key=True),
    sa.Column("status", sa.Text, primary_key=True),
    sa.Column("runs", sa.BigInteger, nullable=False),
    sa.Column("seconds", sa.Double, nullable=False),
)

dependencies = sa.Table(
    "relbot_dependencies",
    metadata,
    sa.Column("repo", sa.Text, primary_key=True),
    sa.Column("name", sa.Text, primary_key=True),
    sa.Column("result", sa.Text, nullable=False),
    sa.Column("reason", sa.Text, nullable=False),
    sa.Column("at", sa.Double, nullable=False),
)

# A cache: see `bot.core.index`.
index = sa.Table(
    "relbot_index",
    metadata,
    sa.Column("repo", sa.Text, primary_key=True),
    sa.Column("topic", sa.Text, primary_key=True),
    sa.Column("member", sa.Text, primary_key=True),
    sa.Column("at", sa.Double, nullable=False),
)

budgets = sa.Table(
    "relbot_budgets",
    metadata,
    sa.Column("quota", sa.Text, primary_key=True),
    sa.Column("remaining", sa.BigInteger, nullable=False),
    sa.Column("limit", sa.BigInteger, nullable=False),
    sa.Column("resets_at", sa.BigInteger, nullable=False),  # by GitHub's clock
)
