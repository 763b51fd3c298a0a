"""A database that fails says how to fix it, loses no finished turn, and leaves the cache true."""

import os
import sqlite3
import stat
import sys
import time
import traceback
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing, contextmanager
from dataclasses import replace
from decimal import Decimal

import pytest
import sqlalchemy as sa

from playground.core.errors import StoreError
from playground.store import Store, data_folder
from tests.store.making import child, start_turn, texts, whole_turn
from tests.talk import user


@contextmanager
def locked(store):
    with store.database.engine.connect() as other:
        other.exec_driver_sql("BEGIN IMMEDIATE" if store.database.is_sqlite else "BEGIN")
        other.exec_driver_sql("UPDATE conversations SET revision = revision")
        try:
            yield
        finally:
            other.exec_driver_sql("ROLLBACK")


def test_a_locked_database_refuses_writes_and_still_reads(connect, url):
    store = connect(url, lock_timeout=0.05)
    chat = store.workspace().create()
    whole_turn(chat, "q", "a")
    with locked(store):
        with pytest.raises(StoreError, match=r"locked by another program.*try again"):
            chat.append(user("refused"))
        assert texts(chat) == texts(connect(url).workspace().open(chat.id)) == ["q", "a"]
    chat.append(user("later"))
    assert texts(chat) == texts(connect(url).workspace().open(chat.id)) == ["q", "a", "later"]


def test_waiting_behind_this_processs_own_writes_is_no_lock(connect, tmp_path):
    store = connect(f"sqlite:///{tmp_path}/busy.db", lock_timeout=0.02)
    with ThreadPoolExecutor() as pool, store.database.write():
        waiting = pool.submit(store.workspace().create)
        time.sleep(0.2)
        assert not waiting.done()
    assert store.workspace().open(waiting.result().id)


@pytest.mark.parametrize("turn_saved_late", [False, True])
def test_a_reply_that_ends_during_a_lock_is_written_afterwards(connect, url, turn_saved_late):
    store = connect(url, lock_timeout=0.05)
    workspace = store.workspace()
    chat = workspace.create()
    turn, call = start_turn(chat, "q", "pa", worst_case=Decimal(1))
    call = replace(call, reply=call.reply.with_text("paid for"))
    with locked(store):
        workspace.save(call)
        with pytest.raises(StoreError):
            workspace.save(replace(call, outcome="complete", cost=Decimal("0.25")))
        if turn_saved_late:
            with pytest.raises(StoreError):
                chat.save_turn(replace(turn, outcome="failed"))
        assert texts(workspace.open(chat.id)) == ["q"]
    if not turn_saved_late:
        chat.save_turn(replace(turn, outcome="failed"))
    assert workspace.spent_today() == Decimal("0.25")
    seen = connect(url).workspace().open(chat.id)
    assert (texts(seen), seen.calls[0].outcome, seen.turns[0].outcome) == (
        ["q", "paid for"],
        "complete",
        "failed",
    )


def test_a_full_disk_fails_a_whole_import_and_nothing_else(connect, tmp_path):
    store = connect(url := f"sqlite:///{tmp_path}/full.db")
    workspace = store.workspace()
    small, large = workspace.create(), workspace.create()
    whole_turn(small, "q", "a")
    large.append(user("x" * 400_000))
    exported = workspace.export()
    with store.database.read() as connection:
        pages = connection.exec_driver_sql("PRAGMA page_count").scalar()
        connection.exec_driver_sql(f"PRAGMA max_page_count = {pages + 20}").all()
    for too_much in lambda: workspace.restore(exported), lambda: small.append(user("y" * 400_000)):
        with pytest.raises(StoreError, match=r"full.*Free some space"):
            too_much()
    assert len(workspace.listing()) == 2
    assert texts(small) == texts(connect(url).workspace().open(small.id)) == ["q", "a"]


def test_a_process_that_runs_out_of_room_loses_no_finished_turn(connect, tmp_path):
    chat = connect(url := f"sqlite:///{tmp_path}/full.db").workspace().create()
    code = """
        import resource
        resource.setrlimit(resource.RLIMIT_FSIZE, (1_500_000, 1_500_000))
        try:
            for finished in range(100):
                whole_turn(chat, f"q{finished}", "a" * 5000)
        except StoreError as error:
            print(finished, len(chat.conversation), error)
    """
    with child(url, chat, code) as process:
        finished, believed, message = process.stdout.readline().split(maxsplit=2)
    assert "Free some space" in message
    seen = chat.workspace.open(chat.id)
    assert [turn.outcome for turn in seen.turns].count("complete") == int(finished) > 0
    assert texts(seen)[: 2 * int(finished) : 2] == [f"q{number}" for number in range(int(finished))]
    assert len(seen.conversation) - int(believed) in (0, 1)  # Recovery may add the partial reply.


