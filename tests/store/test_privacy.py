"""Workspaces cannot reach each other, and what is deleted is really gone."""

import json
from dataclasses import replace
from decimal import Decimal

import pytest
import sqlalchemy as sa

from playground.core.document import Document
from playground.core.errors import CapReached, InputError, StoreError
from playground.core.media import Media
from playground.core.message import Message
from playground.core.note import Note
from playground.core.settings import Caps, Loan, Settings
from playground.store import Workspace, links, schema
from tests.store.making import call_in, pay, texts, whole_turn
from tests.talk import user

DAY = 86_400


def fill(workspace, text):
    chat = workspace.create(title=text, notes=[Note("facts", text)], documents=[Document(text, text)])
    whole_turn(chat, text, text, text.encode())
    chat.append(Message("user", (Media.of(text.encode()),)))
    workspace.put("lesson", "key", text)
    workspace.save_settings(Settings(embedding_model=text))
    links.save(
        workspace,
        links.new_token(),
        chat.id,
        text,
        links.SharedConversation(text, chat.conversation, chat.setup),
    )
    return chat


def rows_of(store, workspace):
    tables = [table for table in schema.metadata.tables.values() if "workspace" in table.c]
    with store.database.read() as connection:
        return {
            table.name: set(connection.execute(sa.select(table).where(table.c.workspace == workspace)))
            for table in tables
        }


def test_no_method_reads_or_changes_another_workspace(store):
    chat = fill(store.workspace("ada"), "private")
    [call], before, bo = chat.calls, rows_of(store, "ada"), store.workspace("bo")
    assert all(before.values())
    attempts = {
        "open": (lambda: bo.open(chat.id), None),
        "listing": (lambda: bo.listing(kind=None) + bo.listing("private"), []),
        "call": (lambda: bo.call(call.id), None),
        "body": (lambda: bo.body(call.id), InputError),
        "begin": (lambda: bo.begin(call_in(chat), b"{}"), StoreError),
        "save": (lambda: bo.save(replace(call, cost=Decimal(9))), None),
        "spend": (bo.spend, []),
        "spent_today": (bo.spent_today, 0),
        "settings": (bo.settings, Settings()),
        "get": (lambda: bo.get("lesson", "key", str), None),
        "keys": (lambda: bo.keys("lesson"), []),
        "all": (lambda: bo.all("lesson", str), {}),
        "export": (lambda: bo.export([chat.id]), InputError),
        "snapshot": (lambda: bo.snapshot(chat.id), InputError),
        "create": (lambda: b"private" in (bo.create() and bo.export()), False),
        "put": (lambda: bo.put("lesson", "key", "mine"), None),
        "drop": (lambda: bo.drop("lesson", "key"), None),
        "save_settings": (lambda: bo.save_settings(Settings()), None),
        "restore": (lambda: bo.restore(chat.workspace.export())[0].rename("mine"), None),
        "delete": (lambda: bo.delete(chat.id), None),
        "erase": (bo.erase, None),
    }
    assert set(attempts) == {name for name in vars(Workspace) if not name.startswith("_")}
    for name, (attempt, expected) in attempts.items():
        if isinstance(expected, type):
            with pytest.raises(expected):
                attempt()
        else:
            assert attempt() == expected, name
    pay(bo.create(), "1", caps=Caps(per_day=Decimal(1)))
    assert rows_of(store, "ada") == before


def test_erasing_leaves_only_the_amounts_spent_on_a_lent_key(store, workspace):
    chat = fill(workspace, "private")
    pay(chat, "0.5", loan=Loan())
    workspace.erase()
    left = rows_of(store, "local")
    [row] = left.pop("spend")
    assert (row.conversation, row.model, row.counted) == ("", "", 5 * 10**11)
    assert not any(left.values())
    assert workspace.open(chat.id) is None
    assert json.loads(workspace.export())["spend"] == []


@pytest.mark.parametrize("how", ["delete", "erase"])
def test_deleted_text_leaves_the_sqlite_files(connect, tmp_path, how):
    store = connect(f"sqlite:///{tmp_path}/playground.db")
    chat, _ = fill(store.workspace("ada"), "zebra"), fill(store.workspace("bo"), "okapi")
    # SQLite leaves stray copies of rows that it moves, but only now and then. This plants some.
    with store.database.read() as connection:
        connection.exec_driver_sql("PRAGMA secure_delete = OFF").all()
    chat.set_documents([Document("long", "zebra " * 50_000)])
    chat.set_documents([])
    with store.database.read() as connection:
        connection.exec_driver_sql("PRAGMA secure_delete = ON").all()

    if how == "delete":
        chat.workspace.drop("lesson", "key")
        chat.workspace.save_settings(Settings())
        chat.workspace.delete(chat.id)
    else:
        chat.workspace.erase()
    on_disk = b"".join(path.read_bytes() for path in tmp_path.glob("playground.db*") if path.is_file())
    assert (b"zebra" in on_disk, b"okapi" in on_disk) == (False, True)


def test_expiry_removes_only_what_has_been_idle_for_the_period(connect, url):
    now = 100 * DAY
    store = connect(url, clock=lambda: now)
    gone, active = store.workspace("gone"), store.workspace("active")
    old, _, revisited = fill(gone, "a"), fill(active, "b"), fill(active, "c")
    pay(old, "1", loan=Loan(), at=now)
    pay(old, "2", at=now)
    now += 5 * DAY
    revisited.append(user("again"))
    now += 3 * DAY
    assert store.expire(7) == 2
    assert (gone.listing(), gone.settings(), gone.keys("lesson")) == ([], Settings(), [])
    assert not any(row.cost >= 1 for row in gone.spend())
    assert [row.id for row in active.listing()] == [revisited.id]
    assert (texts(revisited), active.settings().embedding_model) == (["c", "c", "", "again"], "c")
    with pytest.raises(CapReached, match="overall cap"):
        pay(revisited, "0.1", loan=Loan(overall=Decimal(1)))
    with pytest.raises(InputError, match="above 0"):
        store.expire(0)
