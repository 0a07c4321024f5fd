"""Finds, sets up and connects to the database: SQLite in the data folder, or PostgreSQL."""

import fcntl
from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path

import sqlalchemy as sa
from dbos import DBOS
from dbos import error as dbos_error
from sqlalchemy.dialects import postgresql, sqlite

from bot.core.errors import Invalid, Outage
from bot.core.redact import redact
from bot.core.settings import Settings
from bot.jobs import tables

FIRST_START = "first start"
_SET_UP_LOCK = 0x72656C626F74  # "relbot"
# Without these, a database that vanishes from the network hangs its callers for many minutes.
_POSTGRES_DEFAULTS = {"connect_timeout": "5", "keepalives_idle": "10", "tcp_user_timeout": "10000"}


class Database:
    """The job database. It connects on first use, and every failure to reach it is an Outage."""

    def __init__(self, settings: Settings) -> None:
        self._url = _url(settings)
        self.is_sqlite = self._url.drivername == "sqlite"
        self._engine = sa.create_engine(
            self._url,
            pool_pre_ping=not self.is_sqlite,
            pool_size=2,
            max_overflow=0,
            hide_parameters=True,
            connect_args={"timeout": 30, "isolation_level": "IMMEDIATE"} if self.is_sqlite else {},
        )

    def __str__(self) -> str:
        url = self._url
        if self.is_sqlite:
            return f"SQLite at {url.database}"
        return f"PostgreSQL at {url.host or 'localhost'}:{url.port or 5432}/{url.database}"

    @property
    def url(self) -> str:
        """The database's URL, with its password."""
        return self._url.render_as_string(hide_password=False)

    @property
    def now(self) -> sa.ColumnElement[float]:
        """The database's clock, the only one that all machines share."""
        if self.is_sqlite:
            return sa.literal_column("((julianday('now') - 2440587.5) * 86400)", sa.Double)
        return sa.literal_column("date_part('epoch', clock_timestamp())", sa.Double)

    def insert(self, table: sa.Table) -> sqlite.Insert | postgresql.Insert:
        """An insert that can say what to do on a conflict."""
        return sqlite.insert(table) if self.is_sqlite else postgresql.insert(table)

    @contextmanager
    def reaching(self) -> Iterator[None]:
        try:
            yield
        except (sa.exc.SQLAlchemyError, self._driver_error, dbos_error.DBOSException, OSError) as error:
            cause = redact(str(getattr(error, "orig", error))).partition("\n")[0]
            if "no such table" in cause or cause.startswith("relation "):
                cause = "it is not set up; run `relbot migrate`"
            raise Outage(f"The job database cannot be used: {cause.rstrip('.')}.") from error

    @contextmanager
    def transaction(self) -> Iterator[sa.Connection]:
        with self.reaching(), self._engine.begin() as connection:
            yield connection

    def has_row(self, query: str) -> bool:
        """Whether a query finds anything. It goes straight to the driver, so it is cheap to ask often."""
        with self.reaching(), closing(self._engine.raw_connection()) as connection:
            try:
                with closing(connection.cursor()) as cursor:
                    cursor.execute(query)
                    return cursor.fetchone() is not None
            except self._driver_error:
                connection.invalidate()
                raise

    @property
    def _driver_error(self) -> type[Exception]:
        """What a raw connection raises, also while it connects: SQLAlchemy does not wrap it."""
        error: type[Exception] = self._engine.dialect.loaded_dbapi.Error
        return error

    def mark(self, name: str) -> float:
        """The moment kept under this name. The first to ask sets it to now."""
        kept = sa.select(tables.marks.c.at).where(tables.marks.c.name == name)
        with self.transaction() as connection:
            if connection.scalar(kept) is None:
                first = self.insert(tables.marks).values(name=name, at=self.now)
                connection.execute(first.on_conflict_do_nothing())
            return float(connection.execute(kept).scalar_one())

    def advance(self, name: str, at: float) -> None:
        marks = tables.marks
        with self.transaction() as connection:
            connection.execute(marks.update().where(marks.c.name == name, marks.c.at < at).values(at=at))

    def set_up(self) -> None:
        """Creates or upgrades the tables. Any number of processes may do so at once."""
        with self.reaching(), self._alone():
            with self.transaction() as connection:
                if self.is_sqlite:
                    connection.exec_driver_sql("PRAGMA journal_mode=WAL")
                else:
                    connection.execute(sa.select(sa.func.pg_advisory_xact_lock(_SET_UP_LOCK)))
                tables.metadata.create_all(connection)
            DBOS.migrate(self.url)
            self.mark(FIRST_START)
        self.close()  # the caller may be about to fork

    def close(self) -> None:
        self._engine.dispose()

    @contextmanager
    def _alone(self) -> Iterator[None]:
        """Keeps other processes from setting up SQLite meanwhile.

        SQLite's switch to WAL fails, without waiting, while another process is making it.
        """
        if not self.is_sqlite:
            yield
            return
        lock_file = Path(f"{self._url.database}.lock")
        lock_file.parent.mkdir(parents=True, exist_ok=True)
        with lock_file.open("w") as lock:
            fcntl.flock(lock, fcntl.LOCK_EX)
            yield


def _url(settings: Settings) -> sa.URL:
    url = sa.URL.create("sqlite", database=str(settings.data_dir / "jobs.sqlite"))
    if settings.database_url:
        try:
            url = sa.make_url(settings.database_url)
        except (sa.exc.ArgumentError, ValueError):
            url = sa.URL.create("unreadable")
    if url.get_backend_name() in ("postgres", "postgresql") and url.database:
        return url.set(drivername="postgresql+psycopg", query={**_POSTGRES_DEFAULTS, **url.query})
    if url.get_backend_name() != "sqlite" or not url.database or url.database == ":memory:":
        raise Invalid(
            "DATABASE_URL must look like `postgresql://HOST/NAME`, with `USER:PASSWORD@` before the host "
            "if it needs them, or like `sqlite:///PATH`."
        )
    if not settings.shared_disk:
        raise Invalid(
            "This host's processes share no disk (DYNO is set), so jobs stored in SQLite would be lost. "
            "Set DATABASE_URL to a PostgreSQL database."
        )
    return sa.URL.create("sqlite", database=str(Path(url.database).absolute()))
