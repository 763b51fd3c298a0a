"""The files that each released version made still open, with nothing missing."""

import shutil
from dataclasses import asdict, replace
from decimal import Decimal

from playground.core.remark import Remark
from tests.store import make_fixtures as made
from tests.store.making import texts, whole_turn


def test_the_first_versions_database_opens(connect, tmp_path):
    store = connect(f"sqlite:///{shutil.copy(made.FOLDER / 'schema-1.db', tmp_path)}")
    workspace = store.workspace()
    [row] = workspace.listing("你好")
    chat = workspace.open(row.id)
    assert list(map(asdict, chat.conversation)) == list(map(asdict, made.MESSAGES))
    assert (chat.title, chat.setup, chat.turns) == ("Ada", made.SETUP, (made.TURN,))
    assert (chat.notes, chat.documents) == ((made.NOTE,), (made.DOCUMENT,))
    assert not chat.notes[0].is_stale(chat.conversation)
    assert chat.calls[0] == replace(made.CALL, conversation_id=chat.id)
    assert [workspace.body(call.id) for call in chat.calls] == [made.BODY, b"\xff"]
    assert [(row.live, row.cost) for row in workspace.spend()] == [(True, Decimal("0.0051")), (False, 0)]
    assert workspace.settings() == made.SETTINGS
    assert workspace.get("sample", "key", type(made.DOCUMENT)) == made.DOCUMENT
    chat.undo()
    whole_turn(chat, "Still", "works.", made.BODY)
    assert texts(chat)[2:] == ["Replaced.", "Still", "works."]
    visitor = store.workspace("visitor")
    assert texts(visitor.open(visitor.listing()[0].id)) == ["Left running.", "Half a re"]


def test_the_first_versions_export_opens(workspace):
    chat, lesson = workspace.restore((made.FOLDER / "export-1.json").read_bytes())
    assert [row.id for row in workspace.listing(kind="lesson")] == [lesson.id]
    assert (chat.title, chat.setup, chat.documents) == ("Ada", made.SETUP, (made.DOCUMENT,))
    assert tuple(chat.conversation) == made.MESSAGES
    [note], [turn], [call, _] = chat.notes, chat.turns, chat.calls
    assert note == replace(made.NOTE, id=note.id, call_id=call.id)
    assert not note.is_stale(chat.conversation)
    assert turn == replace(made.TURN, id=turn.id, steps=(replace(made.TURN.steps[0], call_id=call.id),))
    remarks = (
        *made.CALL.remarks,
        Remark("Imported from a file, so it is not part of this workspace's spend."),
    )
    assert call == replace(made.CALL, id=call.id, conversation_id=chat.id, turn_id=turn.id, remarks=remarks)
    assert chat.conversation[1].call_id == call.reply.call_id == call.id
    assert [workspace.body(call.id) for call in chat.calls] == [made.BODY, b"\xff"]
    assert workspace.settings() == replace(made.SETTINGS, addresses={})
    assert workspace.get("sample", "key", type(made.DOCUMENT)) == made.DOCUMENT
