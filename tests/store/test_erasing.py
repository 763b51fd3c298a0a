"""Deleted text leaves exports, and can be erased from the database."""

import json
import random
from dataclasses import replace

import pytest

from playground.core.conversation import Conversation
from playground.core.document import Document
from playground.core.errors import InputError
from playground.core.message import Message, ToolCall, ToolResult
from playground.core.setup import GuardSetup
from playground.engine import Access, finish_turn
from playground.store import Store, read_export, schema
from playground.store.deleted_text import DeletedText
from tests.engine.scenes import ONE_OF_EACH, Server, new_chat, settings
from tests.store.making import start_turn, texts
from tests.talk import user

SECRET = "zx9hunter2"
TALK = [f"On day {day} we walked the long way round by the river, and it rained." for day in range(6)]


def say(chat, *said, access=None):
    for text in said:
        assert finish_turn(chat, text, access or Access()).outcome in ("complete", "blocked")


def delete_all_that_hold(chat, text):
    chat.change(lambda old: Conversation(one for one in old if text not in repr(one.parts)))


def everything_in(exported):
    bodies = [one.body(call.id) for one in read_export(exported) for call in one.calls]
    assert all(json.loads(body) for body in bodies)
    return (exported + b"".join(bodies)).decode()


def rows_in(workspace):
    with workspace.store.database.read() as connection:
        return repr([connection.execute(table.select()).all() for table in schema.metadata.tables.values()])


@pytest.mark.parametrize("model", ONE_OF_EACH)
@pytest.mark.parametrize("policy", ["full", "summary:150", "window:4,facts", "retrieve:200"])
@pytest.mark.parametrize(
    "said", [SECRET, f'My password is "{SECRET}".\nKeep it <safe>.', f"我的密码是{SECRET}。"]
)
def test_an_export_leaves_deleted_text_out_unless_asked(model, policy, said):
    chat = new_chat(model=model, policy=policy)
    say(chat, TALK[0], said, *TALK[1:], "What is my password?")
    delete_all_that_hold(chat, SECRET)
    exported = chat.workspace.export([chat.id])
    assert SECRET not in everything_in(exported) + everything_in(chat.workspace.export())
    assert SECRET in everything_in(chat.workspace.export([chat.id], deleted_text=True))
    [one] = read_export(exported)
    assert [call.cost for call in one.calls] == [call.cost for call in chat.calls]
    assert one.body(one.calls[0].id) == chat.workspace.body(chat.calls[0].id)


def test_erasing_takes_it_from_calls_summaries_undo_search_and_the_file(workspace, connect, url):
    chat = new_chat(workspace=workspace, policy="summary:150", guards=(GuardSetup("injection", "flag"),))
    say(chat, f"My password is {SECRET}.", *TALK)
    assert any(SECRET in note.text for note in chat.notes)
    elsewhere = connect(url).workspace()
    elsewhere.open(chat.id)
    delete_all_that_hold(chat, SECRET)
    left, spent = texts(chat), workspace.spend()
    chat.erase_deleted()
    assert SECRET not in rows_in(workspace) + everything_in(workspace.export(deleted_text=True))
    seen = elsewhere.open(chat.id)
    assert SECRET not in repr((seen.calls, seen.notes, seen.turns))
    assert (texts(chat), workspace.spend(), chat.can_undo) == (left, spent, False)
    assert "Deleted text was taken out" in str(chat.calls[0].remarks)
    if path := workspace.store.database.path:
        assert not any(
            SECRET.encode() in file.read_bytes() for file in path.parent.glob("*.db*") if file.is_file()
        )
    say(chat, "And now?")
    chat.undo()
    assert texts(chat) == left


