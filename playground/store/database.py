"""The connection to SQLite or PostgreSQL: opening it, its schema's version, and its transactions."""

import os
import sqlite3
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager, nullcontext, suppress
from functools import cache
from pathlib import Path
from typing import Any

import sqlalchemy as sa

from playground.core.errors import StoreError, missing_extra
from playground.store import failures, migrations, schema

LONGEST_QUEUE_SECONDS = 60
_QUICK_TO_REBUILD_BYTES = 20_000_000
_SETUP_LOCK, SPEND_LOCK, MEDIA_LOCK = 0x706C617901, 0x706C617902, 0x706C617903


class Database:
    def __init__(self, url: str, lock_timeout: float) -> None:
        address = _parse(url)
        self.lock_timeout = lock_timeout
        self.is_sqlite = address.drivername == "sqlite"
        on_disk = self.is_sqlite and address.database not in (None, "", ":memory:")
        self.path = Path(address.database or "").expanduser().resolve() if on_disk else None
        self.in_memory = self.is_sqlite and not on_disk
        self.name = str(self.path or "memory") if self.is_sqlite else failures.server_name(address)
        # SQLite has one writer. Threads queue here, as its own way of waiting is to sleep and retry.
        self._writer = threading.RLock()
        self._refusals = 0
        self._thread = threading.local()
        with self.plain_errors():
            self.engine = self._sqlite() if self.is_sqlite else self._postgresql(address)
        try:
            self._prepare()
        except StoreError:
            self.engine.dispose()
            raise

    @contextmanager
    def read(self, *, snapshot: bool = False) -> Iterator[sa.Connection]:
        """With `snapshot`, several queries all see the same moment."""
        begin = "BEGIN" if self.is_sqlite else "BEGIN ISOLATION LEVEL REPEATABLE READ"
        with self._writer if self.in_memory else nullcontext():
            if joined := getattr(self._thread, "connection", None):
                yield joined
                return
            with self._transaction(begin if snapshot else "") as connection:
                yield connection

    @contextmanager
    def write(self, *, wait: bool = True) -> Iterator[sa.Connection]:
        """All or nothing. Without `wait`, a database that another program has locked fails at once."""
        if self.is_sqlite:
            self._queue(wait)
        try:
            begin = "BEGIN IMMEDIATE" if self.is_sqlite else "BEGIN"
            with self._transaction(begin, wait) as connection:
                yield connection
        except failures.Locked:
            self._refusals += 1
            raise
        finally:
            if self.is_sqlite:
                self._writer.release()

    def upsert(self, table: sa.Table, *changing: str) -> sa.Insert:
        """An insert that, where the key is taken, updates only the `changing` columns."""
        return upsert(self.is_sqlite, table, changing)

    def scrub(self, *, however_long: bool) -> str | None:
        """Takes what was just deleted out of SQLite's files. If it cannot, it returns a notice of why.

        Deleted rows are overwritten, but pages keep stray copies of rows that once moved, and so does
        the log. Only rebuilding the file clears those, and every writer waits while it is done.
        """
        if not self.path:
            return None
        cause = "is in use by another program, or its disk is full"
        is_rebuilt, is_busy = False, True
        with self._writer:
            with suppress(StoreError), self.read() as connection:
                if however_long or self.path.stat().st_size < _QUICK_TO_REBUILD_BYTES:
                    connection.exec_driver_sql("VACUUM")
                    is_rebuilt = True
                else:
                    cause = f"is over {_QUICK_TO_REBUILD_BYTES // 10**6} MB"
            with suppress(StoreError), self.read() as connection:
                is_busy = bool(connection.exec_driver_sql("PRAGMA wal_checkpoint(TRUNCATE)").all()[0][0])
        if is_rebuilt and not is_busy:
            return None
        return (
            f"The database file was not rebuilt, because it {cause}, so fragments of the text may remain "
            "in it. To clear them, press Rebuild the database file, in Settings under Your data."
        )

    @contextmanager
    def plain_errors(self) -> Iterator[None]:
        try:
            yield
        except (sa.exc.DBAPIError, sa.exc.TimeoutError, sqlite3.Error, OSError) as error:
            # Not chained: a driver's own words can quote the address and the text being saved.
            raise failures.explain(error, self.name, self.is_sqlite) from None

    def _queue(self, wait: bool) -> None:
        """A queue that is merely long is waited out. One whose head is being locked out is not."""
        refusals, deadline = self._refusals, time.monotonic() + LONGEST_QUEUE_SECONDS
        while not self._writer.acquire(timeout=self.lock_timeout if wait else 0.05):
            if not wait or self._refusals != refusals or time.monotonic() > deadline:
                raise failures.Locked(self.name)

    @contextmanager
    def _transaction(self, begin: str, wait: bool = True) -> Iterator[sa.Connection]:
        with self.plain_errors(), self.engine.connect() as connection:
            if not begin:
                yield connection
                return
            try:
                self._begin(connection, begin, wait)
                self._thread.connection = connection
                yield connection
                connection.exec_driver_sql("COMMIT")
            except BaseException:
                with suppress(sa.exc.SQLAlchemyError):
                    connection.exec_driver_sql("ROLLBACK")
                raise
            finally:
                self._thread.connection = None

    def _begin(self, connection: sa.Connection, begin: str, wait: bool) -> None:
        if wait:
            connection.exec_driver_sql(begin)
        elif self.is_sqlite:
            connection.exec_driver_sql("PRAGMA busy_timeout = 50").close()
            try:
                connection.exec_driver_sql(begin)
            finally:
                connection.exec_driver_sql(f"PRAGMA busy_timeout = {self.lock_timeout * 1000:.0f}").close()
        else:
            connection.exec_driver_sql(begin)
            connection.exec_driver_sql("SET LOCAL lock_timeout = 50")

    def _sqlite(self) -> sa.Engine:
        if self.path and not self.path.exists():
            self.path.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
            # SQLite makes the file: closing it any other way would drop this process's locks on it.
            sqlite3.connect(self.path).close()
            os.chmod(self.path, 0o600)

        def connect() -> sqlite3.Connection:
            connection = sqlite3.connect(self.path or ":memory:", self.lock_timeout, check_same_thread=False)
            try:
                for setting in ("synchronous = NORMAL", "secure_delete = ON"):
                    connection.execute(f"PRAGMA {setting}")
            except sqlite3.Error:
                connection.close()
                raise
            return connection

        pool: dict[str, Any] = (
            {"poolclass": sa.QueuePool, "max_overflow": -1} if self.path else {"poolclass": sa.StaticPool}
        )
        return sa.create_engine("sqlite://", creator=connect, isolation_level="AUTOCOMMIT", **pool)

    def _postgresql(self, address: sa.URL) -> sa.Engine:
        try:
            engine = sa.create_engine(
                address.update_query_dict({"connect_timeout": "5", **address.query}),
                isolation_level="AUTOCOMMIT",
                pool_pre_ping=True,
                pool_size=10,
                max_overflow=10,
                connect_args={"client_encoding": "utf8"},
            )
        except ImportError:
            raise StoreError(missing_extra("PostgreSQL", "postgres")) from None
        except (sa.exc.ArgumentError, ValueError):
            raise failures.bad_url() from None

        @sa.event.listens_for(engine, "connect")
        def limit_waiting(connection: Any, _: object) -> None:
            connection.execute(f"SET lock_timeout = {self.lock_timeout * 1000:.0f}")
            connection.commit()

        return engine

    def _prepare(self) -> None:
        with self.read() as connection:
            version = _version(connection)
        # Another process may hold the lock for as long as its own migration takes.
        deadline = time.monotonic() + (LONGEST_QUEUE_SECONDS if version else 0)
        while version is None or version < schema.VERSION:
            try:
                with self.write() as connection:
                    hold_lock(connection, _SETUP_LOCK)
                    version = _version(connection) or self._create(connection)
                    if version < schema.VERSION:
                        migrations.migrate(connection, version)
                        break
            except failures.Locked:
                if time.monotonic() > deadline:
                    raise
        if version > schema.VERSION:
            raise StoreError(
                f"The database at {self.name} was made by a newer Context Playground (schema {version}; "
                f"this one reads up to {schema.VERSION}). Upgrade Context Playground to open it."
            )
        if self.path:
            # It fails while another process is switching too, and the file then keeps the mode for all.
            with suppress(StoreError), self.read() as connection:
                connection.exec_driver_sql("PRAGMA journal_mode = WAL").all()

    def _create(self, connection: sa.Connection) -> int:
        if taken := sorted(set(sa.inspect(connection).get_table_names()) & set(schema.metadata.tables)):
            raise StoreError(
                f"The database at {self.name} already has another program's table, {taken[0]}. "
                "Point PLAYGROUND_DATABASE_URL at an empty database."
            )
        schema.metadata.create_all(connection, checkfirst=False)
        connection.execute(schema.schema_version.insert(), {"version": schema.VERSION})
        return schema.VERSION


