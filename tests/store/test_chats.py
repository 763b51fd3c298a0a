"""Conversations: titles, search, forks, the cache, and work that does not grow with the history."""

import gc
import time
import weakref
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace

import pytest
import sqlalchemy as sa

from playground.core.call import RequestFingerprint, Turn
from playground.core.conversation import Conversation
from playground.core.document import Document
from playground.core.errors import InputError, StoreError
from playground.core.note import Note
from playground.core.settings import Settings
from playground.core.setup import Setup
from playground.store import Scratch, Store, handle, transaction
from playground.store.backend import CACHED_CONVERSATIONS
from tests.store.making import body_of, pay, texts, whole_turn
from tests.talk import user


def test_a_title_follows_the_first_user_message_until_it_is_named(workspace):
    chat = workspace.create()
    assert chat.title == "New conversation"
    chat.append(user("  Plan\r\nmy\0trip " + "x" * 100))
    assert chat.title == "Plan my trip " + "x" * 46 + "…"
    chat.rename("Kyoto")
    chat.change(lambda old: old.splice(0, 1, [user("Hello")]))
    assert chat.title == "Kyoto"
    chat.rename(" ")
    assert workspace.listing()[0].title == "Hello"


def test_search_is_plain_text_in_any_case_over_titles_and_current_messages(workspace):
    for title, text in [
        ("ΣΟΦΟΣ", "100% sure"),
        ("b", "Straße a_b"),
        ("c", "cafe\u0301 1000 axb nul\0here\\"),
    ]:
        chat = workspace.create(Conversation([user(text)]), title=title)

    def found(text):
        return [row.title for row in workspace.listing(text)]

    assert found("σοφος") == found("0%") == ["ΣΟΦΟΣ"]
    assert found("STRASSE") == found("a_b") == ["b"]
    assert found("CAFÉ") == found("l\0h") == found("\\") == ["c"]
    assert found("role") == found("\ud800") == found("x" * 100_000) == []
    chat.change(lambda old: old.upto(0))
    assert found("café") == []
    chat.undo()
    assert found("café") == ["c"]


def test_listing_is_latest_first_and_leaves_out_other_kinds(workspace):
    first, second, lesson = workspace.create(), workspace.create(), workspace.create(kind="lesson")
    first.append(user("hi"))
    assert [row.id for row in workspace.listing()] == [first.id, second.id]
    assert [row.id for row in workspace.listing(kind=None, limit=2)] == [first.id, lesson.id]


def test_a_fork_takes_valid_notes_and_no_calls(workspace):
    chat = workspace.create(setup=Setup(policy="latest"), documents=[Document("a.md", "text")])
    for number in "12":
        whole_turn(chat, f"q{number}", f"a{number}")
    early, late = (Note("summary", "s", upto, chat.conversation.digest(upto)) for upto in (2, 4))
    chat.save_note(early)
    chat.save_note(late)
    fork = chat.fork(3)
    fork.append(user("other"))
    assert (texts(fork), texts(chat)) == (["q1", "a1", "q2", "other"], ["q1", "a1", "q2", "a2"])
    assert (fork.setup, fork.documents, fork.notes, fork.calls) == (chat.setup, chat.documents, (early,), ())
    assert [row.calls for row in workspace.spend()] == [2]


def test_undo_reaches_back_a_bounded_number_of_steps(workspace, monkeypatch):
    monkeypatch.setattr(transaction, "UNDO_STEPS", 3)
    chat = workspace.create()
    for text in "abcde":
        chat.append(user(text))
    for _ in range(5):
        chat.undo()
    assert (texts(chat), chat.can_undo) == (["a", "b"], False)


def test_indexes_survive_a_write_by_another_process_which_a_read_then_sees(workspace, connect, url):
    chat = workspace.create(Conversation([user("one")]))
    index = chat.conversation.derive("seen", set)
    other = connect(url).workspace().open(chat.id)
    other.append(user("two"))
    other.leave(RequestFingerprint("openai:gpt-4o", False, "", ("digest",)))
    time.sleep(handle.RECHECK_SECONDS)
    assert texts(chat) == ["one", "two"]
    assert chat.conversation.derive("seen", set) is index
    assert chat.fingerprint.messages == ("digest",)
    assert workspace.open(chat.id).handle is chat.handle


