"""The files that each released version made still open, with nothing missing."""

import shutil
from collections import Counter
from dataclasses import asdict, replace
from decimal import Decimal

from playground.core.errors import Notice
from playground.features.experiments.experiment import Experiment
from playground.features.experiments.run import headings, open_run
from playground.store import links
from playground.transcripts import read_files
from tests.store import make_fixtures as made
from tests.store import make_used_2 as used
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
        Notice("Imported from a file, so it is not part of this workspace's spend."),
    )
    assert call == replace(made.CALL, id=call.id, conversation_id=chat.id, turn_id=turn.id, remarks=remarks)
    assert chat.conversation[1].call_id == call.reply.call_id == call.id
    assert [workspace.body(call.id) for call in chat.calls] == [made.BODY, b"\xff"]
    assert workspace.settings() == replace(made.SETTINGS, addresses={})
    assert workspace.get("sample", "key", type(made.DOCUMENT)) == made.DOCUMENT


def check_used_2(workspace):
    listed = {row.title: workspace.open(row.id) for row in workspace.listing()}
    title = "My locker is number 4417 in the east wing, and it opens wit…"
    chat, fork = listed[title], listed[f"{title} (fork)"]
    assert (len(chat.conversation), len(chat.calls), len(chat.turns), len(fork.conversation)) == (7, 4, 3, 3)
    assert chat.conversation[3].media[0].data.startswith(b"\x89PNG")
    bodies = [workspace.body(call.id).decode() for call in chat.calls]
    assert used.FIRST in bodies[0] and used.RULES in bodies[0] and used.TRIED in bodies[3]
    draft = workspace.get("experiment-draft", "current", Experiment)
    assert (draft.system, draft.messages[0].text) == ("Be brief.", used.FIRST)
    [heading] = headings(workspace)
    assert len(open_run(workspace, heading).results) == 2
    assert Counter(row.kind for row in workspace.listing(kind=None)) == {
        "chat": 2,
        "compare": 2,
        "experiment": 1,
    }


def test_the_second_versions_database_opens(connect, tmp_path):
    store = connect(f"sqlite:///{shutil.copy(made.FOLDER / 'used-2.db', tmp_path)}")
    check_used_2(store.workspace())
    pages = [links.page(store, link.token) for link in links.listing(store.workspace())]
    assert [b"east wing" in page for page in pages] == [False, True, True]


def test_the_second_versions_export_opens(workspace):
    workspace.restore((made.FOLDER / "used-2.json").read_bytes())
    check_used_2(workspace)


def test_the_first_versions_recording_opens():
    trace = read_files([made.FOLDER / "recording-1.jsonl"])
    [conversation] = trace.transcripts
    assert (len(conversation.calls), list(trace.skipped)) == (2, [])
    assert [one.text for one in conversation.conversation][::2] == ["My name is Ada.", "What is my name?"]
