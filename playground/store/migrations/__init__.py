"""Brings an older database up to `schema.VERSION`, with one Alembic revision for each version.

To change what is stored:

1. A new field with a default needs nothing more.
2. For anything else, raise `schema.VERSION`, change the tables in `schema.py`, and add a file to
   `versions/` whose revision is the new number.
3. If stored JSON changes shape, raise `export.VERSION` too, and put the change in `upgrades.py`,
   which export files also pass through.
4. Run `python -m tests.store.make_fixtures`. The files of a released version are never made again.
"""

from pathlib import Path

import sqlalchemy as sa

from playground.store import schema


def migrate(connection: sa.Connection, version: int) -> None:
    """Runs inside the caller's transaction, so that a failure leaves the database as it was."""
    # Alembic is slow to import, and a current database never needs it.
    from alembic.migration import MigrationContext
    from alembic.operations import Operations
    from alembic.script import ScriptDirectory

    # The version stays in our own table, which earlier releases read to refuse a newer database.
    scripts = ScriptDirectory(Path(__file__).parent).iterate_revisions(_name(schema.VERSION), _name(version))
    with Operations.context(MigrationContext.configure(connection)):
        for script in reversed(list(scripts)):
            script.module.upgrade()
    connection.execute(schema.schema_version.update().values(version=schema.VERSION))


def _name(version: int) -> str:
    return f"schema_{version}"