def test_a_file_that_is_no_database_is_left_as_it_is(tmp_path):
    (path := tmp_path / "notes.db").write_text("My notes. " * 500)
    with pytest.raises(StoreError, match=r"notes.db is damaged.*move it away"):
        Store(f"sqlite:///{path}")
    assert path.read_text() == "My notes. " * 500


def test_a_damaged_row_spoils_only_its_own_conversation(store, workspace, connect, url):
    good, bad = workspace.create(), workspace.create()
    bad.append(user("hi"))
    with store.database.write() as connection:
        connection.exec_driver_sql("UPDATE messages SET data = '{'")
    again = connect(url).workspace()
    with pytest.raises(StoreError, match="damaged"):
        again.open(bad.id)
    again.delete(bad.id)
    assert [row.id for row in again.listing()] == [again.open(good.id).id]


def test_a_place_that_cannot_be_written_names_the_fix(tmp_path, connect):
    (tmp_path / "file").touch()
    for path in tmp_path / "file" / "playground.db", tmp_path:
        with pytest.raises(StoreError, match=r"cannot be written.*PLAYGROUND_HOME"):
            Store(f"sqlite:///{path}")
    # File modes do not bind root, so this is read-only by SQLite's own switch.
    store = connect(f"sqlite:///{tmp_path}/read-only.db")
    with store.database.read() as connection:
        connection.exec_driver_sql("PRAGMA query_only = ON")
    with pytest.raises(StoreError, match="cannot be written"):
        store.workspace().create()


def test_a_newer_schema_is_refused(store, url):
    with store.database.write() as connection:
        connection.exec_driver_sql("UPDATE playground_schema SET version = 99")
    with pytest.raises(StoreError, match=r"newer Context Playground \(schema 99.*Upgrade"):
        Store(url)


def test_another_programs_tables_are_not_taken_over(tmp_path):
    with closing(sqlite3.connect(tmp_path / "theirs.db")) as theirs:
        theirs.execute("CREATE TABLE messages (text)")
    with pytest.raises(StoreError, match="another program's table, messages"):
        Store(f"sqlite:///{tmp_path}/theirs.db")


@pytest.mark.parametrize(
    ("address", "fix"),
    [
        ("postgresql://ada:{secret}@/db?host={folder}", "cannot be reached|psycopg"),
        ("postgres://ada@/db?host={folder}&password={secret}", "cannot be reached|psycopg"),
        ("postgresql://ada:a@{secret}@/db?host={folder}", "%40"),
        ("postgresql://ada:a@/{secret}@/db?host={folder}", "%40"),
        ("mysql://ada:{secret}@/db", "postgresql://USER"),
        ("ada:{secret}", "postgresql://USER"),
    ],
)
def test_a_bad_address_never_shows_its_password(tmp_path, address, fix):
    url = address.format(secret="hunter2", folder=tmp_path)
    with pytest.raises(StoreError, match=fix) as failure:
        Store(url)
    assert "hunter2" not in "".join(traceback.format_exception(failure.value))


def test_a_missing_driver_names_the_extra(monkeypatch, tmp_path):
    monkeypatch.setitem(sys.modules, "psycopg", None)
    with pytest.raises(StoreError, match=r'pip install "\.\[postgres\]"'):
        Store(f"postgresql://ada@/db?host={tmp_path}")


def test_work_goes_on_after_the_server_restarts(postgres, connect):
    chat = connect(url := postgres.new_url()).workspace().create()
    whole_turn(chat, "before", "a")
    postgres.stop()
    try:
        with pytest.raises(StoreError, match="cannot be reached"):
            chat.append(user("refused"))
    finally:
        postgres.start()
    start_turn(chat, "after", "b")
    seen = connect(url).workspace().open(chat.id)
    assert (texts(seen), seen.calls[-1].outcome) == (["before", "a", "after"], "running")


def test_the_default_store_is_private_and_in_wal_mode(monkeypatch, tmp_path):
    monkeypatch.setenv("PLAYGROUND_HOME", str(home := tmp_path / "what? 100%41 #é"))
    store = Store.default()
    start_turn(store.workspace().create(), "q", "a")
    assert (Store.default(), data_folder()) == (store, home)
    assert (home / "playground.db-wal").exists()
    for path in home, *home.iterdir():
        assert stat.S_IMODE(os.stat(path).st_mode) & 0o077 == 0
    monkeypatch.setenv("PLAYGROUND_DATABASE_URL", f"sqlite:///{tmp_path}/other.db")
    assert Store.default().workspace().listing() == []


def test_every_table_is_keyed_by_workspace_and_money_is_whole_numbers(store):
    schema = sa.inspect(store.database.engine)
    for table in set(schema.get_table_names()) - {"playground_schema", "links"}:
        assert schema.get_pk_constraint(table)["constrained_columns"][0] == "workspace"
    kinds = {column["name"]: str(column["type"]) for column in schema.get_columns("spend")}
    assert kinds["cost"] == kinds["counted"] == "BIGINT"
