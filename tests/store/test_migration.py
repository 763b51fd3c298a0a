"""What the first release stored opens whole.

The `used-1` files are one workspace that the released engine filled through the mock: as SQLite, as a
PostgreSQL dump and as an export.
"""

import json
import shutil
import subprocess
import sys
from decimal import Decimal

import pytest
import sqlalchemy as sa
from alembic.autogenerate import compare_metadata
from alembic.migration import MigrationContext

from playground.core.message import Attachment
from playground.engine import Access, as_sendable, finish_turn, preview
from playground.features.experiments.run import headings, open_run
from playground.store import Store, schema, upgrades
from tests.needs import ROOT
from tests.store.make_fixtures import FOLDER

EXPORT = (FOLDER / "used-1.json").read_bytes()
WRITTEN = {one["title"]: one for one in json.loads(EXPORT)["conversations"] if one["kind"] == "chat"}


@pytest.fixture
def old_url(url):
    if url.startswith("sqlite"):
        path = FOLDER / url.removeprefix("sqlite:///")
        path.parent.mkdir()
        shutil.copy(FOLDER / "used-1.db", path)
    else:
        import psycopg

        with psycopg.connect(url) as connection:
            connection.execute((FOLDER / "used-1.sql").read_text("utf-8"))
    return url


def by_title(workspace):
    return {row.title: workspace.open(row.id) for row in workspace.listing()}


def valid(chat):
    conversation = as_sendable(chat.conversation, chat.setup)
    return [not note.is_stale(conversation) for note in chat.notes]


def body_in(written, position):
    chunk = written["chunks"][position]
    return "".join(body_in(written, part) for part in chunk) if isinstance(chunk, list) else chunk


def check_whole(workspace):
    chats = by_title(workspace)
    assert chats.keys() == WRITTEN.keys()
    for title, written in WRITTEN.items():
        chat = chats[title]
        for message, old in zip(chat.conversation, written["messages"], strict=True):
            assert [part.kind for part in message.parts] == [part["kind"] for part in old["parts"]]
            assert all(part.get("text", part.get("content", "")) in message.text for part in old["parts"])
        assert [note.text for note in chat.notes] == [note["text"] for note in written["notes"]]
        assert [len(turn.steps) for turn in chat.turns] == [len(turn["steps"]) for turn in written["turns"]]
        for call, old in zip(chat.calls, written["calls"], strict=True):
            assert workspace.body(call.id).decode() == body_in(written, written["bodies"][old["id"]])
            assert [str(remark) for remark in call.remarks][: len(old["remarks"])] == old["remarks"]
            assert call.cost == Decimal(old["cost"])
    for title in ("Summary", "Facts"):
        assert set(valid(chats[title])) == {True}, title
    assert set(valid(chats["Edited"])) == {False}
    assert (chats["Summary"].setup.reply_limit, chats["Summary"].setup.temperature) == (200, 0.5)
    tools = chats["Tools"]
    assert tools.conversation[0].parts[1] == Attachment("image", "plan.png")
    assert (tools.setup.tools.custom[0].tool.name, tools.documents[0].name) == ("stock", "returns.md")
    settings = workspace.settings()
    assert (settings.caps.per_day, settings.routing.max_words, settings.timeout_seconds) == (5, 12, 30)
    run = open_run(workspace, *headings(workspace))
    assert (run.experiment.setup.temperature, len(run.results), run.remaining()) == (0.25, 2, [])
    assert finish_turn(chats["Summary"], "And my budget?", Access()).outcome == "complete"


def test_a_released_database_opens_whole(old_url, connect):
    workspace = connect(old_url).workspace()
    assert sum(row.calls for row in workspace.spend()) == 2 + sum(
        len(one["calls"]) for one in WRITTEN.values()
    )
    check_whole(workspace)


def test_a_released_export_opens_whole(workspace):
    workspace.restore(EXPORT)
    check_whole(workspace)


def test_undo_makes_a_migrated_summary_valid_again(old_url, connect):
    chat = by_title(connect(old_url).workspace())["Edited"]
    chat.undo()
    assert set(valid(chat)) == {True}
    assert preview(chat, Access()).context.notes


def test_a_summary_of_redacted_messages_is_still_valid(workspace):
    """The released code wrote this digest, for the message with its address redacted."""
    written = {
        "messages": [{"role": "user", "parts": [{"kind": "text", "text": "Mail ada@example.com."}]}],
        "setup": {"guards": [{"name": "pii", "action": "redact"}]},
        "notes": [{"kind": "summary", "text": "Mail [EMAIL].", "upto": 1, "covers": "f6eb98c82320a39d67b1"}],
    }
    file = {"format": "context-playground", "version": 1, "conversations": [written]}
    (chat,) = workspace.restore(json.dumps(file).encode())
    assert valid(chat) == [True]


def test_the_next_call_is_still_held_against_the_one_before(old_url, connect):
    chat = by_title(connect(old_url).workspace())["Routed"]
    assert chat.fingerprint.messages == tuple(message.digest for message in chat.conversation)


def test_migrating_gives_the_tables_that_a_new_database_has(old_url, connect):
    with connect(old_url).database.read() as connection:
        assert compare_metadata(MigrationContext.configure(connection), schema.metadata) == []


def test_a_migration_that_fails_changes_nothing(old_url, connect, monkeypatch):
    with monkeypatch.context() as patch, pytest.raises(ZeroDivisionError):
        patch.setattr(upgrades, "record", lambda *_: 1 / 0)  # The last step.
        Store(old_url)
    check_whole(connect(old_url).workspace())


def test_two_processes_may_start_at_once(old_url, connect):
    """Each step is slowed, so that the second finds the first at work for longer than its lock timeout."""
    code = (
        "import sys, time, alembic.script\nfrom playground.store import Store, upgrades\n"
        "record = upgrades.record\n"
        "upgrades.record = lambda *given: (print('migrating'), time.sleep(0.01), record(*given))[-1]\n"
        "print(flush=True), input()\nprint(len(Store(sys.argv[1], lock_timeout=0.1).workspace().listing()))"
    )
    options = {"cwd": ROOT, "stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "text": True}
    both = [subprocess.Popen([sys.executable, "-c", code, old_url], **options) for _ in range(2)]
    for process in both:
        process.stdout.readline()
    for process in both:
        print(file=process.stdin, flush=True)
    printed = [process.communicate(timeout=120)[0].split() for process in both]
    assert [lines[-1] for lines in printed] == [str(len(WRITTEN))] * 2
    assert sorted("migrating" in lines for lines in printed) == [False, True]
    check_whole(connect(old_url).workspace())


def test_a_damaged_row_keeps_nobody_from_the_rest(connect, tmp_path):
    url = f"sqlite:///{shutil.copy(FOLDER / 'used-1.db', tmp_path)}"
    engine = sa.create_engine(url)
    with engine.begin() as connection:
        damage = "UPDATE messages SET data = '{' WHERE conversation = ? AND number = 0"
        assert connection.exec_driver_sql(damage, (WRITTEN["Facts"]["id"],)).rowcount
    engine.dispose()
    assert set(valid(connect(url).workspace().open(WRITTEN["Summary"]["id"]))) == {True}


def test_a_current_database_opens_without_alembic(tmp_path):
    code = "import sys\nfrom playground.store import Store\nStore(sys.argv[1]), Store(sys.argv[1])\n"
    command = [
        sys.executable,
        "-c",
        code + "assert 'alembic' not in sys.modules",
        f"sqlite:///{tmp_path}/a.db",
    ]
    subprocess.run(command, cwd=ROOT, check=True)