def hold_lock(connection: sa.Connection, lock: int) -> None:
    """Until this write ends, no other can take `lock`. SQLite's writers already take turns."""
    if connection.dialect.name != "sqlite":
        connection.execute(sa.select(sa.func.pg_advisory_xact_lock(lock)))


def _version(connection: sa.Connection) -> int | None:
    if not sa.inspect(connection).has_table(schema.schema_version.name):
        return None
    version: int | None = connection.scalar(sa.select(sa.func.max(schema.schema_version.c.version)))
    return version


def _parse(url: str) -> sa.URL:
    try:
        address = sa.make_url(url.strip())
    except (sa.exc.ArgumentError, ValueError):
        raise failures.bad_url() from None
    family = address.drivername.partition("+")[0].lower()
    if family == "sqlite":
        return address.set(drivername="sqlite")
    # A password whose own @ was not escaped spills into the parts of the address that errors show.
    if family not in ("postgres", "postgresql") or url.count("@") > 1:
        raise failures.bad_url()
    return address.set(drivername="postgresql+psycopg")


@cache
def upsert(is_sqlite: bool, table: sa.Table, changing: tuple[str, ...]) -> sa.Insert:
    if is_sqlite:
        from sqlalchemy.dialects.sqlite import insert
    else:
        from sqlalchemy.dialects.postgresql import insert  # type: ignore[assignment]
    statement = insert(table)
    if not changing:
        return statement.on_conflict_do_nothing()
    return statement.on_conflict_do_update(
        index_elements=list(table.primary_key), set_={name: statement.excluded[name] for name in changing}
    )
