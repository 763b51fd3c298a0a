"""What each failure of a database means for the user, and how to fix it. No message holds a password."""

import errno

import sqlalchemy as sa

from playground.core.errors import StoreError

_SAFE = "Everything saved earlier is safe."


def server_name(address: sa.URL) -> str:
    host = address.host or address.query.get("host") or "localhost"
    return f"{host}{f':{address.port}' if address.port else ''}/{address.database or ''}"


def bad_url() -> StoreError:
    return StoreError(
        "The database address cannot be read. Set PLAYGROUND_DATABASE_URL to "
        "postgresql://USER:PASSWORD@HOST:PORT/DATABASE or sqlite:///PATH, "
        "and write an @ in a user or password as %40."
    )


class Locked(StoreError):
    def __init__(self, name: str) -> None:
        super().__init__(
            f"The database at {name} is locked by another program, so this was not saved. "
            f"Close that program, or let it finish, and try again. {_SAFE}"
        )


def explain(error: Exception, name: str, is_sqlite: bool) -> StoreError:
    cause = getattr(error, "orig", None) or error
    # SQLite's name for the error, PostgreSQL's five-character state, or the system's errno name.
    code = str(
        getattr(cause, "sqlite_errorname", None)
        or getattr(cause, "sqlstate", None)
        or errno.errorcode.get(getattr(cause, "errno", 0), "")
    )
    if code.startswith(("SQLITE_BUSY", "SQLITE_LOCKED", "55P03", "40P01")):
        return Locked(name)
    if isinstance(error, sa.exc.TimeoutError) or code == "53300":
        return StoreError(f"The database at {name} has no connection free. Try again in a moment. {_SAFE}")
    if code.startswith(("SQLITE_FULL", "SQLITE_IOERR", "ENOSPC", "EDQUOT", "53100")):
        return StoreError(
            f"The disk that holds the database at {name} is full or failing, so this was not saved. "
            f"Free some space and try again. {_SAFE}"
        )
    if code.startswith(("SQLITE_CORRUPT", "SQLITE_NOTADB")):
        return StoreError(
            f"The file {name} is damaged, or is not a database. "
            "Restore it from a backup, or move it away to start afresh."
        )
    if is_sqlite and code.startswith(("SQLITE_READONLY", "SQLITE_CANTOPEN", "SQLITE_PERM", "E")):
        return StoreError(
            f"The database at {name} cannot be written. Give yourself write access to it and its folder, "
            "or set PLAYGROUND_HOME to a folder that you can write to."
        )
    if code in ("42501", "25006", "3F000"):
        return StoreError(
            f"The database at {name} does not let this user write. "
            "Grant the user in PLAYGROUND_DATABASE_URL the right to create and change tables there."
        )
    if not is_sqlite and (not code or code.startswith(("08", "28", "3D", "57"))):
        return StoreError(
            f"The database at {name} cannot be reached, or refused the login. Check that the server is "
            "running, and the host, port, database, user and password in PLAYGROUND_DATABASE_URL."
        )
    return StoreError(
        f"The database at {name} failed ({code or type(cause).__name__}). "
        "Try again, and if it keeps failing, restore it from a backup."
    )
