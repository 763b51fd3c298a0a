"""Tells a process that is still making a call from one that died making it.

Whoever starts a call holds a lock, named by a random number, for as long as it lives. The
operating system or the PostgreSQL server lets the lock go when its holder dies, so there is no
heartbeat to miss, no timeout to sit out, and no process id to be reused.
"""

import secrets
import sqlite3
import threading
import time
import weakref
from contextlib import closing, suppress
from pathlib import Path

import sqlalchemy as sa

from playground.store.database import Database


class Owners:
    def __init__(self, database: Database) -> None:
        self.me = secrets.randbits(62)
        self._database = database
        self._lock = threading.Lock()
        self._release: weakref.finalize[..., Owners] | None = None
        self._session: sa.Connection | None = None

    def claim(self) -> None:
        """Takes this process's lock. It must be held before any row names it as owner."""
        with self._lock, self._database.plain_errors():
            if not self._database.is_sqlite:
                self._claim_on_server()
            elif self._database.path and not self._release:
                self._claim_file()

    def is_alive(self, owner: int) -> bool:
        if owner == self.me:
            return True
        if not self._database.is_sqlite:
            with self._database.read() as connection:
                return not connection.scalar(sa.select(sa.func.pg_try_advisory_xact_lock_shared(owner)))
        path = self._file(owner)
        try:
            with closing(sqlite3.connect(f"{path.as_uri()}?mode=ro", 0, uri=True)) as probe:
                probe.execute("PRAGMA schema_version")
        except sqlite3.Error as error:
            return error.sqlite_errorname == "SQLITE_BUSY"
        with suppress(OSError):
            path.unlink()
        return False

    def close(self) -> None:
        if self._release:
            self._release()
        self._release = self._session = None

    def _file(self, owner: int) -> Path:
        return Path(f"{self._database.path}-locks") / str(owner)

    def _claim_file(self) -> None:
        # An empty SQLite database, held open in a transaction, is a file lock on every system.
        path = self._file(self.me)
        path.parent.mkdir(mode=0o700, exist_ok=True)
        holder = sqlite3.connect(path, isolation_level=None, check_same_thread=False)
        holder.execute("PRAGMA journal_mode = OFF")
        holder.execute("BEGIN EXCLUSIVE")
        self._release = weakref.finalize(self, _release_file, holder, path)
        # Asking after an owner clears its file away if it was killed. A new file may not be locked yet.
        for other in path.parent.iterdir():
            with suppress(OSError, ValueError):
                if other.stat().st_mtime < time.time() - 3600:
                    self.is_alive(int(other.name))

    def _claim_on_server(self) -> None:
        if self._session:
            with suppress(sa.exc.SQLAlchemyError):
                self._session.exec_driver_sql("SELECT 1")
                return
            self.close()  # The server restarted, and the lock went with it.
        session = self._database.engine.connect()
        session.detach()
        self._release = weakref.finalize(self, session.close)
        # So that the server also notices, within a minute, a machine that vanished.
        for setting in ("idle = 30", "interval = 10", "count = 3"):
            session.exec_driver_sql(f"SET tcp_keepalives_{setting}")
        session.execute(sa.select(sa.func.pg_advisory_lock(self.me)))
        self._session = session


def _release_file(holder: sqlite3.Connection, path: Path) -> None:
    holder.close()
    with suppress(OSError):
        path.unlink()