def test_the_cache_lets_go_of_what_nobody_holds():
    workspace = Store.in_memory().workspace()
    held, dropped = workspace.create(), weakref.ref(workspace.create().handle)
    for _ in range(CACHED_CONVERSATIONS):
        workspace.create()
    gc.collect()
    assert dropped() is None
    assert workspace.open(held.id).handle is held.handle


def test_a_turn_and_an_edit_take_as_many_statements_whatever_the_history(store, workspace):
    def statements(length):
        chat = workspace.create(Conversation(user(str(number)) for number in range(length)))
        whole_turn(chat, "warm", "up")
        seen = []

        def note(connection, cursor, statement, parameters, context, many):
            seen.extend([statement] * (len(parameters) if many else 1))

        sa.event.listen(store.database.engine, "before_cursor_execute", note)
        whole_turn(chat, "question", "answer")
        chat.change(lambda old: old.replacing(old[3].with_text("edited")))
        sa.event.remove(store.database.engine, "before_cursor_execute", note)
        return seen

    assert statements(10) == statements(500)


def test_an_edit_that_raises_changes_nothing(workspace):
    chat = workspace.create(Conversation([user("kept")]))
    with pytest.raises(ZeroDivisionError):
        chat.change(lambda old: old.upto(len(workspace.open(chat.id).conversation) // 0))
    chat.append(user("next"))
    assert texts(chat) == ["kept", "next"]


def test_a_value_that_could_not_be_read_back_is_refused(workspace):
    chat = workspace.create()
    with pytest.raises(InputError, match="policy"):
        chat.configure(Setup(policy=None))
    assert chat.setup == Setup()


def test_half_a_surrogate_pair_from_a_server_is_kept_as_a_replacement_mark(workspace):
    call = pay(workspace.create(), "0.5", reasoning="a\ud83d")
    assert workspace.call(call.id) == replace(call, reasoning="a\ufffd")


def test_a_deleted_conversation_is_gone_and_refuses_changes(workspace, connect, url):
    chat = workspace.create()
    call = pay(chat, "1")
    connect(url).workspace().delete(chat.id)
    with pytest.raises(StoreError, match="deleted"):
        chat.append(user("late"))
    assert workspace.open(chat.id) is workspace.call(call.id) is workspace.open("\0") is None


def test_threads_lose_no_message(connect, url):
    for stores in [connect(url), connect(url)], [Store.in_memory()] * 2:
        id = stores[0].workspace().create().id

        def say(number, stores=stores, id=id):
            stores[number % 2].workspace().open(id).append(user(str(number)))

        with ThreadPoolExecutor(6) as pool:
            list(pool.map(say, range(40)))
        assert sorted(map(int, texts(stores[0].workspace().open(id)))) == list(range(40))


def test_scratch_bills_a_stored_conversation_and_keeps_the_rest_to_itself(workspace):
    billed = workspace.create(kind="experiment")
    one, two = (Scratch(workspace, billed.id, Conversation(), Setup()) for _ in "12")
    whole_turn(one, "q1", "a1", body_of(["q1"]))
    whole_turn(two, "q2", "a2")
    assert [call.reply.text for call in one.calls] == ["a1"]
    assert workspace.body(one.calls[0].id) == body_of(["q1"])
    assert (texts(one.fork(1)), texts(billed), billed.turns) == (["q1"], [], ())
    assert [(row.conversation_id, row.calls) for row in workspace.spend()] == [(billed.id, 2)]


def test_records_and_settings_are_kept(workspace, connect, url):
    turn = Turn("m", reply="\0")
    workspace.put("lesson", "b\0", turn)
    workspace.put("lesson", "a", "old")
    workspace.put("lesson", "a", "new")
    workspace.save_settings(Settings(response_cache=True))
    again = connect(url).workspace()
    assert again.keys("lesson") == ["a", "b\0"]
    assert (again.get("lesson", "b\0", Turn), again.get("lesson", "a", str)) == (turn, "new")
    assert again.get("lesson", "a", Turn) is None
    assert again.settings().response_cache
    again.drop("lesson", "a")
    assert workspace.keys("lesson") == ["b\0"]
    with pytest.raises(InputError, match="250"):
        workspace.put("lesson", "k" * 251, turn)