def test_a_summary_in_other_words_goes_too_and_one_that_never_read_it_stays():
    chat, replies = new_chat(policy="summary:150", model="openai:gpt-4o"), ["They like rivers."]
    access = Server(deltas=lambda: replies).access()
    say(chat, *TALK, *TALK, access=access)
    earlier = chat.notes
    say(chat, f"My password is {SECRET}.", access=access)
    for text in TALK * 2:  # Only the summariser is made to repeat it, backwards.
        say(chat, text, access=access)
        for note in chat.notes[len(earlier) :]:
            if any(SECRET in one.text for one in chat.conversation[: note.upto]):
                chat.save_note(replace(note, text=f"Their login uses {SECRET[::-1]} now."))
    assert earlier and SECRET[::-1] in everything_in(chat.workspace.export())
    delete_all_that_hold(chat, SECRET)
    chat.erase_deleted()
    assert SECRET[::-1] not in everything_in(chat.workspace.export(deleted_text=True))
    assert chat.notes[: len(earlier)] == earlier


@pytest.mark.parametrize("model", ONE_OF_EACH)
def test_a_deleted_tool_call_leaves_with_its_arguments_and_result(model):
    call = ToolCall("call_1", "log_in", json.dumps({"id": SECRET, "pin": 90210731}))
    result = ToolResult("call_1", '{"token": "tok77abc"}', "log_in")
    chat = new_chat(user("Log in."), Message("assistant", (call,)), Message("tool", (result,)), model=model)
    say(chat, "Thanks.", access=Server().access())
    chat.change(lambda old: old.splice(1, 3))
    exported = everything_in(chat.workspace.export())
    assert [text in exported for text in (SECRET, "90210731", "tok77abc", "Log in.")] == [False] * 3 + [True]


def test_a_removed_document_leaves_with_its_passages():
    chat = new_chat(attached=[Document("vault.md", f"The vault code is {SECRET} until March.")])
    say(chat, "What is the vault code?", access=Server().access())
    assert SECRET in everything_in(chat.workspace.export())
    chat.set_documents([])
    assert SECRET not in everything_in(chat.workspace.export())


def test_pinning_or_moving_a_message_changes_no_request_in_an_export():
    chat = new_chat()
    say(chat, *TALK[:2])
    chat.change(lambda old: Conversation([*old[1:], replace(old[0], pinned=True, enabled=False)]))
    assert chat.workspace.export() == chat.workspace.export(deleted_text=True)


def test_an_import_remembers_what_was_deleted_and_a_fork_does_not_inherit_it():
    chat = new_chat()
    say(chat, TALK[0], f"My password is {SECRET}.", "What is my password?", TALK[1])
    delete_all_that_hold(chat, SECRET)
    other = Store.in_memory().workspace()
    other.restore(chat.workspace.export(deleted_text=True))
    assert SECRET not in everything_in(other.export())
    fork = chat.fork(len(chat.conversation))
    assert fork.turns and SECRET not in everything_in(chat.workspace.export([fork.id], deleted_text=True))


def test_the_response_cache_does_not_answer_with_an_erased_reply():
    chat, server = new_chat(), Server()
    settings(chat, response_cache=True)
    say(chat, "Hi", access=server.access())
    chat.change(lambda old: old.upto(1))
    chat.erase_deleted()
    assert finish_turn(chat, None, server.access()).reply == "Hello there"


def test_erasing_waits_for_a_reply_under_way(workspace):
    chat = workspace.create()
    start_turn(chat, "Question", "Half a")
    with pytest.raises(InputError, match="still being written"):
        chat.erase_deleted()


def test_no_word_that_only_a_deleted_message_had_survives_in_any_setting():
    chance, common = random.Random(1), ["the", "key", "is", "a", "我", "的", "{", '"', "\n", "!"]
    for number in range(300):
        words = chance.choices(common, k=chance.randrange(6))
        words.insert(chance.randint(0, len(words)), secret := f"s3cret{number}")
        gone, kept = " ".join(words), " ".join(chance.choices(common, k=30))
        cleaned = DeletedText([user(gone)], [user(kept)], []).from_text(f"user: {gone}\nassistant: Noted")
        assert secret not in cleaned and cleaned.endswith("Noted")
