"""The tables. Users hold databases made from them, so any change needs a migration: see `migrations`."""

import re
from typing import Any

import sqlalchemy as sa

from playground.core.message import well_formed

VERSION = 2
MAX_KEY_CHARACTERS = 250
"""For names that are indexed. PostgreSQL limits the size of an index's entries."""
SETTINGS = ("settings", "")
"""The kind and key of the record that holds a workspace's Settings."""


class AnyText(sa.TypeDecorator[str]):
    """Text that may hold NUL, which PostgreSQL refuses. It is stored as 01 02, and 01 as 01 03."""

    impl = sa.Text
    cache_ok = True

    def process_bind_param(self, value: str | None, dialect: sa.Dialect) -> str | None:
        return value and well_formed(value).replace("\1", "\1\3").replace("\0", "\1\2")

    def process_result_value(self, value: str | None, dialect: sa.Dialect) -> str | None:
        return value and re.sub("\1(.)", lambda pair: "\0" if pair[1] == "\2" else "\1", value)


metadata = sa.MetaData()


def _key(name: str, kind: Any = AnyText) -> sa.Column[Any]:
    return sa.Column(name, kind, primary_key=True, autoincrement=False)


def _required(name: str, kind: Any = AnyText) -> sa.Column[Any]:
    return sa.Column(name, kind, nullable=False)


def _unfinished(table: str) -> sa.Index:
    owned = sa.text("owner IS NOT NULL")
    return sa.Index(f"{table}_unfinished", "owner", sqlite_where=owned, postgresql_where=owned)


schema_version = sa.Table("playground_schema", metadata, _key("version", sa.Integer))

conversations = sa.Table(
    "conversations",
    metadata,
    _key("workspace"),
    _key("id"),
    _required("kind"),
    _required("named", sa.Boolean),  # Until it is named, its title follows the first user message.
    _required("title"),
    _required("search"),
    _required("updated", sa.Double),
    _required("revision", sa.BigInteger),  # Rises with every write to the conversation.
    _required("dropped", sa.BigInteger),  # The latest revision that removed an entry.
    _required("version", sa.Integer),
    _required("undoable", sa.Integer),  # How many versions before this one are kept.
    _required("runs", sa.Text),
    _required("length", sa.Integer),
    _required("next_number", sa.Integer),
    sa.Column("redoable", sa.Integer, nullable=False, server_default="0"),  # And how many after it.
    sa.Index("conversations_by_age", "workspace", "updated"),
)

# An edit adds a row. A version is a list of these rows' numbers, as runs: [[start, stop], ...].
messages = sa.Table(
    "messages",
    metadata,
    _key("workspace"),
    _key("conversation"),
    _key("number", sa.Integer),
    _required("current", sa.Boolean),
    _required("search"),
    _required("data", sa.Text),
)

versions = sa.Table(
    "versions",
    metadata,
    _key("workspace"),
    _key("conversation"),
    _key("number", sa.Integer),
    _required("runs", sa.Text),
    sqlite_with_rowid=False,
)

# A conversation's Calls, Turns and Notes, and its one setup, list of documents and trail.
entries = sa.Table(
    "entries",
    metadata,
    _key("workspace"),
    _key("id"),
    _key("conversation"),
    _key("kind"),
    _required("position", sa.BigInteger),
    _required("revision", sa.BigInteger),
    sa.Column("owner", sa.BigInteger),  # The process at work on it, while it is running.
    sa.Column("body", sa.LargeBinary),  # The digest of the chunk that is a Call's whole request.
    _required("data", sa.Text),
    sa.Index("entries_by_revision", "workspace", "conversation", "revision"),
    _unfinished("entries"),
)

chunks = sa.Table(
    "chunks",
    metadata,
    _key("workspace"),
    _key("conversation"),
    _key("digest", sa.LargeBinary),
    _required("branch", sa.Boolean),  # If so, `data` is its children's digests; if not, zlib.
    _required("data", sa.LargeBinary),
    sa.Column("media", sa.Text),  # If set, the chunk is that file's base64, and `data` is empty.
)

media = sa.Table("media", metadata, _key("workspace"), _key("sha256"), _required("data", sa.LargeBinary))
media_uses = sa.Table("media_uses", metadata, _key("workspace"), _key("sha256"), _key("conversation"))

# One row for each call made here. It holds no text, and outlives its conversation.
spend = sa.Table(
    "spend",
    metadata,
    _key("workspace"),
    _key("call"),
    _required("conversation"),
    _required("model"),
    _required("purpose"),
    _required("live", sa.Boolean),
    _required("lent", sa.Boolean),
    _required("at", sa.Double),
    sa.Column("owner", sa.BigInteger),
    sa.Column("cost", sa.BigInteger),  # In units of 10^-12 dollars; NULL if unknown.
    _required("counted", sa.BigInteger),  # Against caps: the reservation, and later the cost.
    *(_required(name, sa.BigInteger) for name in ("input", "cached", "output", "cache_write", "reasoning")),
    sa.Index("spend_by_conversation", "workspace", "conversation", "counted"),
    sa.Index("spend_by_time", "workspace", "at", "counted"),
    sa.Index(
        "spend_lent",
        "workspace",
        "counted",
        sqlite_where=sa.text("lent = 1"),
        postgresql_where=sa.text("lent"),
    ),
    _unfinished("spend"),
)

# Whatever else a workspace keeps, its settings included.
records = sa.Table(
    "records",
    metadata,
    _key("workspace"),
    _key("kind"),
    _key("key"),
    _required("updated", sa.Double),
    _required("data", sa.Text),
)

# Snapshots that were shared. No export holds them, so no import can bring a revoked one back.
links = sa.Table(
    "links",
    metadata,
    _key("token"),
    _required("workspace"),
    _required("conversation"),  # Empty if it is not of a stored one.
    _required("title"),
    _required("updated", sa.Double),
    _required("page", sa.LargeBinary),  # This and `copy`, an export file, are zlib.
    _required("copy", sa.LargeBinary),
    sa.Index("links_by_owner", "workspace", "conversation"),
)

OF_A_CONVERSATION = (messages, versions, entries, chunks, links)


def scoped(table: sa.Table) -> sa.ColumnElement[bool]:
    """The rows of one conversation, named by the parameters `w` (its workspace) and `c` (its id)."""
    conversation = table.c.id if table is conversations else table.c.conversation
    return (table.c.workspace == sa.bindparam("w")) & (conversation == sa.bindparam("c"))
