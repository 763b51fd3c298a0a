"""Adds redo, media and links, and rewrites stored JSON and digests as `upgrades.py` says."""

import json
from collections.abc import Callable, Iterator
from contextlib import suppress
from typing import Any

import sqlalchemy as sa
from alembic import op

from playground.store import upgrades

revision = "schema_2"
down_revision = "schema_1"


def upgrade() -> None:
    op.add_column("conversations", sa.Column("redoable", sa.Integer, nullable=False, server_default="0"))
    op.create_table("media", *_keys("workspace", "sha256"), sa.Column("data", sa.LargeBinary, nullable=False))
    op.create_table("media_uses", *_keys("workspace", "sha256", "conversation"))
    op.add_column("chunks", sa.Column("media", sa.Text))
    op.create_table(
        "links",
        *_keys("token"),
        *(sa.Column(name, sa.Text, nullable=False) for name in ("workspace", "conversation", "title")),
        sa.Column("updated", sa.Double, nullable=False),
        *(sa.Column(name, sa.LargeBinary, nullable=False) for name in ("page", "copy")),
    )
    op.create_index("links_by_owner", "links", ["workspace", "conversation"])
    connection = op.get_bind()
    for workspace, id, runs in connection.execute(
        sa.text("SELECT workspace, id, runs FROM conversations")
    ).all():
        _upgrade_conversation(connection, {"workspace": workspace, "conversation": id}, runs)
    for row in _rows(connection, "records", {}, "workspace", "kind", "key", "data"):
        key = {"workspace": row.workspace, "kind": row.kind, "key": row.key}
        _rewrite(connection, "records", key, row.data, upgrades.record, row.kind)


def _upgrade_conversation(connection: sa.Connection, scope: dict[str, Any], runs: str) -> None:
    messages = dict(map(tuple, _rows(connection, "messages", scope, "number", "data")))
    entries = _rows(connection, "entries", scope, "kind", "id", "data")
    earlier = [row.runs for row in _rows(connection, "versions", scope, "runs")]

    def histories() -> Iterator[list[int]]:
        for written in (runs, *reversed(earlier)):
            yield [number for start, stop in json.loads(written) for number in range(start, stop)]

    def of_kind(kind: str) -> list[Any]:
        return [json.loads(row.data) for row in entries if row.kind == kind]

    digests: dict[str, str] = {}
    with suppress(*upgrades.MALFORMED):
        parsed = {number: json.loads(data) for number, data in messages.items()}
        digests = upgrades.new_digests(parsed, histories(), of_kind("notes"), of_kind("setup")[0])
    for number, data in messages.items():
        _rewrite(connection, "messages", scope | {"number": number}, data, upgrades.value, "messages")
    for kind, id, data in entries:
        _rewrite(connection, "entries", scope | {"kind": kind, "id": id}, data, upgrades.value, kind, digests)


def _rewrite(
    connection: sa.Connection,
    name: str,
    key: dict[str, Any],
    data: str,
    change: Callable[..., Any],
    kind: str,
    *more: object,
) -> None:
    """A damaged row is left as it is, so that it keeps nobody from the rest."""
    try:
        old = json.loads(data)
    except ValueError:
        return
    if (new := change(kind, old, *more)) != old:
        written = json.dumps(new, ensure_ascii=False, separators=(",", ":"))
        connection.execute(sa.table(name, sa.column("data")).update().where(*_at(key)).values(data=written))


def _rows(connection: sa.Connection, name: str, key: dict[str, Any], *columns: str) -> list[Any]:
    query: sa.Executable = sa.select(*map(sa.column, columns)).select_from(sa.table(name)).where(*_at(key))
    return list(connection.execute(query))


def _at(key: dict[str, Any]) -> list[sa.ColumnElement[bool]]:
    return [sa.column(name) == value for name, value in key.items()]


def _keys(*names: str) -> list[sa.Column[str]]:
    return [sa.Column(name, sa.Text, primary_key=True) for name in names]
