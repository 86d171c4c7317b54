"""Open the database, bring its schema up to date, and hand out transactions."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from datetime import datetime
from pathlib import Path
from typing import Any

import sqlalchemy as sql
from filelock import FileLock
from sqlalchemy.dialects import postgresql, sqlite
from sqlalchemy.orm import Session

from litscreen.config import Config, variable
from litscreen.review.history import History
from litscreen.store.tables import Base
from screeners.errors import ScreeningError

SCHEMA_VERSION = "0005"
MIGRATIONS = Path(__file__).parent / "migrations"
MIGRATION_LOCK = 0x6C697473
BATCH = 500
"""Values in one `IN (...)`, well under either database's limit."""


class StoreError(ScreeningError):
    """The database is unreachable, full or damaged."""


class Store:
    def __init__(self, database: sql.Engine) -> None:
        self.database = database
        self.histories: dict[str, tuple[datetime | None, History]] = {}
        """Each project's log as far as this process has read it, with the project's birth."""

    @contextmanager
    def transaction(self) -> Iterator[Session]:
        """Commits at the end. Rows stay readable afterwards."""
        with self._explained(), Session(self.database, expire_on_commit=False) as session:
            yield session
            session.commit()

    def migrate(self) -> None:
        with self._explained(), self.database.begin() as connection:
            if _schema_version(connection) == SCHEMA_VERSION:
                return
            if connection.dialect.name == "postgresql":
                connection.execute(sql.select(sql.func.pg_advisory_xact_lock(MIGRATION_LOCK)))
            else:
                # The driver starts no transaction for schema changes by itself.
                connection.exec_driver_sql("BEGIN IMMEDIATE")
            _upgrade(connection)

    @contextmanager
    def _explained(self) -> Iterator[None]:
        try:
            yield
        except sql.exc.DatabaseError as error:
            if isinstance(error, sql.exc.IntegrityError | sql.exc.ProgrammingError):
                raise
            place = self.database.url.set(query={}).render_as_string(hide_password=True)
            cause = " ".join(str(error.orig).split())
            raise StoreError(f"litscreen's store at {place} cannot be used: {cause}") from error


def open_store(config: Config | None = None) -> Store:
    config = config or Config.from_environment()
    config.data_dir.mkdir(mode=0o700, parents=True, exist_ok=True)
    store = Store(_connect(config))
    with FileLock(config.data_dir / "store.lock"):
        store.migrate()
    return store


def insert_missing(session: Session, table: type[Base], rows: Sequence[dict[str, Any]]) -> None:
    """Insert the rows whose key is not there yet, even if another process does the same."""
    if rows:
        dialect = postgresql if session.get_bind().dialect.name == "postgresql" else sqlite
        session.execute(dialect.insert(table).on_conflict_do_nothing(), rows)


def batches(items: Sequence[Any], size: int = BATCH) -> Iterator[Sequence[Any]]:
    return (items[start : start + size] for start in range(0, len(items), size))


def _connect(config: Config) -> sql.Engine:
    try:
        default = sql.URL.create("sqlite", database=str(config.data_dir / "litscreen.sqlite"))
        url = sql.make_url(config.database_url or default)
    except (sql.exc.ArgumentError, ValueError):
        url = sql.URL.create("unreadable")
    if url.get_backend_name() == "sqlite":
        database = sql.create_engine(url, connect_args={"timeout": 60}, hide_parameters=True)
        sql.event.listen(database, "connect", _tune_sqlite)
        return database
    if url.get_backend_name() not in ("postgresql", "postgres"):
        raise ScreeningError(
            f"{variable('database_url')} must look like postgresql://user:password@host/database."
        )
    try:
        return sql.create_engine(
            url.set(drivername="postgresql+psycopg"), pool_pre_ping=True, hide_parameters=True
        )
    except ImportError as error:
        raise ScreeningError('PostgreSQL needs the extra: pip install ".[postgres]"') from error


def _tune_sqlite(connection: Any, _record: Any) -> None:
    # With a write-ahead log, a round that writes never blocks a request that reads.
    for pragma in ("journal_mode=WAL", "synchronous=NORMAL", "foreign_keys=ON"):
        connection.execute(f"PRAGMA {pragma}")


def _schema_version(connection: sql.Connection) -> str | None:
    if not sql.inspect(connection).has_table("alembic_version"):
        return None
    return connection.scalar(sql.text("SELECT version_num FROM alembic_version"))


def _upgrade(connection: sql.Connection) -> None:
    from alembic import command
    from alembic.config import Config as AlembicConfig

    found = _schema_version(connection)
    if found and found > SCHEMA_VERSION:
        raise ScreeningError(
            f"The store was written by a newer litscreen (format {found}; this one reads up to "
            f"{SCHEMA_VERSION}). Upgrade litscreen."
        )
    alembic = AlembicConfig(attributes={"connection": connection})
    alembic.set_main_option("script_location", str(MIGRATIONS).replace("%", "%%"))
    command.upgrade(alembic, "head")
